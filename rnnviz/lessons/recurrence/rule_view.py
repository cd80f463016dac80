"""The recurrence for one unit, written out for three steps so that it can be done by hand."""

import numpy as np

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import arrow, box, part, sub, svg, text
from rnnviz.charts.veil import veiled_label
from rnnviz.core.arrays import Array
from rnnviz.core.notation import exact, fixed, readable
from rnnviz.lessons.recurrence.experiment import Layer, Step, run_layer
from rnnviz.lessons.recurrence.pieces import INPUT, STATE, WEIGHT, worked

INPUTS = np.array([[1.0], [0.0], [-1.0]])
SYMBOLS = [sub("W", "hh"), sub("h", "t−1"), sub("W", "xh"), sub("x", "t"), "b"]
NAMES, COLOURS = ["weight", "old state", "weight", "input", "bias"], [WEIGHT, STATE, WEIGHT, INPUT, WEIGHT]


def computed(value: Array) -> str:
    return veiled_label(fixed(value.item()))


def operands(layer: Layer, steps: list[Step]) -> list[list[str]]:
    """Those of the rule, and then those of each step."""
    w_hh, w_xh, b = (readable(each.item()) for each in layer)
    old = [fixed(steps[0].before.item()), *(computed(step.before) for step in steps[1:])]
    return [SYMBOLS, *([w_hh, state, w_xh, exact(step.x.item()), b] for state, step in zip(old, steps, strict=True))]


def sum_of(labels: list[str], left: float, y: float, pitch: float, size: float) -> str:
    """W_hh × h + W_xh × x + b, with each operand in a box of its colour."""
    boxes = [
        box(left + pitch * at, y, 0.72 * pitch, 1.6 * size, label, colour, shade=0.2, size=size)
        for at, (label, colour) in enumerate(zip(labels, COLOURS, strict=True))
    ]
    return "".join(boxes) + "".join(text(left + pitch * (at + 0.5), y, sign, size) for at, sign in enumerate("×+×+"))


def wide_rule(layer: Layer, steps: list[Step]) -> str:
    left, pitch, size, new = 300, 116, 24, 1120
    parts = [text(left + pitch * at, 14, name, 21) for at, name in enumerate(NAMES)]
    parts += [text(new, 14, "new state", 21), text(0, 52, "The rule", size, "start", bold=True)]
    parts.append(box(new, 52, 84, 1.6 * size, sub("h", "t"), STATE, shade=0.2, size=size))
    for t, labels in enumerate(operands(layer, steps)):
        y = 52 + 76 * t
        parts += [text(left - 50, y, "tanh (", size, "end"), sum_of(labels, left, y, pitch, size)]
        parts += [text(left + 4 * pitch + 52, y, ")", size), text(new - 66, y, "=", size)]
    for t, step in enumerate(steps, 1):
        y = 52 + 76 * t
        parts += [
            text(0, y, f"Step t = {t}", size, "start"),
            text(862, y, f"=  tanh({computed(step.total)})", size, "start"),
            box(new, y, 84, 1.6 * size, computed(step.h), STATE, shade=0.2, size=size, outline=4),
        ]
        if t < len(steps):
            old = left + pitch
            parts.append(arrow([(new, y + 20), (new, y + 35), (old, y + 35), (old, y + 56)], STATE, 2.5))
    return svg(1200, 304, part("rule", *parts))


def narrow_rule(layer: Layer, steps: list[Step]) -> str:
    left, pitch, size = 70, 62, 15
    parts = [text(left + pitch * at, 10, name, 14) for at, name in enumerate(NAMES)]
    for t, labels in enumerate(operands(layer, steps)):
        y = 38 + 96 * t
        total = f"= tanh({computed(steps[t - 1].total)}) =" if t else "= new state"
        parts += [
            text(left - 26, y, "tanh (", size, "end") + sum_of(labels, left, y, pitch, size) + text(350, y, ")", size),
            text(4, y + 34, f"Step t = {t}" if t else "The rule", size, "start", bold=True),
            text(286, y + 34, total, size, "end"),
            box(318, y + 34, 48, 24, computed(steps[t - 1].h) if t else sub("h", "t"), STATE, shade=0.2, size=size),
        ]
        if 0 < t < len(steps):
            parts.append(arrow([(318, y + 46), (318, y + 62), (left + pitch, y + 62), (left + pitch, y + 83)], STATE))
    return svg(360, 378, part("rule", *parts))


def rule_board(w_hh: float, w_xh: float, b: float) -> Board:
    layer = Layer(np.array([[w_hh]]), np.array([[w_xh]]), np.array([b]))
    steps = run_layer(layer, INPUTS)
    sentence = (
        "This rule is the <b>recurrence</b>: each new state is the old state of the next step. "
        f"After the last input, the state is <b>{fixed(steps[-1].h.item())}</b>."
    )
    rows = [[t, step.x.item(), step.total.item(), step.h.item()] for t, step in enumerate(steps, 1)]
    picture = Picture(
        "rule",
        f"One unit reads the inputs {', '.join(map(exact, INPUTS.ravel()))}. Its state starts at 0",
        sentence,
        wide_rule(layer, steps),
        [["step", "x", "sum", "h"], *rows],
        narrow=narrow_rule(layer, steps),
    )
    note = "tanh squeezes any number to between −1 and 1. The picture shows rounded numbers."
    return Board([picture], '"rule" 1fr / 1fr', sentence, note, worked(layer, steps[-1], len(steps)))
