"""The names, frame and note of a chart that compares the gradients of untrained networks."""

from collections.abc import Iterable, Mapping, Sequence

from rnnviz.charts.board import Json
from rnnviz.charts.limits import gradient_frame
from rnnviz.charts.marks import extent, label, rung
from rnnviz.core.arrays import Array
from rnnviz.core.notation import exact


def line_name(key: str, forget_bias: float | None) -> str:
    from rnnviz.models.untrained import CELLS  # here, because it loads Numba, which scalar does without

    return f"LSTM, bias {exact(forget_bias or 0)}" if key == "biased" else CELLS[key]


def fitted_range(curves: Iterable[Array]) -> tuple[float, float]:
    """The powers of ten that hold the curves. The lower moves in a few jumps, so that a curve is seen to move."""
    least, greatest = extent(curves)
    low = -rung(-1.12 * least, (11, 22, 40, 75, 150, 260, 480))
    return low, max(greatest + 1, -low / 16)


def fitted_frame(x: Json, title: str, curves: Iterable[Array], side: str, traces: Sequence[Json] = ()) -> Json:
    return gradient_frame(x, title, *fitted_range(curves), side=side, traces=traces)


def with_end_labels(layout: Json, ends: Mapping[str, float]) -> Json:
    """The layout with two-line labels in its right margin, each near the height that `ends` gives it."""
    x, (low, high) = layout["xaxis"]["range"][1], layout["yaxis"]["range"]
    apart, order = 0.2 * (high - low), sorted(ends, key=ends.__getitem__)
    levels: list[float] = []
    for at, name in enumerate(order):
        floor, ceiling = levels[-1] + apart if levels else low + apart / 2, high - apart * (len(order) - at - 0.5)
        levels.append(min(max(ends[name], floor), ceiling))
    place = {"x": x, "xanchor": "left", "yanchor": "middle", "xshift": 4, "align": "left", "font": {"size": 15}}
    labels = [label(name, y=level, **place) for name, level in zip(order, levels, strict=True)]
    return layout | {"annotations": [*layout["annotations"], *labels], "margin": layout["margin"] | {"r": 112}}


def seeds_note(runs: Iterable[Array]) -> str:
    count = min(len(curves) for curves in runs)
    medians = f" Lines and numbers are medians of {count} seeds, bands their range." if count > 1 else ""
    return f"The networks are untrained.{medians}"
