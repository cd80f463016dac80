"""Training curves: smoothed into blocks, with their spread over seeds and a baseline."""

import math
from collections.abc import Sequence

import numpy as np

from rnnviz.arrays import Array, median
from rnnviz.figures.board import Chart, Json
from rnnviz.figures.marks import Rule, axis, count_axis, extent, frame, spread
from rnnviz.notation import counted

CHAOS = "Training is chaotic: digits vary with seed and processor."


def in_blocks(curves: Array, blocks: int, robust: bool = False) -> tuple[Array, Array]:
    """The last update of each block, and its mean or, if robust, its median in each run. NaN is left out."""
    runs, updates = curves.shape
    size = math.ceil(updates / blocks)
    whole = np.pad(curves, [(0, 0), (0, -updates % size)], constant_values=np.nan).reshape(runs, -1, size)
    ends = np.minimum(size * np.arange(1, whole.shape[1] + 1), updates)
    if robust:
        return ends, median(np.moveaxis(whole, 2, 0))
    with np.errstate(invalid="ignore"):
        return ends, np.nansum(whole, axis=2) / (~np.isnan(whole)).sum(axis=2)


def over_seeds(count: int) -> str:
    return "one seed" if count == 1 else f"median and range of {count} seeds"


def median_and_range(values: Array) -> str:
    middle, low, high = (f"{value:.2f}" for value in (np.median(values), values.min(), values.max()))
    if len(values) == 1:
        return f"<b>{middle}</b>"
    return f"<b>{middle}</b> " + (
        f"on all {len(values)} seeds" if low == high else f"({low} to {high} over {len(values)} seeds)"
    )


def training_chart(name: str, curves: Array, colour: str, baseline: Rule, marks: Sequence[Json] = ()) -> Chart:
    """`name` is "accuracy" or "loss", the cross-entropy."""
    runs, updates = curves.shape
    x, smooth = in_blocks(curves, 60)
    latest = median(smooth)[np.isfinite(median(smooth))][-1]
    if name == "accuracy":
        y = axis("share of answers right", 0, 1.04)
    else:
        y = axis("cross-entropy per target", 0, 1.05 * max(1.25 * baseline.at, extent([smooth])[1]))
    return Chart(
        name,
        name.capitalize(),
        f"Over {counted(updates, 'update')}, {name} comes to {latest:.2f}, against {baseline.at:.2f} without learning.",
        [*spread(over_seeds(runs), x, smooth, colour), *marks],
        frame(count_axis("update", 0, updates), y, [baseline]),
    )
