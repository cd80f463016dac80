"""Where floating point gives out, as rules across a chart of log10 gradients."""

import math

import numpy as np

from rnnviz.charts.board import Json
from rnnviz.charts.marks import Rule, frame, label, power_axis
from rnnviz.core.arrays import Array
from rnnviz.core.notation import superscript

FLOATS = {name: np.finfo(name) for name in ("float16", "float32", "float64")}
UNDERFLOW = {name: math.log10(info.smallest_subnormal) for name, info in FLOATS.items()}
OVERFLOW = {name: math.log10(info.max) for name, info in FLOATS.items()}
ROUNDS_AWAY = math.log10(FLOATS["float32"].eps)  # the gap between 1 and the next float32
LIMIT = "limit"  # the name of the shapes and annotations made here


def lost_in(log10_gradient: float) -> str:
    """The widest format that cannot hold this gradient, as a sentence. Empty if all can."""
    for name in reversed(FLOATS):
        if log10_gradient < UNDERFLOW[name] - math.log10(2):
            return f" In {name} it would be 0."
        if log10_gradient > OVERFLOW[name]:
            return f" In {name} it would be infinite."
    return ""


def clear_of(curve: Array, rule: Rule, height: float) -> Rule:
    """The rule with its label on the right, if the curve passes the label's height in the left half of the chart."""
    along = np.linspace(0, 1, 201)
    levels = np.interp(along, np.linspace(0, 1, len(curve)), curve)
    foot = rule.at - height * rule.below
    crossing = along[(foot <= levels) & (levels <= foot + height)]
    return rule._replace(along=0.99) if len(crossing) and crossing.mean() < 0.5 else rule


def gradient_frame(
    x: Json,
    title: str,
    low: float,
    high: float,
    floats: tuple[str, ...],
    side: str = "left",
    curve: Array | None = None,
) -> Json:
    """A power-of-ten chart from 10^low to 10^high, with the limits of the formats `floats`.

    `side` is the one where the curves are near 1, which leaves room for labels far below them.
    """
    return with_limits(frame(x, power_axis(title, low, high), meta={"floats": floats, "side": side}), curve)


def with_limits(layout: Json, curve: Array | None = None) -> Json:
    """A `gradient_frame` with the limits that now fall in its range, and a note of those that do not.

    Given the chart's one `curve`, a label that it would cross moves to the right.
    """
    (low, high), floats, side = layout["yaxis"]["range"], layout["meta"]["floats"], layout["meta"]["side"]
    along = 0.01 if side == "left" else 0.99
    rules = [Rule(ROUNDS_AWAY, "too small to move a float32 weight near 1", along)]
    if "float16" not in floats:  # whose label would be just below
        rules = [Rule(ROUNDS_AWAY, "too small to move a<br>float32 weight near 1", 1 - along, below=True)]
    for name in floats:
        rules += [Rule(UNDERFLOW[name], f"{name} underflows", along, below=True)]
        rules += [Rule(OVERFLOW[name], f"{name} overflows", along)]
    shown: list[Rule] = []
    beyond = [f"{name} at 10{superscript(round(UNDERFLOW[name]))}" for name in floats if UNDERFLOW[name] <= low]
    taken = [0.025] if beyond else []  # the note has the bottom line
    for rule in sorted(rules, key=lambda rule: -abs(rule.at)):  # the outer of two crowded limits keeps its label
        if low < rule.at < high:
            middle = (rule.at - low) / (high - low) + (-0.03 if rule.below else 0.03)  # of the label, from 0 to 1
            if 0.02 < middle < 0.98 and all(abs(middle - other) > 0.055 for other in taken):
                taken.append(middle)
                shown.append(rule if curve is None else clear_of(curve, rule, 0.06 * (high - low)))
            elif not rule.label.startswith("float16"):  # bare, it would only strike out a neighbour's label
                shown.append(rule._replace(label=""))
    place = {"x": along, "y": 0, "xref": "paper", "yref": "paper", "xanchor": side, "yanchor": "bottom"}
    notes = [label("↓ underflow: " + ", ".join(beyond), **place)] if beyond else []
    drawn = frame(layout["xaxis"], layout["yaxis"], shown, notes)
    return layout | {
        kind: [mark | {"name": LIMIT} for mark in drawn[kind]]
        + [mark for mark in layout[kind] if mark.get("name") != LIMIT]
        for kind in ("shapes", "annotations")
    }
