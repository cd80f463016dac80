"""What the workbench trains on: a visitor's text or series, or one of three generated examples."""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePath

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.files import data_files
from rnnviz.prediction.streams import Alphabet, Scaling, Stream, series_stream, text_stream

MOST_HELD_OUT = 500_000  # characters; a tenth of a longer text would only slow each measurement
TABLES = (".csv", ".tsv", ".npy")
NUMBERS = re.compile(r'[-+\d.,;:/|"eE\s]*\d[-+\d.,;:/|"eE\s]*')
ROW = re.compile(r'(.*[,;|\t])? *"?[-+]?[\d.]+"? *([,;|\t].*)?')  # with a number in one cell at least


@dataclass(frozen=True)
class Dataset:
    name: str
    stream: Stream
    unscored: tuple[int, ...] = ()  # held-out steps, counted from the split, that were gaps
    notes: tuple[str, ...] = ()
    private: bool = False  # it is a visitor's own

    @property
    def is_text(self) -> bool:
        return isinstance(self.stream.coding, Alphabet)

    @property
    def nbytes(self) -> int:
        return self.stream.steps.nbytes + self.stream.values.nbytes

    @property
    def noun(self) -> str:
        return "character" if self.is_text else "step"


def _ends_in(content: bytes, kind: re.Pattern[str]) -> bool:
    """Whether nearly all of the last lines are of a kind."""
    lines = [line[:200] for line in data_files.read_text(content)[-5000:].splitlines() if line.strip()][-50:]
    return len(lines) >= 5 and sum(bool(kind.fullmatch(line)) for line in lines) >= 0.8 * len(lines)


def may_be_a_table(content: bytes) -> bool:
    return _ends_in(content, ROW)


def is_series(name: str, content: bytes) -> bool:
    """Whether a file is a series: a .csv, .tsv or .npy, or any other whose last lines are nearly all numbers."""
    return PurePath(name).suffix.lower() in TABLES or content.startswith(data_files.NPY) or _ends_in(content, NUMBERS)


def read(
    name: str, content: bytes, column: str = "", most_characters: int = data_files.MOST_BYTES, table: bool = False
) -> Dataset:
    """A text, or one column as a series. Naming a column, or `table`, makes any file a series."""
    if column or table or is_series(name, content):
        series = data_files.read_series(content, column)
        stream = series_stream(series.values)
        unscored = tuple(np.flatnonzero(series.filled[stream.split :]).tolist())
        notes = series.notes + ("Filled steps are left out of the held-out error.",) * bool(unscored)
        return Dataset(series.names[0], stream, unscored, notes, private=True)
    text = data_files.read_text(content)
    if len(text) > most_characters:
        raise ValueError(
            f"The text has {len(text):,} characters, and the limit here is {most_characters:,}. "
            "Use a part of it, or `rnnviz train`."
        )
    stream = text_stream(text, min(0.1, MOST_HELD_OUT / len(text)))
    assert isinstance(stream.coding, Alphabet)
    unknown = int((stream.steps == stream.coding.unknown).sum())
    note = f"{unknown:,} of the characters are too rare in the training part to be told apart."
    return Dataset(name, stream, notes=(note,) * bool(unknown), private=True)


def blood_counts() -> Array:
    """The Mackey–Glass equation dx/dt = 0.2·y / (1 + y¹⁰) − 0.1·x, with y = x(t − 17), by Euler steps of 1.

    Every fourth value is kept, times 1,000, with noise of deviation 20.
    """
    x = [1.2] * 18
    for _ in range(4000):
        x.append(x[-1] + 0.2 * x[-18] / (1 + x[-18] ** 10) - 0.1 * x[-1])
    return np.asarray((1000 * np.array(x[-2400::4]) + np.random.default_rng(0).normal(0, 20, 600)).round())


def fables() -> str:
    """Random sentences. A closing bracket or quotation mark depends on one that is too far back for a 5-gram."""
    rng = np.random.default_rng(0)

    def any_of(words: str) -> str:
        return str(rng.choice(words.split()))

    def clause() -> str:
        animal = "fox owl hen crab goat"
        return f"the {any_of(animal)} {any_of('sees hears follows')} a {any_of('red small sly')} {any_of(animal)}"

    forms = ['"{}," she says.', "({})", "why is it that {}?", "look, {}!", "{}."]
    return "\n".join(forms[rng.integers(len(forms))].format(clause()) for _ in range(1000))


@cache
def example(name: str) -> Dataset:
    """A generated data set. `student` is the series as a student might feed it: in its own units, around 900."""
    if name == "text":
        return Dataset("random fables", text_stream(fables()))
    values, unscaled = blood_counts(), Scaling(0.0, 1.0)
    stream = series_stream(values)
    if name == "student":
        stream = replace(stream, steps=unscaled.encode(values), coding=unscaled)
    return Dataset("cell count", stream)
