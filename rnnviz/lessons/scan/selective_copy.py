"""Selective copying: four letters lie at random among blanks, and must be given back in order."""

import numpy as np

from rnnviz.core.arrays import Array

LETTERS = "abcd"
ALPHABET = f"{LETTERS}."  # a symbol's number is its place here
BLANK, CUE = len(LETTERS), len(ALPHABET)  # the cue ends every sequence, and asks for the answer
COPIED, LENGTH = 4, 28
CHANCE = len(LETTERS) ** -COPIED  # of guessing a whole answer


def examples(rng: np.random.Generator, count: int) -> tuple[Array, Array]:
    """Symbols [T, B], and the letters among them [B, COPIED]."""
    letters = rng.integers(len(LETTERS), size=(count, COPIED))
    places = np.sort(rng.random((count, LENGTH)).argsort(axis=1)[:, :COPIED], axis=1)
    symbols = np.full((count, LENGTH), BLANK)
    np.put_along_axis(symbols, places, letters, axis=1)
    return symbols.T, letters
