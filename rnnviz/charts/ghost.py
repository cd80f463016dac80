"""Pin and compare: the curves of one board, laid faintly under those of another."""

import math
from collections.abc import Mapping
from dataclasses import replace
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, Json
from rnnviz.charts.limits import with_limits
from rnnviz.charts.marks import joined, log_ticks
from rnnviz.charts.veil import CURVE
from rnnviz.core.settings import BaseSettings, spelled

Differences = Mapping[str, str]  # setting: its pinned value, spelled


def pinned_differences(current: BaseSettings, pinned: BaseSettings) -> Differences:
    return {name: spelled(value) for name, value in pinned if value != getattr(current, name)}


def _listed(differences: Differences, ignoring: tuple[str, ...] = ()) -> str:
    return escape(", ".join(f"{name} = {value}" for name, value in differences.items() if name not in ignoring))


def _curves(chart: Chart) -> dict[str, Json]:
    """The curves that can be pinned, by name. Those of one legend group count as one."""
    groups: dict[str, list[Json]] = {}
    for trace in chart.data:
        if trace.get("meta") == CURVE or "unaffected_by" in (trace.get("meta") or ()):
            groups.setdefault(trace.get("legendgroup") or trace["name"], []).append(trace)
    curves = {name: group[0] | joined([(each["x"], each["y"]) for each in group]) for name, group in groups.items()}
    return {name: curve for name, curve in curves.items() if np.isfinite(curve["y"]).any()}


def _coincide(one: Json, other: Json) -> bool:
    return np.array_equal(one["y"], other["y"], equal_nan=True) and np.array_equal(one["x"], other["x"], equal_nan=True)


def _ghost(curve: Json, name: str, differences: Differences) -> Json:
    """A faint copy of a curve, named by the pinned settings that it depends on, and by `name` if there is one."""
    ignoring = curve["meta"]["unaffected_by"] if curve["meta"] != CURVE else ()
    label = "pinned: " + (_listed(differences, ignoring) or _listed(differences) or "now change a setting")
    if name and differences:
        label += f" ({name.replace(' and range', '')})"  # a ghost has no band
    style = {"opacity": 0.33, "line": {**curve["line"], "width": 1.8 * curve["line"]["width"]}}
    meta = {"ghost": True, "given": bool(differences)}  # until a setting differs, it is a copy of the result
    return {**curve, "name": label, "legendgroup": label, "showlegend": True, "meta": meta, **style}


def _widened(axis: Json, pinned: Json) -> Json:
    """The axis, reaching as far as the pinned one does too."""
    is_log, ends = axis.get("type") == "log", pinned["range"]
    if is_log != (pinned.get("type") == "log"):
        ends = [math.log10(end) for end in ends if end > 0] if is_log else [10**end for end in ends]
    low, *_, high = sorted([*axis["range"], *ends])
    if sorted(axis["range"]) == [low, high]:
        return axis
    return {**axis, "range": [low, high], **(log_ticks(high - low) if is_log else {"dtick": None})}


def _comparable(chart: Chart, pinned: Chart) -> bool:
    return bool(chart.layout["yaxis"].get("title") == pinned.layout["yaxis"].get("title"))


def _with_ghosts(chart: Chart, pinned: Chart, differences: Differences) -> Chart:
    """A ghost for each curve that has moved. Until a setting differs, one ghost shows that the pin is in."""
    earlier, present = _curves(pinned), list(_curves(chart).values())
    moved = [name for name, curve in earlier.items() if not any(_coincide(curve, now) for now in present)]
    names = moved if differences else list(earlier)[-1:]
    if not names or not _comparable(chart, pinned):
        return chart
    alone = len(earlier) == 1 and sum(trace.get("showlegend", True) for trace in pinned.data if "line" in trace) <= 1
    ghosts = [_ghost(earlier[name], "" if alone else name, differences) for name in names]
    layout = chart.layout | {name: _widened(chart.layout[name], pinned.layout[name]) for name in ("xaxis", "yaxis")}
    if "meta" in layout and layout["yaxis"] is not chart.layout["yaxis"]:
        layout = with_limits(layout, [*ghosts, *present])
    veiled_axes = chart.veiled_axes and {
        name: _widened(layout[name], axis) if "range" in axis else axis for name, axis in chart.veiled_axes.items()
    }
    return replace(chart, data=[*ghosts, *chart.data], layout=layout, veiled_axes=veiled_axes)


def with_ghost(board: Board, pinned: Board, differences: Differences) -> Board:
    """The board with the pinned one's curves under its own. If there are none to show, its note says why."""
    earlier = {panel.name: panel for panel in pinned.panels if isinstance(panel, Chart)}
    pairs = {
        now.name: (now, earlier[now.name]) for now in board.panels if isinstance(now, Chart) and now.name in earlier
    }
    compared = {name: _with_ghosts(*pair, differences) for name, pair in pairs.items()}
    if differences and all(compared[name] is now for name, (now, _) in pairs.items()):
        drawn = [(now, then) for now, then in pairs.values() if _curves(then)]
        if not drawn:
            reason = "there is no curve to keep"
        elif all(_comparable(*pair) for pair in drawn):
            reason = "no curve differs from those shown"
        else:
            reason = "the curves measure something else, so they are not drawn"
        return replace(board, note=f"{board.note} With the pinned {_listed(differences)}, {reason}.".strip())
    return replace(board, panels=[compared.get(panel.name, panel) for panel in board.panels])
