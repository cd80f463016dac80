"""The gradient's way back through an unrolled cell, as a band whose width shows how much of it is left."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rnnviz.charts.drawing import PEN, Point, arrow, box, facet, group, part, sub, svg, text
from rnnviz.charts.limits import ROUNDS_AWAY
from rnnviz.charts.veil import stand_in, veiled, veiled_label
from rnnviz.core.arrays import Array
from rnnviz.core.notation import against_one, from_log10, percent

MOST_HOPS = 7  # of a longer path, the middle is drawn as one hop


class Path(NamedTuple):
    name: str  # of its part
    title: str
    factor: str  # what one hop multiplies by
    meaning: str  # of the factor, in words
    letter: str  # of its states
    colour: str
    factors: Array  # [T]
    log10_left: Array  # [T + 1]
    set_by_hand: bool = False  # otherwise the factors are part of the result

    @property
    def stops(self) -> list[int]:
        """The steps whose states are drawn."""
        steps = len(self.factors)
        return list(range(steps + 1)) if steps <= MOST_HOPS else [0, 1, 2, *range(steps - 3, steps + 1)]

    @property
    def vanished(self) -> bool:
        return bool(self.log10_left[0] < ROUNDS_AWAY)

    def hop(self, earlier: int, later: int) -> str:
        if later > earlier + 1:
            return f"{later - earlier} more hops"
        factor = f"× {against_one(self.factors[earlier], 2)}"
        return factor if self.set_by_hand else veiled_label(factor)

    def left_at(self, step: int) -> str:
        left = share(self.log10_left[step])
        return left if step == len(self.factors) else veiled_label(left)

    def places(self, first: float, last: float) -> Array:
        """Of each of the T + 1 states. The drawn ones are evenly spaced."""
        return np.interp(np.arange(len(self.log10_left)), self.stops, np.linspace(first, last, len(self.stops)))

    def outline(self, places: Array, widest: float, ends: Point) -> list[Point]:
        """The band's corners, as (along, across). It runs on to `ends`, and is no wider for a gradient above 1."""
        halves = widest / 2 * 10 ** np.minimum(self.log10_left, 0)
        edge = [(ends[0], halves[0]), *zip(places, halves, strict=True), (ends[1], halves[-1])]
        return edge + [(along, -across) for along, across in reversed(edge)]


def share(log10: float) -> str:
    """A share of the gradient as a percentage, or as a plain number once it is too small for that."""
    if log10 < -4:
        return from_log10(log10, 2)
    return percent(10**log10, 0 if log10 >= -1 else 1 if log10 >= -2 else 2)


def _state(path: Path, step: int, at: Point, size: float) -> str:
    label = sub(path.letter, step)
    return box(*at, 2.3 * size, 1.9 * size, label, path.colour, size=size, corner=0.5 * size)


def _arrival(path: Path, x: float, heights: Point, sizes: Point) -> str:
    """What reaches step 0: a number above a few words."""

    def lines(number: str, words: str) -> str:
        return text(x, heights[0], number, sizes[0], bold=True) + text(x, heights[1], words, sizes[1])

    arrives = "arrives at step 0"
    answer = lines(share(path.log10_left[0]), "it has vanished" if path.vanished else arrives)
    return veiled(answer) + stand_in(lines("?", arrives))


def _row(path: Path) -> str:
    """One path from right to left, about y = 0."""
    x = path.places(250, 1150)
    rule = f"each hop back multiplies the gradient by {path.factor} ({path.meaning})"
    heading = f'<tspan font-weight="700">{path.title}:</tspan> {rule}'
    shapes = [text(0, -78, heading, 20, "start"), veiled(facet(path.outline(x, 66, (182, 1196)), path.colour, 0.5))]
    for earlier, later in pairwise(path.stops):
        shapes += [
            arrow([(x[later] - 30, 0), (x[earlier] + 30, 0)], PEN, 1.5, dashed=later > earlier + 1),
            text((x[earlier] + x[later]) / 2, -47, path.hop(earlier, later)),
        ]
    for step in path.stops:
        shapes += [_state(path, step, (x[step], 0), 20), text(x[step], 48, path.left_at(step), bold=True)]
    shapes += [
        box(92, 0, 180, 92, colour=path.colour, shade=0.14, outline=3),
        _arrival(path, 92, (-15, 25), (34, 19)),
        arrow([(222, 0), (186, 0)], PEN, 1.5),
    ]
    return part(path.name, *shapes)


def _column(path: Path) -> str:
    """One path from the bottom up, in a column 176 wide."""
    y, middle = path.places(140, 500), 36
    band = [(middle + across, along) for along, across in path.outline(y, 60, (104, 520))]
    shapes = [
        text(86, 10, path.title, 15, bold=True),
        text(86, 30, f"each hop: × {path.factor}", 14),
        box(86, 76, 168, 56, colour=path.colour, shade=0.14),
        _arrival(path, 86, (66, 90), (22, 14)),
        veiled(facet(band, path.colour, 0.5)),
    ]
    for earlier, later in pairwise(path.stops):
        shapes += [
            arrow([(middle, y[later] - 16), (middle, y[earlier] + 16)], PEN, 1.2, dashed=later > earlier + 1),
            text(74, (y[earlier] + y[later]) / 2, path.hop(earlier, later), 14, "start"),
        ]
    for step in path.stops:
        left = path.left_at(step)
        shapes += [_state(path, step, (middle, y[step]), 15), text(74, y[step], left, 14, "start", bold=True)]
    return part(path.name, *shapes)


def wide(paths: Sequence[Path]) -> str:
    start = text(1198, 14, "the gradient starts here ↓", anchor="end")
    return svg(1200, 332, start, *(group(_row(path), at=(0, 92 + 178 * row)) for row, path in enumerate(paths)))


def narrow(paths: Sequence[Path]) -> str:
    start = text(180, 536, "↑ the gradient starts here, at the last step", 14)
    return svg(360, 548, start, *(group(_column(path), at=(186 * at, 0)) for at, path in enumerate(paths)))
