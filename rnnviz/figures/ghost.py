"""Pin and compare: the curves of one board, laid faintly under those of another."""

from dataclasses import replace
from html import escape

import numpy as np

from rnnviz.experiments.settings import BaseSettings, spelled
from rnnviz.figures.board import Board, Chart, Json
from rnnviz.figures.marks import CURVE, log_ticks


def pin_label(current: BaseSettings, pinned: BaseSettings) -> str:
    differences = [f"{name} = {spelled(value)}" for name, value in pinned if value != getattr(current, name)]
    return "pinned: " + (escape(", ".join(differences)) or "now change a setting")


def _curves(chart: Chart) -> list[Json]:
    return [trace for trace in chart.data if trace.get("meta") == CURVE]


def _haunt(chart: Chart, pinned: Chart, label: str) -> Chart:
    if not _curves(pinned) or chart.layout["yaxis"].get("title") != pinned.layout["yaxis"].get("title"):
        return chart  # nothing to keep, or not on the same scale
    moved = [
        trace
        for trace in _curves(pinned)
        if not any(np.array_equal(trace["y"], now["y"], equal_nan=True) for now in _curves(chart))
    ]
    ghosts = [
        {
            **trace,
            "name": label if index == 0 else f"{label} ({trace['name']})",
            "showlegend": index == 0,
            "legendgroup": label,
            "meta": "ghost",
            "opacity": 0.33,
            "line": {**trace["line"], "width": 1.8 * trace["line"]["width"]},
        }
        for index, trace in enumerate(moved or _curves(pinned)[-1:])
    ]
    layout = dict(chart.layout)
    for name in ("xaxis", "yaxis"):
        low, *_, high = sorted([*layout[name]["range"], *pinned.layout[name]["range"]])
        if layout[name]["range"] != [low, high]:
            ticks = log_ticks(high - low) if layout[name].get("type") == "log" else {"dtick": None}
            layout[name] = {**layout[name], "range": [low, high], **ticks}
    return replace(chart, data=[*ghosts, *chart.data], layout=layout)


def with_ghost(board: Board, pinned: Board, label: str) -> Board:
    earlier = {panel.name: panel for panel in pinned.panels if isinstance(panel, Chart)}
    panels = [_haunt(panel, earlier[panel.name], label) if panel.name in earlier else panel for panel in board.panels]
    return replace(board, panels=panels)
