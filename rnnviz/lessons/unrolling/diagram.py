"""The loop, and the same loop unrolled with a pass part of the way along it."""

import numpy as np

from rnnviz.charts.board import Picture
from rnnviz.charts.drawing import PEN, arrow, box, group, patch, sub, svg, text, wire
from rnnviz.charts.marks import picks
from rnnviz.charts.theme import BLUE, GATE_COLOURS, GREY
from rnnviz.lessons.unrolling.experiment import Passes, size

STATE, INPUT, LOSS, GRADIENT = GATE_COLOURS["hidden"], GATE_COLOURS["input"], GATE_COLOURS["output"], BLUE
TOP, MIDDLE, BOTTOM, SIZES, FLOOR = 22, 104, 184, 232, 322  # heights of the losses, states, inputs, numbers and bars
WIDTH, MARGIN, TALL = 860, 104, 60  # a long chain is wider


def brief(value: float) -> str:
    """Short enough for a narrow column."""
    return f"{value:.2g}" if value >= 0.001 or not value else f"{value:.0e}".replace("e-0", "e-").replace("-", "−")


def pitch_of(steps: int) -> float:
    """From one state to the next."""
    return min(150, max(60, (WIDTH - MARGIN) / steps))


def width_of(steps: int) -> float:
    return MARGIN + pitch_of(steps) * steps + 12


def loop() -> Picture:
    x = 34
    parts = [
        arrow([(x, BOTTOM - 16), (x, MIDDLE + TALL / 2)], INPUT) + text(x, BOTTOM, sub("x", "t"), 21),
        arrow([(x, MIDDLE), (x, TOP + 17)], GREY) + box(x, TOP, 56, 32, "loss", LOSS, shade=0.25),
        arrow([(x, MIDDLE + 14), (x + 66, MIDDLE + 14), (x + 66, MIDDLE - 14), (x + 28, MIDDLE - 14)], STATE, 3),
        box(x, MIDDLE, 52, TALL, sub("h", "t"), STATE, shade=0.25, size=21) + text(x + 56, MIDDLE - 36, sub("W", "hh")),
    ]
    return Picture("loop", "The loop", "One cell, whose state comes back to it through W_hh.", svg(120, 330, *parts))


def unrolled(passes: Passes, cut: int, reached: int, returned: int, measured: bool = True) -> Picture:
    """The forward pass has reached step `reached`, and the gradient has come back through the last `returned` steps.

    Unless `measured`, it is the bare chain, with no sizes under it.
    """
    steps = len(passes.states)
    pitch = pitch_of(steps)
    wide, type_size = min(52, 0.56 * pitch), min(24, 0.3 * pitch)
    gradient, added = np.linalg.norm(passes.state_gradient, axis=1), size(passes.by_step)
    passed = np.linalg.norm(passes.passed_back, axis=1)
    thickness = min(16, (pitch - wide) / 2.6) / gradient.max()
    parts = []
    for t in range(1, steps + 1):
        x = MARGIN + pitch * t - wide / 2 - 2
        left, right, done, back = x - pitch + wide / 2, x - wide / 2, t <= reached, t > steps - returned
        now = measured and t == (steps - returned + 1 if returned else reached)
        step = [
            arrow([(x, BOTTOM - 14), (x, MIDDLE + TALL / 2)], INPUT) + text(x, BOTTOM, sub("x", t), type_size),
            box(x, MIDDLE, wide, TALL, sub("h", t), STATE, shade=0.25 * done, size=type_size, outline=4 if now else 2),
        ]
        if t in passes.losses:
            loss = f"{passes.losses[t]:.2f}" * done
            step.append(box(x, TOP, min(62, pitch - 6), 32, loss, LOSS, shade=0.25, size=type_size))
            step.append(arrow([(x - 8, MIDDLE - TALL / 2), (x - 8, TOP + 17)], GREY))
            if back:
                own = min(10, thickness * (2 * passes.losses[t]) ** 0.5)
                step.append(arrow([(x + 7, TOP + 17), (x + 7, MIDDLE - TALL / 2)], GRADIENT, own))
        link = [arrow([(left, MIDDLE - 19), (right, MIDDLE - 19)], STATE, 2.5)]
        if t - 1 == cut > 0:
            between = (left + right) / 2
            link += [wire([(between, MIDDLE - 8), (between, BOTTOM + 14)], PEN, 4)]
            link += [text(between, BOTTOM + 26, "detach", 18, bold=True)]
        elif back and gradient[t - 1]:
            link.append(arrow([(right, MIDDLE + 12), (left, MIDDLE + 12)], GRADIENT, 0.5 + thickness * passed[t - 1]))
        if t > 1:
            link.append(patch((left + right) / 2, MIDDLE, right - left, 2 * TALL, GREY, 0))  # something to click
        step.append(group(*link, attribute=picks("cut", "none" if t - 1 == cut else t - 1) if t > 1 else ""))
        if back and measured:
            bar = 60 * added[t - 1] / added.max()
            step.append(text(x, SIZES + 6, brief(gradient[t - 1]), type_size, colour=GRADIENT, bold=True))
            step.append(patch(x, FLOOR - bar / 2, wide, bar, GRADIENT))
        parts.append(group(*step, opacity=1 if done else 0.25))
    parts += [text(0, TOP, "loss", 19, "start"), text(MARGIN - 18, MIDDLE, sub("h", 0), type_size)]
    if measured:
        parts += [
            text(0, SIZES + 6, f"‖∂L/∂{sub('h', 't')}‖", 19, "start"),
            text(0, FLOOR - 38, "added to", 19, "start") + text(0, FLOOR - 15, f"∂L/∂{sub('W', 'hh')}", 19, "start"),
            wire([(MARGIN, FLOOR), (MARGIN + pitch * steps, FLOOR)], GREY, 1),
        ]
    first, last = brief(gradient[0]), brief(gradient[-1])
    summary = f"A chain of {steps} states. The gradient is {last} at the last, and {first} at the first."
    columns = np.column_stack([range(1, steps + 1), gradient, added]).tolist()
    return Picture(
        "unrolled",
        f"Unrolled: {steps} layers that share one W<sub>hh</sub>",
        summary,
        svg(width_of(steps), 330 if measured else BOTTOM + 40, *parts),
        [["step", "size of the state's gradient", "size of the part added"], *columns] if returned == steps else (),
    )
