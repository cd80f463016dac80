"""A text or a series to predict step by step: split in time order, and coded from its training part alone."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from rnnviz.core.arrays import Array

MOST_CHARACTERS = 255  # in an alphabet; rarer ones count as unknown
RAREST = 1_000_000  # so do those met less often than once in this many, which no model would learn
FEWEST_STEPS = 20
VALIDATION = 0.2  # the share of a series' steps before the split that decides when training stops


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
    """The model reads and predicts (x − mean) / deviation, where x is a value or its change from the one before."""

    mean: float
    deviation: float
    changes: bool = False  # x is the change, which is 0 at the first step
    column: str = ""  # the name of the series that a model was trained on

    def encode(self, values: Array) -> Array:
        x = np.diff(values, axis=0, prepend=values[:1]) if self.changes else values
        return np.asarray((x - self.mean) / self.deviation, np.float32)

    def decode(self, scaled: Array, before: Array) -> Array:
        """The values that a model's outputs stand for, given the true value before each."""
        x = np.asarray(scaled, np.float64) * self.deviation + self.mean
        return np.asarray(before + x if self.changes else x)


Coding = Alphabet | Scaling


@dataclass(frozen=True)
class Stream:
    """Coded steps and their split. It is hashed and compared by its digest, so a recipe with one is a cheap key."""

    steps: Array = field(compare=False, repr=False)  # [t], as `coding` encodes them
    split: int  # steps[split:] are held out
    coding: Coding
    validation: int = 0  # so many steps just before the split are not trained on, and decide when training stops
    values: Array = field(default_factory=lambda: np.empty(0), compare=False, repr=False)  # [t] of a series, as given
    digest: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", hashlib.sha256(self.steps.tobytes()).hexdigest())

    @property
    def measured(self) -> int:
        """How many steps are scored and never trained on."""
        return len(self.steps) - self.split + self.validation


def text_stream(text: str, held_out: float = 0.1) -> Stream:
    split = _split(len(text), held_out, "characters")
    common = Counter(text[:split]).most_common(MOST_CHARACTERS)
    alphabet = Alphabet("".join(sorted(character for character, count in common if count >= split // RAREST)))
    return Stream(alphabet.encode(text), split, alphabet)


def series_stream(values: Array, held_out: float = 0.2) -> Stream:
    """The changes from step to step, scaled. Unlike the values, they stay in range when a series has a trend."""
    values = np.asarray(values, np.float64)
    split = _split(len(values), held_out, "values")
    if not np.isfinite(values).all():
        raise ValueError("The series has gaps or infinite values. Fill them first.")
    if np.ptp(values[:split]) == 0:
        raise ValueError("The training part of the series is constant, so there is nothing to learn from it.")
    typical_change = float(np.sqrt(np.mean(np.diff(values[:split]) ** 2)))
    scaling = Scaling(0.0, typical_change, changes=True)  # an output of 0 then repeats the last value
    return Stream(scaling.encode(values), split, scaling, round(VALIDATION * split), values)


def _split(length: int, held_out: float, unit: str) -> int:
    if length < FEWEST_STEPS:
        raise ValueError(f"Training needs at least {FEWEST_STEPS} {unit}, and there are {length}.")
    return length - max(1, round(length * held_out))
