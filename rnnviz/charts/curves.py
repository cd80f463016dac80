"""Training curves: smoothed into blocks, with their spread over seeds and a baseline."""

import math
from collections.abc import Sequence

import numpy as np

from rnnviz.charts.board import Chart, Json
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, spread
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import counted, fixed, readable

CHAOS = "Training is chaotic: digits vary with seed and processor."


def updates_made(curves: Array) -> int:
    """How far the longest run of curves[run, update] has come, and at least 1."""
    return 1 + int(np.flatnonzero(~np.isnan(curves).all(axis=0)).max(initial=0))


def _average(values: Array, robust: bool) -> Array:
    """The mean or, if robust, the median over the last axis. NaN is left out."""
    if robust:
        return median(np.moveaxis(values, -1, 0))
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1))


def trailing(curves: Array, window: int, robust: bool = False, points: int = 60) -> tuple[Array, Array]:
    """Evenly spaced updates, and each run's mean or, if robust, median over the `window` updates that end at each.

    The last point is at the last update made, so a curve ends on the figure that a sentence gives for its run.
    """
    made, apart = updates_made(curves), math.ceil(curves.shape[1] / points)
    ends = np.append(np.arange(apart, made, apart), made)
    led_in = np.pad(curves[:, :made], [(0, 0), (window, 0)], constant_values=np.nan)
    return ends, _average(led_in[:, ends[:, None] + np.arange(window)], robust)


def in_blocks(curves: Array, blocks: int, robust: bool = False) -> tuple[Array, Array]:
    """The last update of each block, and its mean or, if robust, its median in each run. NaN is left out."""
    runs, updates = curves.shape
    size = math.ceil(updates / blocks)
    whole = np.pad(curves, [(0, 0), (0, -updates % size)], constant_values=np.nan).reshape(runs, -1, size)
    ends = np.minimum(size * np.arange(1, whole.shape[1] + 1), updates)
    return ends, _average(whole, robust)


def over_seeds(count: int) -> str:
    return "one seed" if count == 1 else f"median and range of {count} seeds"


def span(values: Array, digits: int = 3) -> str:
    """From the least value to the greatest, or one number if they print alike."""
    return " to ".join(dict.fromkeys(readable(value, digits) for value in (values.min(), values.max())))


def median_and_range(values: Array, places: int = 2) -> str:
    middle, low, high = (fixed(float(value), places) for value in (np.median(values), values.min(), values.max()))
    if len(values) == 1:
        return f"<b>{middle}</b>"
    return f"<b>{middle}</b> " + (
        f"on all {len(values)} seeds" if low == high else f"({low} to {high} over {len(values)} seeds)"
    )


def training_chart(
    name: str, curves: Array, window: int, colour: str, baseline: Rule, marks: Sequence[Json] = ()
) -> Chart:
    """The moving mean of `window` updates. `name` is "accuracy" or "loss", the cross-entropy."""
    runs, updates = curves.shape
    x, smooth = trailing(curves, window)
    if name == "accuracy":
        y = axis("share of right answers", 0, 1.04)
    else:
        y = axis("cross-entropy per target", 0, 1.05 * max(1.25 * baseline.at, extent([smooth])[1]))
    return Chart(
        name,
        name.capitalize(),
        f"After {counted(int(x[-1]), 'update')}, {name} is {fixed(median(smooth)[-1])}, "
        f"against {fixed(baseline.at)} without learning.",
        [*spread(over_seeds(runs), x, smooth, colour), *marks],
        frame(count_axis("update", 0, updates), y, [baseline]),
    )
