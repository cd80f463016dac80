"""A stand-in for speech: each letter is a low tone and then a high one, in noise. Training never sees the timing."""

from typing import NamedTuple

import numpy as np

from rnnviz.core.arrays import Array

CLASSES = "-bkot"  # the blank, and the letters
BLANK = 0
TONES = np.array([[0, 0], [0, 2], [0, 3], [1, 2], [1, 3]])  # [class]  its two channels; the blank is never said
CHANNELS = 4
FRAMES = 26
MOST_LETTERS = 4
EXAMPLE = "book"


class Utterances(NamedTuple):
    x: Array  # [t, B, channel]  1 in the channel of the tone that is sounding, plus noise
    labels: Array  # [B, U]  a short word is padded with blanks
    timing: Array  # [t, B]  which letter of the word is being said, from 1; 0 in silence


def say(labels: Array, noise: float, rng: np.random.Generator) -> Utterances:
    """Each tone is held for 2 or 3 frames, and the word starts at any frame that leaves it room."""
    count = len(labels)
    tones = TONES[labels].reshape(count, -1)
    held = rng.integers(2, 4, tones.shape) * (labels.repeat(2, axis=1) != BLANK)
    ends = held.cumsum(axis=1)
    ends += rng.integers(0, FRAMES - ends[:, -1:])
    t = np.arange(FRAMES)[:, None, None]
    sounding = (ends - held <= t) & (t < ends)  # [t, B, tone]
    clean = np.einsum("tbn,bnc->tbc", sounding, np.eye(CHANNELS)[tones])
    x = clean + noise * rng.normal(size=clean.shape)
    return Utterances(x.astype(np.float32), labels, sounding @ np.arange(1, labels.shape[1] + 1).repeat(2))


def random_words(lengths: Array, noise: float, rng: np.random.Generator) -> Utterances:
    letters = rng.integers(1, len(CLASSES), (len(lengths), MOST_LETTERS))
    return say(np.where(np.arange(MOST_LETTERS) < lengths[:, None], letters, BLANK), noise, rng)


def example(noise: float, seed: int) -> Utterances:
    """One utterance of EXAMPLE, from draws that training does not use."""
    return say(np.array([[CLASSES.index(letter) for letter in EXAMPLE]]), noise, np.random.default_rng([seed, 3]))


def held_out(noise: float) -> Utterances:
    return random_words(np.full(100, MOST_LETTERS), noise, np.random.default_rng([0, 2]))
