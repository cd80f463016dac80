"""A task that can be half solved with no memory at all, so that a network which forgets still seems to learn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.training.tasks import Task


@dataclass(frozen=True)
class FirstAndLast(Task):
    """A stream of numbers from N(0, 1), in episodes whose first step is marked. At the last, give first + last.

    The last is `lag` steps after the first. Answering 0 has a mean squared error of 2, and answering the last number
    has 1. The streams of a batch are staggered evenly, so that any window of lag / 16 + 1 steps has a target.
    """

    lag: int

    inputs = 2  # the number and the mark
    outputs = 1
    classify = False
    stream = True

    def windows(self, rng: np.random.Generator, count: int) -> Iterator[tuple[Array, Array]]:
        period, length = self.lag + 1, count * self.steps
        position = np.arange(length)[:, None] + np.arange(self.batch) * period // self.batch
        earlier = rng.standard_normal((self.lag, self.batch), np.float32)  # from before the network began to listen
        while True:
            numbers = np.concatenate([earlier, rng.standard_normal((length, self.batch), np.float32)])
            now, phase, earlier = numbers[self.lag :], position % period, numbers[length:]
            x = np.stack([now, phase == 0], axis=1, dtype=np.float32)
            targets = np.where(phase == self.lag, numbers[:length] + now, np.float32(np.nan))
            yield x.reshape(count, self.steps, self.inputs, self.batch), targets.reshape(count, self.steps, self.batch)
            position = phase + length

    def in_step(self, rng: np.random.Generator, episodes: int) -> Array:
        """x[T, I, B] of whole episodes, which begin together in every stream."""
        x = rng.standard_normal((episodes * (self.lag + 1), self.inputs, self.batch))
        x[:, 1] = np.arange(len(x))[:, None] % (self.lag + 1) == 0
        return x
