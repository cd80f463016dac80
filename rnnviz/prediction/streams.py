"""A text or a series to predict step by step: split in time order, and coded from its training part alone."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from rnnviz.core.arrays import Array

MOST_CHARACTERS = 255  # in an alphabet; rarer ones count as unknown
RAREST = 1_000_000  # so do those met less often than once in this many, which no model would learn
FEWEST_STEPS = 20


@dataclass(frozen=True)
class Alphabet:
    """The ids of characters. Character k has id k. The one id after the last stands for every other character."""

    characters: str

    @property
    def unknown(self) -> int:
        return len(self.characters)

    @property
    def size(self) -> int:
        return len(self.characters) + 1

    def encode(self, text: str) -> Array:
        ids = {character: index for index, character in enumerate(self.characters)}
        unknown = self.unknown
        return np.array([ids.get(character, unknown) for character in text], np.int64)


@dataclass(frozen=True)
class Scaling:
    """The model reads and predicts (value − mean) / deviation."""

    mean: float
    deviation: float

    def encode(self, values: Array) -> Array:
        return np.asarray((values - self.mean) / self.deviation, np.float32)

    def decode(self, scaled: Array) -> Array:
        return np.asarray(scaled, np.float64) * self.deviation + self.mean


Coding = Alphabet | Scaling


@dataclass(frozen=True)
class Stream:
    """Coded steps and their split. It is hashed and compared by its digest, so a recipe with one is a cheap key."""

    steps: Array = field(compare=False, repr=False)  # [t]: ids, or scaled values
    split: int  # steps[:split] are for training and the rest are held out
    coding: Coding
    digest: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", hashlib.sha256(self.steps.tobytes()).hexdigest())


def text_stream(text: str, held_out: float = 0.1) -> Stream:
    split = _split(len(text), held_out, "characters")
    common = Counter(text[:split]).most_common(MOST_CHARACTERS)
    alphabet = Alphabet("".join(sorted(character for character, count in common if count >= split // RAREST)))
    return Stream(alphabet.encode(text), split, alphabet)


def series_stream(values: Array, held_out: float = 0.2) -> Stream:
    values = np.asarray(values, np.float64)
    split = _split(len(values), held_out, "values")
    if not np.isfinite(values).all():
        raise ValueError("The series has gaps or infinite values. Fill them first.")
    if np.ptp(values[:split]) == 0:
        raise ValueError("The training part of the series is constant, so there is nothing to learn from it.")
    scaling = Scaling(float(values[:split].mean()), float(values[:split].std()))
    return Stream(scaling.encode(values), split, scaling)


def _split(length: int, held_out: float, unit: str) -> int:
    if length < FEWEST_STEPS:
        raise ValueError(f"Training needs at least {FEWEST_STEPS} {unit}, and there are {length}.")
    return length - max(1, round(length * held_out))
