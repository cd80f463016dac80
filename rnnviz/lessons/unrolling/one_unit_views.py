"""The boards of the one-unit example."""

from collections.abc import Callable, Sequence

import numpy as np

from rnnviz.charts.board import Board, Chart, Picture
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import axis, frame, line, points
from rnnviz.charts.theme import GREY, INK
from rnnviz.charts.veil import given
from rnnviz.core.notation import digits_for, exact, fixed, readable
from rnnviz.lessons.unrolling.diagram import GRADIENT, INPUT, STATE, WEIGHT
from rnnviz.lessons.unrolling.one_unit import INPUTS, STEPS, TARGET, Example, example, losses
from rnnviz.lessons.unrolling.one_unit_drawings import LAST, adding_up, going_back, unrolling

WIDEST, RATE = 1.5, 0.3  # the largest size of the weight, and the learning rate of the update that is shown
W, OF_W = coloured("W_{hh}", WEIGHT), "W<sub>hh</sub>"
BY_W = coloured(r"\frac{\partial L}{\partial W_{hh}}", GRADIENT)
ROUNDED = "∂L/∂h is how fast the loss L changes with h. The slope of tanh is 1 − h². The numbers are rounded."


def state(t: object) -> str:
    return coloured(f"h_{{{t}}}", STATE)


def by_state(t: object) -> str:
    return coloured(rf"\frac{{\partial L}}{{\partial h_{{{t}}}}}", GRADIENT)


def worked_out(template: str, formula: Callable[..., float], *operands: float) -> list[str]:
    """The template with an operand at each #, and the result. The operands have digits enough to give it."""
    digits = digits_for(formula, *operands)
    for value in operands:
        template = template.replace("#", f"({readable(value, digits)})" if value < 0 else readable(value, digits), 1)
    return [f"= {template}", f"= {readable(formula(*operands))}"]


def board(made: Example, title: str, drawings: tuple[str, str], sentence: str, note: str, worked: str) -> Board:
    rows: list[list[str | float]] = [[t, made.h[t], made.gradient[t], made.parts[t]] for t in STEPS]
    records: list[Sequence[object]] = [
        ["step", "state", "gradient of the state", "part of the weight's gradient"],
        *rows,
    ]
    picture = Picture("example", title, sentence, drawings[0], records, narrow=drawings[1])
    return Board([picture], '"example" 1fr / 1fr', sentence, note, worked)


def unroll_board(w: float) -> Board:
    made, x = example(w), coloured(f"x_{LAST}", INPUT)
    sentence = (
        f"The <b>forward pass</b> computes the states in order. It ends at {fixed(made.h[LAST])} and misses the "
        f"target, so the loss is <b>{fixed(made.loss)}</b>."
    )
    step = worked_out(r"\tanh(# × # + #)", lambda w, h, x: np.tanh(w * h + x), w, made.h[LAST - 1], INPUTS[-1])
    loss = worked_out("0.5 × (# - #)²", lambda h, y: (h - y) ** 2 / 2, made.h[LAST], TARGET)
    return board(
        made,
        "An RNN with one unit reads three inputs",
        unrolling(made),
        sentence,
        f"Each hidden state is h<sub>t</sub> = tanh({OF_W}·h<sub>t−1</sub> + x<sub>t</sub>), "
        f"with W<sub>xh</sub> = 1 and b = 0. The loss is L = ½(h<sub>{LAST}</sub> − y)².",
        equation(rf"{state(LAST)} = \tanh({W} \cdot {state(LAST - 1)} + {x})", *step)
        + equation(rf"L = \tfrac12 ({state(LAST)} - y)^2", *loss),
    )


def back_board(w: float) -> Board:
    made = example(w)
    sentence = (
        f"The <b>backward pass</b> starts with a gradient of {fixed(made.gradient[LAST])} at the last state. "
        f"The gradient that reaches h<sub>1</sub> is <b>{fixed(made.gradient[1])}</b>."
    )
    hops = [
        equation(
            rf"{by_state(t - 1)} = {by_state(t)} \cdot (1 - {state(t)}^2) \cdot {W}",
            *worked_out("# × # × #", lambda a, b, c: a * b * c, made.gradient[t], made.slope(t), w),
        )
        for t in STEPS[:0:-1]
    ]
    return board(made, "The gradient at each hidden state", going_back(made), sentence, ROUNDED, "".join(hops))


def add_board(w: float) -> Board:
    made = example(w)
    sentence = (
        f"The gradient of {OF_W} is a <b>sum over the steps</b>, with one part for each time that the weight is used. "
        f"Here the sum is <b>{fixed(made.total)}</b>."
    )
    terms = rf"{BY_W} = \sum_t {by_state('t')} \cdot (1 - {state('t')}^2) \cdot {state('t-1')}"
    worked = equation(terms, *worked_out("# + # + #", lambda *parts: sum(parts), *made.parts.values()))
    return board(made, f"What each step adds to the gradient of {OF_W}", adding_up(made), sentence, ROUNDED, worked)


def update_board(w: float) -> Board:
    made, weights = example(w), np.linspace(-WIDEST - 0.1, WIDEST + 0.1, 65)
    updated, ends = example(w - RATE * made.total), np.array([w - 0.35, w + 0.35])
    sentence = (
        f"The gradient is <b>{readable(made.total, 2)}</b>. One step of <b>gradient descent</b> goes downhill, and "
        f"takes the loss from {fixed(made.loss, 3)} to {fixed(updated.loss, 3)}."
    )
    curve = losses(weights)
    traces = [
        given(line("the loss", weights, curve, GREY, meta=None)),
        line("slope from BPTT", ends, made.loss + made.total * (ends - w), GRADIENT, 5, mode="lines", meta=None),
        given(points("now", [w], [made.loss])) | {"marker": {"size": 16, "color": INK}},
        points("after one update", [updated.w], [updated.loss]) | {"marker": {"size": 16, "color": WEIGHT}},
    ]
    layout = frame(axis(f"weight {OF_W}", weights[0], weights[-1]), axis("loss L", -0.04, 1.1 * curve.max()))
    step = worked_out("# - # × #", lambda w, rate, slope: w - rate * slope, w, RATE, made.total)
    return Board(
        [Chart("descent", "The loss for each value of the weight", sentence, traces, layout)],
        '"descent" 1fr / 1fr',
        sentence,
        f"The update is: new weight = weight − learning rate × gradient. The learning rate is {exact(RATE)}.",
        equation(rf"\text{{new }} {W} = {W} - \text{{learning rate}} × {BY_W}", *step),
    )
