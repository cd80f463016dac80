"""Tasks over a small alphabet, whose solution can be read off a network's units. Time is axis 0 here."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.training.tasks import Task, one_hot

UP_DOWN_STAY = np.array([1, -1, 0])  # what each of three symbols adds to a count


@dataclass(frozen=True)
class Language(Task):
    alphabet: ClassVar[str]
    answer_names: ClassVar[tuple[str, ...]]
    example: ClassVar[str]
    rule: ClassVar[str]
    remembered: ClassVar[str]  # what `memory` is, in words
    fresh_starts: ClassVar[str] = ""  # symbols after which the past no longer matters
    training_factor: ClassVar[int] = 1  # how many times the set number of updates it is trained for

    @abstractmethod
    def sentences(self, uniform: Array) -> Array:
        """Symbol numbers [T, …] from uniform draws [T, …]."""

    @abstractmethod
    def memory(self, symbols: Array) -> Array:
        """What a network has to know after each step of symbols[T, …]."""

    @abstractmethod
    def answers(self, symbols: Array) -> Array:
        """The right answer's number at each step of symbols[T, …], or NaN where nothing is asked."""

    def windows(self, rng: np.random.Generator, count: int) -> Iterator[tuple[Array, Array]]:
        while True:
            symbols = self.sentences(rng.random((count, self.steps, self.batch)).swapaxes(0, 1))
            yield one_hot(symbols.swapaxes(0, 1), self.inputs), self.answers(symbols).swapaxes(0, 1)


def _latest(values: Array, where: Array, otherwise: float) -> Array:
    """At each step, the value at the latest step for which `where` held."""
    steps = np.arange(len(values)).reshape(-1, *[1] * (values.ndim - 1))
    latest = np.maximum.accumulate(np.where(where, steps, -1))
    return np.where(latest < 0, otherwise, np.take_along_axis(values, latest, axis=0))


@dataclass(frozen=True)
class Hold(Language):
    alphabet = "abc.?"
    answer_names = ("a", "b", "c")
    inputs, outputs = len(alphabet), len(answer_names)
    example = "a......?.b........?"
    rule = "at each “?”, name the latest letter. A dot is a pause."
    remembered = "the latest letter"
    fresh_starts = "abc"

    def sentences(self, uniform: Array) -> Array:
        symbols = np.digitize(uniform, [0.025, 0.05, 0.075, 0.85])
        symbols[0], symbols[-1] = uniform[0] * 3, self.alphabet.index("?")
        return np.asarray(symbols)

    def memory(self, symbols: Array) -> Array:
        return _latest(symbols, symbols < self.outputs, np.nan)

    def answers(self, symbols: Array) -> Array:
        return np.where(symbols == self.alphabet.index("?"), self.memory(symbols), np.nan)


@dataclass(frozen=True)
class Count(Language):
    alphabet = "ab."
    answer_names = ("≠", "=")
    inputs, outputs = len(alphabet), len(answer_names)
    example = "aaaaaabbbbbb.aaabbb."
    rule = "at each “b”, say whether there are now as many b's as a's (=) or not (≠). A dot starts again."
    remembered = "the count of a's minus b's"
    longest: ClassVar[int] = 8

    def sentences(self, uniform: Array) -> Array:
        symbols = np.empty(uniform.shape, int)
        n, place = np.zeros_like(symbols[0]), np.ones_like(symbols[0])  # place runs 0 … 2n through aⁿbⁿ.
        for t in range(len(symbols)):
            ended = place > 2 * n
            n, place = np.where(ended, 1 + (uniform[t] * self.longest).astype(int), n), np.where(ended, 0, place)
            symbols[t] = place // n
            place += 1
        return symbols

    def memory(self, symbols: Array) -> Array:
        surplus = np.cumsum(UP_DOWN_STAY[symbols], axis=0)
        return np.asarray(surplus - _latest(surplus, symbols == 2, 0))

    def answers(self, symbols: Array) -> Array:
        return np.where(symbols == 1, self.memory(symbols) == 0, np.nan)


@dataclass(frozen=True)
class Brackets(Language):
    alphabet = "()."
    answer_names = ("0", "1", "2", "3", "4")
    inputs, outputs = len(alphabet), len(answer_names)
    example = "(.((..).(())..)).()"
    rule = "at each step, say how many brackets are open, up to 4. A dot is a pause."
    remembered = "the number of open brackets"
    training_factor = 3  # five depths have to be told apart, and most seeds need more than 300 updates for that

    def sentences(self, uniform: Array) -> Array:
        symbols = np.digitize(uniform, [0.35, 0.7])
        depth = np.zeros_like(symbols[0])
        for symbol in symbols:
            symbol[(symbol == 1) & (depth == 0)] = 0
            symbol[(symbol == 0) & (depth == self.outputs - 1)] = 1
            depth += UP_DOWN_STAY[symbol]
        return np.asarray(symbols)

    def memory(self, symbols: Array) -> Array:
        return np.cumsum(UP_DOWN_STAY[symbols], axis=0)

    def answers(self, symbols: Array) -> Array:
        depth = self.memory(symbols)
        left_the_language = np.logical_or.accumulate((depth < 0) | (depth >= self.outputs))
        return np.where(left_the_language, np.nan, depth)
