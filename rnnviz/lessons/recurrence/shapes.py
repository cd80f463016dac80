"""The five shapes of a sequence problem, each as a small task on words.

The loop is the same in all. They differ only in which steps get an input, and which have a target.
"""

import random
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from string import ascii_lowercase

import numpy as np

from rnnviz.cells.kernels.unroll import record
from rnnviz.core.arrays import Array
from rnnviz.training.bptt import Parameters
from rnnviz.training.tasks import Task, one_hot

LONGEST = 10  # letters in a word
VOWELS, UNKNOWN, END = "aeiou", "□", "■"
LETTERS = ascii_lowercase + " " + UNKNOWN
SYMBOLS = (*LETTERS, END, *map(str, range(LONGEST + 1)))
NUMBER = {symbol: number for number, symbol in enumerate(SYMBOLS)} | {"": -1}
Steps = tuple[list[str], list[str]]  # the input and the target of each step, or "" for none


def spelt(text: str) -> str:
    """The text in LETTERS, one for each of its characters."""
    return "".join(each.lower() if each.lower() in set(LETTERS) else UNKNOWN for each in text)


def numbered(rows: Sequence[Sequence[str]], steps: int) -> Array:
    """[T, B], with −1 where there is no symbol."""
    return np.array([[NUMBER[symbol] for symbol in row] + [-1] * (steps - len(row)) for row in rows]).T


@dataclass(frozen=True)
class Shape(Task):
    steps: int = LONGEST

    inputs = outputs = len(SYMBOLS)

    @abstractmethod
    def example(self, word: str) -> Steps: ...

    def words(self, rng: np.random.Generator) -> Iterator[str]:
        """Random strings of every length, with vowels about as common as in English."""
        dice = random.Random(int(rng.integers(2**32)))  # far quicker than NumPy at one short word a call
        while True:
            yield "".join(dice.choices(LETTERS + 2 * VOWELS, k=dice.randint(1, LONGEST)))

    def windows(self, rng: np.random.Generator, count: int) -> Iterator[tuple[Array, Array]]:
        examples = map(self.example, self.words(rng))
        while True:
            given, wanted = (
                numbered(rows, self.steps).reshape(self.steps, count, self.batch).swapaxes(0, 1)
                for rows in zip(*islice(examples, count * self.batch), strict=True)
            )
            yield one_hot(given, self.inputs), np.where(wanted < 0, np.nan, wanted).astype(np.float32)

    def answers(self, cell: str, model: Parameters, given: list[str]) -> list[str]:
        """The likeliest symbol at each step."""
        states = record(cell, model.weights, one_hot(numbered([given], len(given)), self.inputs)).h[:, :, 0]
        return [SYMBOLS[best] for best in (states @ model.head[:, :-1].T + model.head[:, -1]).argmax(axis=1)]

    def run(self, cell: str, model: Parameters, word: str) -> Steps:
        """What a trained network reads at each step, and what it answers where it is asked."""
        given, wanted = self.example(word)
        answers = self.answers(cell, model, given)
        return given, [answer if asked else "" for answer, asked in zip(answers, wanted, strict=True)]


class ManyToOne(Shape):
    def example(self, word: str) -> Steps:
        """After the last letter, say how many vowels there were."""
        return list(word), [""] * (len(word) - 1) + [str(sum(letter in VOWELS for letter in word))]


@dataclass(frozen=True)
class OneToMany(Shape):
    steps: int = 6

    def example(self, word: str) -> Steps:
        """Given only the first letter, go on with the alphabet."""
        start = ascii_lowercase.find(word[0]) + 1
        return [word[0]] + [""] * (self.steps - 1), list((2 * ascii_lowercase)[start : start + self.steps])


class Aligned(Shape):
    def example(self, word: str) -> Steps:
        """At every letter, say how many vowels there have been."""
        return list(word), [str(count) for count in accumulate(int(letter in VOWELS) for letter in word)]


@dataclass(frozen=True)
class Unaligned(Shape):
    steps: int = 2 * LONGEST + 1

    def example(self, word: str) -> Steps:
        """Read the whole word, then write out its vowels. In training, each right answer is the next input."""
        vowels = [letter for letter in word if letter in VOWELS]
        return [*word, END, *vowels], [""] * len(word) + [*vowels, END]

    def run(self, cell: str, model: Parameters, word: str) -> Steps:
        """Now the next input is the network's own answer, and it decides when to stop."""
        written = [self.answers(cell, model, [*word, END])[-1]]
        while written[-1] != END and len(written) <= LONGEST:
            written += self.answers(cell, model, [*word, END, *written])[-1:]
        return [*word, END, *written[:-1]], [""] * len(word) + written


@dataclass(frozen=True)
class LanguageModel(Shape):
    corpus: str = ""

    batch = 1

    def words(self, rng: np.random.Generator) -> Iterator[str]:
        while True:
            yield self.corpus

    def example(self, word: str) -> Steps:
        """Name the next letter: the targets are the inputs, shifted by one."""
        return list(word), [*word[1:], END]
