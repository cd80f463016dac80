"""The names, frame and note of a chart that compares the gradients of untrained networks."""

from collections.abc import Iterable

from rnnviz.charts.board import Json
from rnnviz.charts.limits import gradient_frame
from rnnviz.charts.marks import extent, rung
from rnnviz.core.arrays import Array
from rnnviz.core.notation import exact
from rnnviz.models.untrained import CELLS


def line_name(key: str, forget_bias: float | None) -> str:
    return f"LSTM, bias {exact(forget_bias or 0)}" if key == "biased" else CELLS[key]


def fitted_frame(x: Json, title: str, curves: Iterable[Array], side: str) -> Json:
    least, greatest = extent(curves)
    low = -rung(-1.12 * least, (11, 22, 40, 75, 150, 260, 480))
    return gradient_frame(x, title, low, max(greatest + 1, -low / 16), ("float32", "float64"), side)


def seeds_note(runs: Iterable[Array]) -> str:
    count = min(len(curves) for curves in runs)
    medians = f" Lines and numbers are medians of {count} seeds, bands their range." if count > 1 else ""
    return f"The networks are untrained.{medians}"
