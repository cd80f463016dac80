"""What the scan lesson's boards share: a loop as a line, and its parallel form as dots on that line."""

import numpy as np

from rnnviz.charts.board import Chart, Json
from rnnviz.charts.equations import equation
from rnnviz.charts.marks import axis, count_axis, extent, frame, line, points
from rnnviz.charts.theme import CELL_COLOURS, DESIGN_COLOURS
from rnnviz.core.arrays import Array
from rnnviz.core.notation import readable

MOST_POINTS = 64  # of one curve
LOOP, COLOUR = CELL_COLOURS["rnn"], DESIGN_COLOURS["scan"]
MERGING = equation(
    "a_2 (a_1 h + b_1) + b_2",
    r"= \textcolor{scan}{a}\,h + \textcolor{scan}{b},",
    r"\quad \textcolor{scan}{a} = a_2 a_1, \quad \textcolor{scan}{b} = a_2 b_1 + b_2",
    caption="Two linear steps merge into one.",
)


def drawn(steps: int) -> Array:
    """The positions that a chart shows."""
    return np.unique(np.linspace(0, steps - 1, MOST_POINTS).round().astype(int))


def thinning_note(steps: int) -> str:
    return f" The chart shows {MOST_POINTS} of the steps." * (steps > MOST_POINTS)


def dots(name: str, t: Array, values: Array, colour: str, symbol: str = "circle") -> Json:
    marker: Json = {"symbol": symbol, "size": 14 if len(values) <= 32 else 8, "color": colour}
    marker |= {"line": {"width": 2}} if symbol.endswith("open") else {}
    return points(name, t + 1, values[t]) | {"marker": marker}


def loop_line(name: str, values: Array) -> Json:
    t = drawn(len(values))
    return line(name, t + 1, values[t], LOOP, 3, mode="lines" if len(t) > 1 else "markers")


def fitted_axis(title: str, *values: Array) -> Json:
    low, high = extent(values)
    room = 0.08 * (high - low) or 1
    return axis(title, low - room, high + room)


def against_steps(name: str, title: str, summary: str, traces: list[Json], steps: int, y: Json) -> Chart:
    x = count_axis("step t", 1, steps) | ({"range": [0.4, steps + 0.6]} if steps < 24 else {})
    return Chart(name, title, summary, traces, frame(x, y))


def factor(value: float, digits: int) -> str:
    return f"({readable(value, digits)})" if value < 0 else readable(value, digits)
