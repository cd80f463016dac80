"""One matrix as a chart, with a labelled colour scale."""

from collections.abc import Sequence
from html import escape

import numpy as np

from rnnviz.charts.board import Chart, Json
from rnnviz.charts.marks import axis, frame
from rnnviz.charts.theme import BLUE, INK, VERMILION, faded
from rnnviz.core.arrays import Array

MOST_TICKS = 48


def category_axis(title: str, names: Sequence[str], flipped: bool = False) -> Json:
    """An axis with names at positions 0, 1, …. plotly's own category axis would merge repeated names."""
    shown = range(0, len(names), -(-len(names) // MOST_TICKS))
    start, end = sorted([-0.5, len(names) - 0.5], reverse=flipped)
    ticks: Json = {"tickvals": list(shown), "ticktext": [escape(names[index], quote=False) for index in shown]}
    return axis(title, start, end, showgrid=False, automargin=True, **ticks)


def colour_scale(colour: str, signed: bool, negative: str = "") -> list[list[object]]:
    """A plotly colour scale that is clear at 0, so that it suits either theme."""
    negative = negative or (VERMILION if colour == BLUE else BLUE)
    below: list[list[object]] = [[0, negative], [0.5, faded(negative, 0)], [0.5, faded(colour, 0)]]
    return [*(below if signed else [[0, faded(colour, 0)]]), [1, colour]]


def heatmap(
    name: str,
    title: str,
    summary: str,
    values: Array,  # [row, column]; NaN is left blank
    across: Json,
    down: Json,
    scale: str,  # what the colour means
    colour: str = BLUE,
    limits: tuple[float, float] | None = None,  # by default 0, or minus the largest size, to the largest size
    numbers: str = "",  # a d3 format such as ".2f", to write each value in its cell
    first: tuple[int, int] = (0, 0),  # the positions of the first row and column on the axes
) -> Chart:
    finite = values[np.isfinite(values)]
    reach = float(np.abs(finite).max(initial=0)) or 1.0
    low, high = limits or (-reach * bool((finite < 0).any()), reach)
    rows, columns = values.shape
    trace = {
        "type": "heatmap", "name": scale, "x": first[1] + np.arange(columns), "y": first[0] + np.arange(rows),
        "z": values, "zmin": low, "zmax": high, "colorscale": colour_scale(colour, signed=low == -high),
        "colorbar": {"title": {"text": scale, "side": "right"}, "thickness": 12, "outlinewidth": 0, "xpad": 4},
        "hoverongaps": False, "hovertemplate": "%{x}, %{y}: %{z:.4g}<extra></extra>",
        **({"texttemplate": f"%{{z:{numbers}}}", "textfont": {"color": INK}} if numbers else {}),
    }  # fmt: skip
    return Chart(name, title, summary, [trace], frame(across, down))
