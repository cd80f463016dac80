"""The pieces that every chart is made of: axes, lines, bands and labelled rules."""

import math
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rnnviz.charts.board import Json
from rnnviz.charts.theme import GREY, GRID, INK, faded
from rnnviz.charts.veil import CURVE, given
from rnnviz.core.arrays import Array, quantiles


def unaffected_by(*settings: str) -> Json:
    """The `meta` of a CURVE that does not depend on these settings. Its ghost's name leaves them out."""
    return {"unaffected_by": settings}


def axis(title: str, low: float, high: float, **more: Any) -> Json:
    frame = {"gridcolor": GRID, "linecolor": GREY, "showline": True, "zeroline": False, "tickangle": 0}
    return {"title": {"text": title, "standoff": 6}, "range": [low, high], **frame, **more}


def count_axis(title: str, low: int, high: int) -> Json:
    """An axis of whole numbers, with room for a marker at either end."""
    room = max(high - low, 1) * 0.025
    return axis(title, low - room, high + room, showgrid=False, **({"dtick": 1} if high - low < 6 else {}))


def power_axis(title: str, low: float, high: float) -> Json:
    """An axis that takes log10 of the values and shows powers of ten. A log axis would lose all past 1e±308."""
    ticks = {"tickprefix": "10<sup>", "ticksuffix": "</sup>", "tickformat": "~f", "hoverformat": ".3f"}
    return axis(title, low, high, **ticks)


def log_axis(title: str, low: float, high: float) -> Json:
    low, high = math.log10(low), math.log10(high)
    return axis(title, low, high, type="log", hoverformat=".4g", minorloglabels="complete", **log_ticks(high - low))


def log_ticks(decades: float) -> Json:
    """Plain numbers over a short range, and powers of ten over a long one."""
    if decades < 2.5:
        return {"dtick": None if decades < 0.7 else "D2", "tickformat": ",~g"}  # D2: at 1, 2 and 5
    return {"dtick": 1 if decades < 8 else None, "tickformat": "", "exponentformat": "power"}


def extent(arrays: Iterable[Array | Sequence[float]]) -> tuple[float, float]:
    """The least and greatest finite value."""
    values = np.concatenate([np.ravel(array) for array in arrays])
    finite = values[np.isfinite(values)]
    return float(finite.min()), float(finite.max())


def rung(value: float, ladder: Sequence[float]) -> float:
    """The first rung at or above `value`. An axis that moves in a few jumps lets the curve be seen to move."""
    return next((step for step in ladder if step >= value), value * 1.05)


class Rule(NamedTuple):
    """A labelled line right across a chart."""

    at: float
    label: str
    along: float = 0.99  # where the label sits, from 0 to 1
    below: bool = False
    upright: bool = False
    is_result: bool = False  # hidden during a prediction, whereas a baseline or a threshold stays in view


def frame(x: Json, y: Json, rules: Iterable[Rule] = (), notes: Iterable[Json] = (), **more: Any) -> Json:
    shapes, annotations = [], list(notes)
    for rule in rules:
        across, at, scale = ("y", "x", x) if rule.upright else ("x", "y", y)
        ends = {f"{across}ref": "paper", f"{across}0": 0, f"{across}1": 1, f"{at}0": rule.at, f"{at}1": rule.at}
        shape = {"type": "line", "layer": "below", "line": {"color": GREY, "width": 1.5, "dash": "dash"}, **ends}
        place = {across: rule.along, f"{across}ref": "paper", at: math.log10(rule.at) if "type" in scale else rule.at}
        side = "left" if rule.upright or rule.along < 0.5 else "right"
        words = label(rule.label, xanchor=side, align=side, yanchor="top" if rule.below else "bottom", **place)
        shapes.append(shape if rule.is_result else given(shape))
        annotations.append(words if rule.is_result else given(words))
    margin = {"l": 74, "r": 12, "t": 8, "b": 50}
    return {"xaxis": x, "yaxis": y, "shapes": shapes, "annotations": annotations, "margin": margin, **more}


def label(text: str, **place: Any) -> Json:
    return {"text": text, "showarrow": False, "font": {"size": 14}, "borderpad": 1, **place}


def _keyed(y: ArrayLike) -> Json:
    """Keeps a trace that draws nothing out of the legend."""
    return {} if np.isfinite(np.asarray(y, dtype=float)).any() else {"showlegend": False}


def line(name: str, x: Array, y: Array, colour: str, width: float = 3.5, dash: str = "solid", **more: Any) -> Json:
    trace = {
        "type": "scatter",
        "mode": "lines+markers" if len(x) <= 25 and dash == "solid" else "lines",
        "name": name,
        "x": x,
        "y": y,
        "line": {"color": colour, "width": width, "dash": dash},
        "marker": {"size": 2.4 * width},
        "meta": CURVE,
        **more,
        **_keyed(y),
    }
    drawn = np.isfinite(np.asarray(y, dtype=float))
    if trace["mode"] == "lines" and drawn.any() and not (drawn[1:] & drawn[:-1]).any():
        trace["mode"] = "lines+markers"  # a line through lone points is invisible
    return trace


def joined(pieces: Sequence[tuple[Array, Array]]) -> dict[str, Array]:
    """The x and y of several curves as those of one trace. NaN lifts the pen between them."""
    if len(pieces) == 1:
        return dict(zip("xy", pieces[0], strict=True))
    x, y = (np.concatenate([np.append(each, np.nan) for each in rows])[:-1] for rows in zip(*pieces, strict=True))
    return {"x": x, "y": y}


def points(name: str, x: ArrayLike, y: ArrayLike, *, symbol: str = "diamond-open", **more: Any) -> Json:
    """A trace of markers. A diamond is always a figure that the course printed."""
    marker = {"symbol": symbol, "size": 13, "color": INK, "line": {"width": 2.5, "color": INK}}
    return {"type": "scatter", "mode": "markers", "name": name, "x": x, "y": y, "marker": marker, **more, **_keyed(y)}


def bars(name: str, x: ArrayLike, y: ArrayLike, colour: str | Sequence[str], **more: Any) -> Json:
    """A trace of bars. It is in the legend only if given `showlegend=True`."""
    trace = {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": colour}, "showlegend": False}
    return {**trace, **more, **_keyed(x if more.get("orientation") == "h" else y)}


def picks(setting: str, value: object) -> str:
    """The attribute that makes an element of a Text or a Picture set a setting when it is clicked."""
    return f'data-pick="{escape(f"{setting}={value}")}"'


def spread(name: str, x: Array, runs: Array, colour: str, **style: Any) -> list[Json]:
    """The median of runs[run, x], on a band from the lowest run to the highest."""
    if len(runs) == 1:
        return [line(name, x, runs[0], colour, **style)]
    low, middle, high = quantiles(runs)
    edge = {"type": "scatter", "mode": "lines", "x": x, "line": {"width": 0}, "showlegend": False, "legendgroup": name}
    return [
        {**edge, "name": f"{name}, lowest", "y": low},
        {**edge, "name": f"{name}, highest", "y": high, "fill": "tonexty", "fillcolor": faded(colour, 0.22)},
        line(name, x, middle, colour, **style),
    ]
