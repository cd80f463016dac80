"""The final accuracy for each window and lag, as a shaded table that turns on its side for a phone."""

from collections.abc import Sequence

import numpy as np

from rnnviz.charts.board import Picture
from rnnviz.charts.drawing import PEN, Point, patch, svg, text, wire
from rnnviz.charts.veil import veiled
from rnnviz.core.arrays import Array
from rnnviz.core.notation import fixed
from rnnviz.training.echo import CHANCE


def table(windows: Sequence[int], lags: Sequence[int], accuracy: Array, colour: str, narrow: bool) -> str:
    """accuracy[lag, window]. Windows run across a wide table, and down a narrow one."""
    width, height, left, top, size = (360, 264, 68, 36, 13) if narrow else (1200, 320, 90, 50, 20)
    across, down = (lags, windows) if narrow else (windows, lags)
    wide, high = (width - left) / len(across), (height - top) / len(down)

    def place(window: float, lag: float) -> Point:
        """The centre of a cell, from its two indices."""
        column, row = (lag, window) if narrow else (window, lag)
        return left + (column + 0.5) * wide, top + (row + 0.5) * high

    shapes = [
        text((left + width) / 2, top / 5, "lag" if narrow else "window", size, bold=True),
        text(0, (top + height) / 2, "window" if narrow else "lag", size, "start", bold=True),
        *(text(left + (at + 0.5) * wide, 0.72 * top, str(value), size) for at, value in enumerate(across)),
        *(text(left - 4, top + (at + 0.5) * high, str(value), size, "end") for at, value in enumerate(down)),
    ]
    cells = []
    for (lag, window), value in np.ndenumerate(accuracy):
        if not np.isnan(value):
            shade = 0.04 + 0.66 * max(0, float(value) - CHANCE) / (1 - CHANCE)
            x, y = place(window, lag)
            cells += [patch(x, y, wide - 2, high - 2, colour, shade), text(x, y, fixed(float(value)), size)]
    edges = np.less_equal.outer(windows, lags).sum(axis=0) - 0.5  # for each lag, where the longer windows begin
    stairs = [place(edge, lag + side) for lag, edge in enumerate(edges.tolist()) for side in (-0.5, 0.5)]
    return svg(width, height, *shapes, veiled(*cells), wire(stairs, PEN, size / 6))


def map_picture(windows: Sequence[int], lags: Sequence[int], accuracy: Array, colour: str, summary: str) -> Picture:
    records: list[tuple[str | float, ...]] = [("window", "lag", "accuracy")]
    records += [
        (windows[window], lags[lag], float(value)) for (lag, window), value in np.ndenumerate(accuracy) if value >= 0
    ]
    wide, narrow = (table(windows, lags, accuracy, colour, narrow) for narrow in (False, True))
    return Picture("map", "Accuracy after training, for each window and lag", summary, wide, records, narrow=narrow)
