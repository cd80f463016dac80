"""What a network can be asked to learn. A task draws its data from the generator that it is given."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rnnviz.core.arrays import Array


def one_hot(symbols: Array, size: int) -> Array:
    """[…, B] symbol numbers as […, size, B]."""
    return np.asarray(symbols[..., None, :] == np.arange(size)[:, None], np.float32)


@dataclass(frozen=True)
class Task(ABC):
    steps: int  # in one window

    inputs: ClassVar[int]
    outputs: ClassVar[int]
    batch: ClassVar[int] = 16
    classify: ClassVar[bool] = True
    stream: ClassVar[bool] = False  # windows are cut from one endless sequence, and the loss is summed over each

    @abstractmethod
    def windows(self, rng: np.random.Generator, count: int) -> Iterator[tuple[Array, Array]]:
        """Endless x[count, T, I, B] and targets[count, T, B], NaN where unscored. `count` never alters the data."""


@dataclass(frozen=True)
class Sum(Task):
    """From the last state, give Σ x_t, where x_t ~ N(0, 1). Answering 0 has a mean squared error of T."""

    inputs = 1
    outputs = 1
    classify = False

    def windows(self, rng: np.random.Generator, count: int) -> Iterator[tuple[Array, Array]]:
        while True:
            x = rng.standard_normal((count, self.steps, 1, self.batch), np.float32)
            targets = np.full((count, self.steps, self.batch), np.nan, np.float32)
            targets[:, -1] = x.sum(axis=(1, 2))
            yield x, targets


@dataclass(frozen=True)
class Echo(Task):
    """At each step of a stream of four equally likely symbols, name the input of `lag` steps earlier."""

    lag: int

    inputs = 4
    outputs = 4
    batch = 1
    stream = True

    def windows(self, rng: np.random.Generator, count: int) -> Iterator[tuple[Array, Array]]:
        shape, length = (count, self.steps, 1), count * self.steps
        earlier = (rng.random(self.lag) * self.inputs).astype(int)  # from before the network began to listen
        while True:
            symbols = np.concatenate([earlier, (rng.random(length) * self.inputs).astype(int)])
            earlier = symbols[length:]
            x = one_hot(symbols[self.lag :].reshape(shape), self.inputs)
            yield x, symbols[:length].reshape(shape).astype(np.float32)


@dataclass(frozen=True)
class MemoryTask(Task):
    """A task whose dependency has a known length, and whose best loss with no memory has a closed form."""

    batch = 32

    @property
    @abstractmethod
    def baseline(self) -> float:
        """The least expected loss of a network that remembers nothing."""


@dataclass(frozen=True)
class Recall(MemoryTask):
    """After `steps` equally likely symbols, name the first. All the later ones are distractions."""

    inputs = 4
    outputs = 4

    @property
    def baseline(self) -> float:
        return math.log(self.outputs)

    def windows(self, rng: np.random.Generator, count: int) -> Iterator[tuple[Array, Array]]:
        while True:
            symbols = (rng.random((count, self.steps, self.batch)) * self.inputs).astype(int)
            targets = np.full(symbols.shape, np.nan, np.float32)
            targets[:, -1] = symbols[:, 0]
            yield one_hot(symbols, self.inputs), targets


@dataclass(frozen=True)
class Adding(MemoryTask):
    """Each step brings a number from U[0, 1] and a mark. One step in each half is marked: give the sum of those two."""

    inputs = 2
    outputs = 1
    classify = False

    @property
    def baseline(self) -> float:
        return 2 / 12  # answering 1 leaves the variance of two uniform numbers

    def windows(self, rng: np.random.Generator, count: int) -> Iterator[tuple[Array, Array]]:
        half, time = self.steps // 2, np.arange(self.steps)[:, None]
        while True:
            first, second, numbers = np.split(rng.random((count, 2 + self.steps, self.batch)), [1, 2], axis=1)
            marks = (time == np.floor(first * half)) | (time == half + np.floor(second * (self.steps - half)))
            targets = np.full(numbers.shape, np.nan, np.float32)
            targets[:, -1] = (numbers * marks).sum(axis=1)
            yield np.stack([numbers, marks], axis=2, dtype=np.float32), targets


@dataclass(frozen=True)
class Copy(MemoryTask):
    """See `symbols` symbols, wait through blanks for a cue, then write them out. Every earlier answer is a blank.

    Arjovsky, Shah and Bengio (2016) copy 10 symbols, so their delay T makes `steps` = T + 20.
    """

    symbols: int = 10

    letters: ClassVar[int] = 8  # 0 to 7; then the blank, and the cue
    inputs = letters + 2
    outputs = letters + 1

    @property
    def baseline(self) -> float:
        return self.symbols * math.log(self.letters) / self.steps  # blanks are certain, and each letter is a guess

    def windows(self, rng: np.random.Generator, count: int) -> Iterator[tuple[Array, Array]]:
        blank, cue = self.letters, self.letters + 1
        while True:
            message = (rng.random((count, self.symbols, self.batch)) * self.letters).astype(int)
            seen, targets = np.full((2, count, self.steps, self.batch), blank)
            seen[:, : self.symbols], seen[:, -self.symbols - 1] = message, cue
            targets[:, -self.symbols :] = message
            yield one_hot(seen, self.inputs), targets.astype(np.float32)
