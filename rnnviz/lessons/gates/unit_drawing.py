"""One unit's values as lines over the symbols that it reads, between the input and the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rnnviz.charts.drawing import PEN, group, part, patch, svg, text, wire
from rnnviz.charts.theme import GREEN, GREY, VERMILION
from rnnviz.charts.veil import stand_in, veiled
from rnnviz.core.arrays import Array
from rnnviz.lessons.gates.experiment import PAUSE

WIDE_STEPS, NARROW_STEPS = 54, 24  # the most symbols that can all be written in one row


class Caption(NamedTuple):
    at: float  # a step, counted from 0
    words: str
    strong: bool = False  # it is bold, and gets its place first


@dataclass(frozen=True)
class Lane:
    """One quantity over the steps, with a row of captions above it."""

    part: str
    name: str
    meaning: str
    colour: str
    values: Array
    ticks: dict[float, str]  # the least and the greatest are the ends of its axis
    captions: Sequence[Caption] = ()
    dashed: Array | None = None  # a second line, to compare with


@dataclass(frozen=True)
class Reading:
    """The rows of text: what was read, and at each step the answer and the target, or "" where nothing is asked."""

    symbols: str
    answers: Sequence[str]
    targets: Sequence[str]
    shaded: Sequence[int]  # the steps to draw attention to


@dataclass(frozen=True)
class Columns:
    """Where a row of steps lies across the drawing."""

    steps: range
    left: float
    right: float
    pitch: float
    size: float  # of text

    def x(self, step: float) -> float:
        return self.left + (step - self.steps.start + 0.5) * self.pitch

    def written(self, y: float, captions: Sequence[Caption], colour: str = PEN, size: float = 0) -> str:
        """Those of the captions that have room."""
        size, shapes = size or self.size, []
        taken: list[tuple[float, float]] = []
        for at, words, strong in sorted(captions, key=lambda caption: not caption.strong):
            half = size * (0.33 if len(words) == 1 else 0.25 * (len(words) + 1))
            x = self.x(at) if len(words) == 1 else min(max(self.x(at), self.left + half - 30), self.right - half)
            if int(at) in self.steps and all(abs(x - other) >= half + room for other, room in taken):
                taken.append((x, half))
                shapes.append(text(x, y, words, size, colour=colour, bold=strong))
        return "".join(shapes)


def _lines(lane: Lane, columns: Columns, top: float, bottom: float) -> str:
    low, high = min(lane.ticks), max(lane.ticks)

    def y(value: float) -> float:
        return bottom - (bottom - top) * (value - low) / (high - low)

    def route(values: Array) -> list[tuple[float, float]]:
        return [(columns.x(step), y(values[step])) for step in columns.steps]

    dot = min(9, columns.pitch / 2.5)
    return "".join([
        *(wire([(columns.left, y(at)), (columns.right, y(at))], GREY, 0.6) for at in {0, *lane.ticks}),
        *(text(columns.left - 6, y(at), words, columns.size, "end") for at, words in lane.ticks.items()),
        veiled(
            wire(route(lane.dashed), PEN, 2.5, dashed=True) if lane.dashed is not None else "",
            wire(route(lane.values), lane.colour, columns.size / 5),
            *(patch(*point, dot, dot, lane.colour, corner=dot / 2) for point in route(lane.values)),
        ),
    ])  # fmt: skip


def _input(reading: Reading, columns: Columns, y: float, bottom: float) -> str:
    symbols, steps = reading.symbols, columns.steps
    letters = [Caption(step, symbols[step], True) for step in steps if symbols[step] != PAUSE]
    return "".join([
        *(patch(columns.x(t), bottom / 2, columns.pitch, bottom, GREY, 0.16) for t in reading.shaded if t in steps),
        *(patch(columns.x(t), y + 4, 4, 4, PEN, corner=2) for t in steps if symbols[t] == PAUSE),
        columns.written(y, letters, size=1.25 * columns.size),
    ])  # fmt: skip


def _answers(reading: Reading, columns: Columns, y: float, apart: float) -> str:
    """A wrong answer gets its place first, so that crowding never hides the mistakes."""
    asked = [step for step in columns.steps if reading.targets[step]]
    wrong = {step: reading.answers[step] != reading.targets[step] for step in asked}
    width, shapes = min(columns.pitch - 1, 34), []
    sparse = (np.diff(asked) * columns.pitch > width + columns.size).all()  # there is room for a mark beside each
    for step in asked:
        colour, strength = (VERMILION, 0.6) if wrong[step] else (GREEN, 0.25)
        shapes.append(patch(columns.x(step), y, width, apart - 2, colour, strength, 4))
        if sparse:
            mark = "✗" if wrong[step] else "✓"
            shapes.append(text(columns.x(step) + width / 2 + 2, y, mark, columns.size, "start"))
    for row, words in enumerate((reading.answers, reading.targets)):
        shapes.append(columns.written(y + row * apart, [Caption(t, words[t], wrong[t]) for t in asked]))
    return veiled(*shapes) + stand_in(columns.written(y + apart, [Caption(t, reading.targets[t]) for t in asked]))


def wide(reading: Reading, lanes: Sequence[Lane]) -> str:
    """For two lanes."""
    count = len(reading.symbols)
    columns = Columns(range(count), 270, 1172, min(902 / count, 90), 20)
    shapes = [text(2, 16, "input", 21, "start", bold=True), _input(reading, columns, 15, 262)]
    for lane, (top, bottom) in zip(lanes, ((64, 126), (172, 254)), strict=True):
        middle = (top + bottom) / 2 - 6
        name = text(2, middle - 12, lane.name, 21, "start", lane.colour, bold=True)
        words = text(2, middle + 13, lane.meaning, 20, "start") + veiled(columns.written(top - 19, lane.captions))
        shapes.append(part(lane.part, name, _lines(lane, columns, top, bottom), words))
    names = text(2, 281, "network's answer", 21, "start", bold=True) + text(2, 307, "target", 21, "start", bold=True)
    return svg(1200, 320, *shapes, names, _answers(reading, columns, 281, 26))


def narrow(reading: Reading, lanes: Sequence[Lane]) -> str:
    """For a phone: a long sequence goes on in further blocks below."""
    count = len(reading.symbols)
    blocks: list[str] = []
    each = int(np.ceil(count / np.ceil(count / NARROW_STEPS)))
    for start in range(0, count, each):
        columns = Columns(range(start, min(start + each, count)), 62, 344, min(282 / each, 40), 13.5)
        shapes = [text(0, 12, "input", 13.5, "start", bold=True), _input(reading, columns, 11, 250)]
        for lane, (top, bottom) in zip(lanes, ((70, 120), (180, 244)), strict=True):
            name = text(0, top - 34, f"{lane.name}: {lane.meaning}", 14, "start", lane.colour, bold=True)
            captions = veiled(columns.written(top - 16, lane.captions))
            shapes.append(part(lane.part, name, _lines(lane, columns, top, bottom), captions))
        names = text(0, 268, "answer", 13.5, "start", bold=True) + text(0, 288, "target", 13.5, "start", bold=True)
        shapes += [names, _answers(reading, columns, 268, 20)]
        blocks.append(group(*shapes, at=(0, 320 * len(blocks))))
    return svg(360, 320 * len(blocks) - 20, *blocks)
