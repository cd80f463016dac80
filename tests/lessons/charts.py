"""What a reader can see of a chart, worked out from the data that the browser gets."""

import numpy as np


def floats(values):
    """A null is NaN."""
    return np.array(values, dtype=float)


def placed(trace, layout, letter):
    """Where the trace's points lie along one axis, which runs from 0 to 1."""
    axis, values = layout[f"{letter}axis"], floats(trace[letter])
    start, end = axis["range"]
    with np.errstate(divide="ignore", invalid="ignore"):
        return ((np.log10(values) if axis.get("type") == "log" else values) - start) / (end - start)


def is_visible(trace, layout):
    """Whether any of the trace lies inside the axes. A line needs two points in a row, unless it has markers."""
    if trace["type"] == "heatmap":
        return bool(np.isfinite(floats(trace["z"])).any())
    x, y = (placed(trace, layout, letter) for letter in "xy")
    if trace["type"] == "bar":
        return bool((np.isfinite(x) & np.isfinite(y)).any())
    ends = np.array([x, y])
    if trace["mode"] == "lines":
        low, high = np.minimum(ends[:, :-1], ends[:, 1:]), np.maximum(ends[:, :-1], ends[:, 1:])
    else:
        low = high = ends
    return bool(((high >= -1e-9) & (low <= 1 + 1e-9)).all(axis=0).any())


def is_ghost(trace):
    return "ghost" in (trace.get("meta") or ())


def is_empty(chart):
    return not any(is_visible(trace, chart["layout"]) for trace in chart["data"] if not is_ghost(trace))


def bare_legend_entries(chart):
    """The names in the legend that have nothing on the chart. An entry stands for its whole legend group."""
    shown = [trace for trace in chart["data"] if is_visible(trace, chart["layout"])]
    groups = {trace.get("legendgroup") for trace in shown} - {None}
    return [
        trace["name"]
        for trace in chart["data"]
        if trace["type"] != "heatmap" and trace.get("showlegend", True) and chart["layout"].get("showlegend", True)
        if trace not in shown and trace.get("legendgroup", trace["name"]) not in groups
    ]
