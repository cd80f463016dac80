"""Where floating point gives out, as rules across a chart of log10 gradients."""

import math
from collections.abc import Sequence

import numpy as np

from rnnviz.charts.board import Json
from rnnviz.charts.marks import Rule, frame, power_axis
from rnnviz.charts.veil import GIVEN

FLOATS = {name: np.finfo(name) for name in ("float16", "float32", "float64")}
UNDERFLOW = {name: math.log10(info.smallest_subnormal) for name, info in FLOATS.items()}
OVERFLOW = {name: math.log10(info.max) for name, info in FLOATS.items()}
ROUNDS_AWAY = math.log10(FLOATS["float32"].eps)  # the gap between 1 and the next float32
LIMIT = "limit"  # how the names of the shapes and annotations made here end
LABEL_HEIGHT = 0.085  # as a share of a low chart's height
LETTER_WIDTHS = (0.008, 0.016, 0.03)  # as shares of a chart's width: full, half, and on a phone


def lost_in(log10_gradient: float) -> str:
    """The widest format that cannot hold this gradient, as a sentence. Empty if all can."""
    for name in reversed(FLOATS):
        if log10_gradient < UNDERFLOW[name] - math.log10(2):
            return f" In {name} it would be 0."
        if log10_gradient > OVERFLOW[name]:
            return f" In {name} it would be infinite."
    return ""


def crossings(rule: Rule, layout: Json, traces: Sequence[Json]) -> list[int]:
    """How many curves pass through a rule's label, at each of LETTER_WIDTHS."""
    (left, right), (low, high) = layout["xaxis"]["range"], layout["yaxis"]["range"]
    height = LABEL_HEIGHT * (high - low)
    foot, counts = rule.at - height * rule.below, []
    for letter in LETTER_WIDTHS:
        reach = np.linspace(0, letter * len(rule.label), 12)
        x = left + (right - left) * (rule.along + (reach if rule.along < 0.5 else -reach))
        levels = [np.interp(x, trace["x"], trace["y"], np.nan, np.nan) for trace in traces]
        counts.append(sum(bool((each >= foot).any() and (each <= foot + height).any()) for each in levels))
    return counts


def clearest(rules: Sequence[Rule], layout: Json, traces: Sequence[Json]) -> Rule:
    """The first of the rules, with its label at either end, that the fewest curves cross. Wide charts count most."""
    ends = [rule._replace(along=along) for rule in rules for along in (rule.along, 1 - rule.along)]
    return min(ends, key=lambda rule: crossings(rule, layout, traces))


def gradient_frame(
    x: Json,
    title: str,
    low: float,
    high: float,
    floats: tuple[str, ...] = ("float32", "float64"),
    side: str = "left",
    traces: Sequence[Json] = (),
) -> Json:
    """A power-of-ten chart from 10^low to 10^high, with the limits of the formats `floats`.

    `side` is the one where the curves are near 1, which leaves room for labels far below them. Given the chart's
    `traces`, each label goes where they do not cross it.
    """
    return with_limits(frame(x, power_axis(title, low, high), meta={"floats": floats, "side": side}), traces)


def with_limits(layout: Json, traces: Sequence[Json] = ()) -> Json:
    """A `gradient_frame` with the limits that now fall in its range. Of two that are too close, the outer is drawn."""
    (low, high), floats, side = layout["yaxis"]["range"], layout["meta"]["floats"], layout["meta"]["side"]
    along, height = 0.01 if side == "left" else 0.99, LABEL_HEIGHT * (high - low)
    limits = [Rule(OVERFLOW[name], f"{name} overflows", along) for name in floats]
    limits += [Rule(UNDERFLOW[name], f"{name} underflows", along, below=True) for name in floats]
    either_side = [[rule, rule._replace(below=not rule.below)] for rule in sorted(limits, key=lambda e: -abs(e.at))]
    either_side += [
        [Rule(ROUNDS_AWAY, "too small to use", 1 - along, below=True), Rule(ROUNDS_AWAY, "↑ usable", along)]
    ]
    shown: list[Rule] = []

    def has_room(rule: Rule) -> bool:
        middle = rule.at + height * (0.5 - rule.below)
        inside = low + height / 2 < middle < high - height / 2 and low < rule.at < high
        return inside and all(abs(middle - other.at) > 1.5 * height for other in shown)

    for sides in either_side:
        if places := [*filter(has_room, sides)]:
            rule = clearest(places, layout, traces)
            if rule.at != ROUNDS_AWAY or not any(crossings(rule, layout, traces)):  # it can lie among the curves
                shown.append(rule)
    drawn = frame(layout["xaxis"], layout["yaxis"], shown)
    # A format's limit is drawn only if the curves come near it, which would give a prediction's answer away.
    names = [f"{GIVEN} {LIMIT}" if rule.at == ROUNDS_AWAY else LIMIT for rule in shown]
    return layout | {
        kind: [mark | {"name": name} for mark, name in zip(drawn[kind], names, strict=True)]
        + [mark for mark in layout[kind] if not mark.get("name", "").endswith(LIMIT)]
        for kind in ("shapes", "annotations")
    }
