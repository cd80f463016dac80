"""The recurrence lesson's self-check questions."""

import math
from random import Random
from typing import Any

from rnnviz.core.notation import exact, fixed, value_of
from rnnviz.core.study import Link, Question, written_sum
from rnnviz.lessons.recurrence.experiment import Settings, read


def update(dice: Random) -> Question:
    """The last step of a one-unit network in the lesson. Its second layer is the one with a single input."""
    while True:
        query: dict[str, Any] = {"units": 1, "layers": 2, "layer": 2, "seed": dice.randrange(10_000)}
        reading = read(Settings(**query))
        (w_hh, w_xh, b), step = (each.item() for each in reading.layers[1]), reading.steps[1][-1]
        h, x = value_of(fixed(step.before.item())), value_of(fixed(step.x.item()))
        a = w_hh * h + w_xh * x + b
        # The lesson prints two places, which have to be two digits, and the same from the rounded h and x.
        if w_xh * x and abs(a) > 0.11 and fixed(math.tanh(a)) == fixed(step.h.item()):
            break
    return Question(
        f"One tanh unit has W<sub>hh</sub> = {exact(w_hh)}, W<sub>xh</sub> = {exact(w_xh)} and b = {exact(b)}. "
        f"Its state is {exact(h)}, and it reads x = {exact(x)}. What is its next state?",
        math.tanh(round(a, 10)),
        f"tanh(W<sub>hh</sub>·h + W<sub>xh</sub>·x + b) = "
        f"tanh({written_sum(w_hh * h, w_xh * x, b)}) = tanh({written_sum(a)})",
        {a: "That is the sum before tanh.", math.tanh(w_xh * x + b): "That leaves out the previous state."},
        Link("recurrence", query),
    )


def sharing(dice: Random) -> Question:
    inputs, hidden, steps = dice.randint(2, 12), dice.randint(3, 16), dice.randint(5, 50)
    count = hidden * (hidden + inputs + 2)
    return Question(
        f"An RNN of {hidden} units reads {steps} steps of {inputs} inputs each. As in PyTorch, it has two bias "
        "vectors. How many parameters do W<sub>hh</sub>, W<sub>xh</sub> and the biases hold together?",
        count,
        f"{hidden} × {hidden} + {hidden} × {inputs} + 2 × {hidden}, whatever the length",
        {
            count * steps: "Every step uses the same weights, so the length does not count.",
            count - hidden: "That counts one bias vector, and this network has two.",
            count - 2 * hidden: "That leaves out the biases.",
        },
        Link("recurrence", {"view": "parameters", "inputs": inputs, "hidden": hidden}),
    )


QUESTIONS = {"The update": [update, sharing]}
