"""The unrolled chain of a network with several units, with a pass part of the way along it."""

from collections.abc import Callable
from functools import cache

import numpy as np

from rnnviz.charts.board import Picture
from rnnviz.charts.drawing import PEN, arrow, box, group, patch, sub, svg, text, wire
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import BLUE, GATE_COLOURS, GREEN, GREY
from rnnviz.charts.veil import given_shapes, veiled, veiled_label
from rnnviz.lessons.unrolling.experiment import Passes, size

STATE, INPUT, WEIGHT, GRADIENT = GATE_COLOURS["hidden"], GATE_COLOURS["input"], GREEN, BLUE
W_HH = sub("W", "hh")
BY_W = f"∂L/∂{W_HH}"
WIDTH, MARGIN, TALL, SIZE = 1200, 150, 54, 21
TOP, MIDDLE, FLOOR, BAR = 16, 82, 252, 96  # heights of the losses, the states and the bars' foot; the tallest bar
ROW, COLUMN, BARS = 50, 128, 170  # of the narrow form: a step's height, and the x of the states and of the bars' foot


def brief(value: float) -> str:
    """Short enough for a narrow column."""
    return f"{value:.2g}" if value >= 0.001 or not value else f"{value:.0e}".replace("e-0", "e-").replace("-", "−")


def unrolled(passes: Passes, cut: int, measured: bool = True) -> Callable[[int, int], Picture]:
    """Draws the chain, given the step that the forward pass has reached and how many steps the gradient has come back.

    Unless `measured`, it is the bare chain, with no bars under it.
    """
    steps = len(passes.states)
    pitch = (WIDTH - MARGIN) / steps
    wide = min(52, 0.56 * pitch)
    gradient, passed = np.linalg.norm(passes.state_gradient, axis=1), np.linalg.norm(passes.passed_back, axis=1)
    shares, thickness = gradient / gradient.max(), min(14, (pitch - wide) / 2.6) / gradient.max()

    def link(t: int, *shapes: str) -> str:
        """What joins step t to the one before. A click on it moves the cut."""
        return group(*shapes, attribute=picks("cut", "none" if t - 1 == cut else t - 1) if t > 1 else "")

    @cache
    def across(t: int, done: bool, back: bool) -> str:
        x = MARGIN + pitch * t - 34
        left, right, between = x - pitch + wide / 2, x - wide / 2, x - pitch / 2
        step = [box(x, MIDDLE, wide, TALL, sub("h", t), STATE, shade=0.2 * done, size=SIZE)]
        if t in passes.losses:
            step.append(
                box(x, TOP, min(62, pitch - 6), 28, veiled_label(f"{passes.losses[t]:.2f}") * done, GREY, size=SIZE)
            )
            step.append(arrow([(x - 8, MIDDLE - TALL / 2), (x - 8, TOP + 15)], GREY))
            if back:
                own = min(8, thickness * (2 * passes.losses[t]) ** 0.5)
                step.append(veiled(arrow([(x + 8, TOP + 15), (x + 8, MIDDLE - TALL / 2)], GRADIENT, own)))
        joint = [patch(between, MIDDLE, right - left, 2 * TALL, GREY, 0)]  # something to click
        if t > 1:
            joint.append(arrow([(left, MIDDLE - 17), (right, MIDDLE - 17)], STATE, 2.5))
        if t - 1 == cut > 0:
            joint.append(wire([(between, MIDDLE - 4), (between, MIDDLE + 34)], PEN, 5))
            joint.append(text(between, MIDDLE + 46, "detach", SIZE, bold=True))
        elif back and gradient[t - 1] and t > 1:
            width = 0.5 + thickness * passed[t - 1]
            joint.append(veiled(arrow([(right, MIDDLE + 12), (left, MIDDLE + 12)], GRADIENT, width)))
        if back and measured:
            bar = BAR * shares[t - 1]
            number = text(x, FLOOR - bar - 13, brief(gradient[t - 1]), SIZE)
            step.append(veiled(number, patch(x, FLOOR - bar / 2, wide, bar, GRADIENT)))
        return group(*step, link(t, *joint), opacity=1 if done else 0.25)

    @cache
    def down(t: int, done: bool, back: bool) -> str:
        y = ROW * t
        step, joint = [box(COLUMN, y, 56, 26, sub("h", t), STATE, shade=0.2 * done, size=16)], []
        if t in passes.losses and done:
            step += [
                veiled(text(8, y, f"{passes.losses[t]:.2f}", 15, "start")),
                arrow([(COLUMN - 29, y), (50, y)], GREY),
            ]
        if t > 1:
            joint.append(arrow([(COLUMN - 14, y - ROW + 14), (COLUMN - 14, y - 14)], STATE))
        if t - 1 == cut > 0:
            joint.append(wire([(COLUMN, y - ROW / 2), (BARS - 6, y - ROW / 2)], PEN, 4))
            joint.append(text(BARS + 6, y - ROW / 2, "detach", 15, "start", bold=True))
        elif back and gradient[t - 1] and t > 1:
            width = 0.5 + 7 * min(1, passed[t - 1] / gradient.max())
            joint.append(veiled(arrow([(COLUMN + 12, y - 14), (COLUMN + 12, y - ROW + 14)], GRADIENT, width)))
        if back and measured:
            bar = 130 * shares[t - 1]
            number = text(BARS + bar + 6, y, brief(gradient[t - 1]), 15, "start")
            step.append(veiled(patch(BARS + bar / 2, y, bar, 22, GRADIENT), number))
        return group(*step, link(t, *joint), opacity=1 if done else 0.25)

    names = given_shapes(text(0, TOP, "loss", SIZE, "start")) + text(
        0, MIDDLE, "hidden state", SIZE, "start", STATE, bold=True
    )
    heads = given_shapes(text(8, 14, "loss", 15, "start")) + text(COLUMN, 14, "state", 15, colour=STATE, bold=True)
    if measured:
        names += text(0, FLOOR - 44, "size of the", SIZE, "start", GRADIENT, bold=True)
        names += text(0, FLOOR - 18, "gradient", SIZE, "start", GRADIENT, bold=True)
        names += wire([(MARGIN, FLOOR), (WIDTH, FLOOR)], GREY, 1)
        heads += text(BARS, 14, "size of the gradient", 15, "start", GRADIENT, bold=True)
    first, last = brief(gradient[0]), brief(gradient[-1])
    summary = f"A chain of {steps} states. The gradient is {last} at the last, and {first} at the first."
    columns = np.column_stack([range(1, steps + 1), gradient, size(passes.by_step)]).tolist()

    def picture(reached: int, returned: int) -> Picture:
        stages = [(t, t <= reached, t > steps - returned) for t in range(1, steps + 1)]
        return Picture(
            "unrolled",
            f"The unrolled RNN: {steps} steps that share one W<sub>hh</sub>",
            summary,
            svg(WIDTH, FLOOR + 2 if measured else MIDDLE + 60, names, *(across(*stage) for stage in stages)),
            [["step", "size of the state's gradient", "size of the part added"], *columns] if returned == steps else (),
            narrow=svg(360, ROW * steps + 16, heads, *(down(*stage) for stage in stages)),
        )

    return picture
