"""What a network can be asked to learn. A task draws its data from the generator that it is given."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rnnviz.arrays import Array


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
