"""Cut long curves and large heatmaps down to what a chart can show, keeping their extremes.

Every point that is kept is one that was computed. Nothing is averaged.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rnnviz.charts.board import Board, Chart, Json
from rnnviz.charts.film import Film
from rnnviz.core.arrays import Array

MOST_POINTS, MOST_CELLS = 2_000, 30_000  # of one curve, and of one heatmap
MOST_NUMBERS = 60_000  # of a board, with all the stills of its film; JSON takes about 20 bytes for each
FEWEST_POINTS, FEWEST_CELLS = 50, 3_200  # what is left to each, however many share a board
KEPT_OF_A_STRETCH = 5
NOTE = "Long curves and large maps are thinned to fit, keeping their peaks."


def kept_points(x: Array, y: Array, most: int, log_x: bool = False) -> Array:
    """The indices of at most `most` points: of each stretch its first, last, lowest and highest, and its first gap.

    Stretches are equally wide on the axis. On a path that turns back they are equally long, and keep x's extremes too.
    """
    is_path = not (np.diff(x) >= 0).all()
    stretches = most // (KEPT_OF_A_STRETCH + 2 * is_path)
    place = np.arange(len(x)) if is_path else np.log(x) if log_x and x[0] > 0 else x
    starts = np.unique(np.searchsorted(place, np.linspace(place[0], place[-1], stretches, endpoint=False)))
    stretch = np.searchsorted(starts, np.arange(len(x)), side="right") - 1
    drawn = np.isfinite(x) & np.isfinite(y)

    def first(among: Array) -> Array:
        return np.asarray(among[np.unique(stretch[among], return_index=True)[1]])

    kept = [first(np.flatnonzero(drawn)), first(np.flatnonzero(drawn)[::-1]), first(np.flatnonzero(~drawn))]
    for values in (y, x) if is_path else (y,):
        for extreme in (np.fmin, np.fmax):
            shown = np.where(drawn, values, np.nan)
            kept.append(first(np.flatnonzero(shown == extreme.reduceat(shown, starts)[stretch])))
    return np.unique(np.concatenate(kept))


def _picked(fields: Json, kept: Array, count: int) -> Json:
    """Whatever has a value for each point, such as x, the hover text or the markers' colours."""

    def pick(value: Any) -> Any:
        if isinstance(value, dict):
            return _picked(value, kept, count)
        each_point = isinstance(value, list | tuple | range | np.ndarray) and len(value) == count
        return np.asarray(value)[kept] if each_point else value

    return {name: pick(value) for name, value in fields.items()}


def _thinned_curve(trace: Json, most: int, log_x: bool) -> Json:
    x, y = (np.asarray(trace[name]) for name in "xy")
    place = np.arange(len(x)) if x.dtype.kind == "U" else x.astype(float)
    return _picked(trace, kept_points(place, y.astype(float), most, log_x), len(x))


def _thinned_heatmap(trace: Json, most: int) -> Json:
    """The heatmap in blocks. Each shows its cell that is furthest from the median, at the place of its middle cell."""
    z = np.asarray(trace["z"], float)
    rows, columns = z.shape
    down = math.ceil(rows / max(math.isqrt(most), most // columns))
    across = math.ceil(columns / (most // math.ceil(rows / down)))
    whole = np.pad(z, [(0, -rows % down), (0, -columns % across)], constant_values=np.nan)
    tiles = whole.reshape(len(whole) // down, down, -1, across).swapaxes(1, 2)
    blocks = tiles.reshape(*tiles.shape[:2], -1)
    finite = z[np.isfinite(z)]
    distance = np.where(np.isfinite(blocks), np.abs(blocks - (np.median(finite) if finite.size else 0)), -1)
    furthest = distance.argmax(axis=2)[..., None]
    thinned = {"z": np.take_along_axis(blocks, furthest, axis=2)[..., 0]}
    for name, count, size in (("x", columns, across), ("y", rows, down)):
        starts = np.arange(0, count, size)
        thinned[name] = np.asarray(trace[name])[(starts + np.minimum(starts + size, count) - 1) // 2]
    return {name: value for name, value in trace.items() if name not in ("text", "customdata")} | thinned


def _size(trace: Json) -> int:
    """How many points or cells a trace has."""
    return len(trace["x"]) * (len(trace["y"]) if "z" in trace else 1)


def _allowed(trace: Json, share: float) -> int:
    fewest, most = (FEWEST_CELLS, MOST_CELLS) if "z" in trace else (FEWEST_POINTS, MOST_POINTS)
    return min(_size(trace), max(fewest, int(share * most)))


def _thinned_chart(chart: Chart, share: float) -> Chart:
    def thinned_trace(trace: Json) -> Json:
        most = _allowed(trace, share)
        if most == _size(trace):
            return trace
        if "z" in trace:
            return _thinned_heatmap(trace, most)
        return _thinned_curve(trace, most, chart.layout.get("xaxis", {}).get("type") == "log")

    data = [thinned_trace(trace) for trace in chart.data]
    left, computed = sum(map(_size, data)), sum(map(_size, chart.data))
    if left == computed:
        return chart
    return replace(chart, data=data, thinned=f"thinned to {left:,} of {computed:,} points, keeping the extremes")


def _charts(panels: Sequence[Any]) -> Iterator[Chart]:
    for panel in panels:
        if isinstance(panel, Film):
            yield from _charts([each for still in panel.stills for each in still.panels])
        elif isinstance(panel, Chart):
            yield panel


def _thinned_panel(panel: Any, share: float) -> Any:
    if isinstance(panel, Film):
        stills = [replace(still, panels=[_thinned_panel(p, share) for p in still.panels]) for still in panel.stills]
        return replace(panel, stills=stills)
    return _thinned_chart(panel, share) if isinstance(panel, Chart) else panel


def thinned(board: Board) -> Board:
    """The board whole, if it is small. Otherwise with a chart's worth of points in each trace, or fewer."""
    traces = [trace for chart in _charts(board.panels) for trace in chart.data]
    if sum(_size(trace) * (1 if "z" in trace else 2) for trace in traces) <= MOST_NUMBERS:
        return board

    def numbers(share: float) -> int:
        return sum(_allowed(trace, share) * (1 if "z" in trace else 2) for trace in traces)

    share = 1.0
    while numbers(share) > MOST_NUMBERS and share * MOST_POINTS > FEWEST_POINTS:
        share *= 0.8
    if all(_allowed(trace, share) == _size(trace) for trace in traces):
        return board
    panels = [_thinned_panel(panel, share) for panel in board.panels]
    return replace(board, panels=panels, note=f"{board.note} {NOTE}".strip())
