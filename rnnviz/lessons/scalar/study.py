"""The scalar lesson's exercise and self-check questions."""

import math
from random import Random
from typing import Any

import numpy as np

from rnnviz.core.notation import exact, fixed, from_log10, readable, value_of
from rnnviz.core.study import OFF_BY_ONE, Exercise, Link, Outcome, Question, bold, random_weight
from rnnviz.lessons.scalar.experiment import Result, Settings, plan, run


def _tanh_at_one(result: Result) -> Outcome:
    gradient = result.log10_gradient
    return Outcome(
        1 + int(np.sign(round(gradient[-1]))),
        f"At 5, 20 and 50 steps back, the gradient is {bold(gradient[5], 4)}, {bold(gradient[20], 4)} and "
        f"{bold(gradient[50], 4)}. Each step multiplies by w·(1 − h²), which is typically "
        f"{from_log10(gradient[50] / 50, 2)} here and is 1 only where h is exactly 0.",
    )


def jacobian_product(dice: Random) -> Question:
    """A run of the lesson whose states, rounded to two places, still give the lesson's figure."""
    w = random_weight(dice)
    while True:
        query: dict[str, Any] = {"w": w, "steps": 3, "activation": "tanh", "noise": 0.5, "seed": dice.randrange(10_000)}
        found = run(Settings(**query))
        states = [value_of(fixed(h)) for h in found.state[1:]]
        slopes = [1 - h * h for h in states]
        product = w**3 * math.prod(slopes)
        if readable(product, 4) == readable(found.factor.prod(), 4):
            break
    return Question(
        f"A tanh unit with w = {w:g} passes through h<sub>1</sub>, h<sub>2</sub>, h<sub>3</sub> = "
        f"{', '.join(map(exact, states))}. What is ∂h<sub>3</sub>/∂h<sub>0</sub>?",
        product,
        f"each step gives (1 − h²)·w, so {' × '.join(exact(round(slope, 4)) for slope in slopes)} × {w:g}³",
        {w**3: "That leaves out tanh′ = 1 − h².", product / w: OFF_BY_ONE, product * w: OFF_BY_ONE},
        Link("scalar", query),
    )


def _power(dice: Random, first: int) -> Question:
    w, steps = random_weight(dice), dice.randint(4, 20)
    factors = steps - first
    return Question(
        f"h<sub>t</sub> = w·h<sub>t−1</sub> + x<sub>t</sub>, with w = {w:g}. "
        f"What is ∂h<sub>{steps}</sub>/∂h<sub>{first}</sub>?",
        w**factors,
        f"it {'vanishes' if w < 1 else 'explodes'} over {factors} steps, as {w:g}<sup>{factors}</sup>",
        {w ** (factors - 1): OFF_BY_ONE, w ** (factors + 1): OFF_BY_ONE, w * factors: "The factors multiply."},
        Link("scalar", {"w": w, "steps": factors}),  # whose chart and sentence count T factors
    )


def from_first_state(dice: Random) -> Question:
    return _power(dice, 1)


def from_initial_state(dice: Random) -> Question:
    return _power(dice, 0)


EXERCISES = {
    "tanh": Exercise(
        "tanh at w = 1",
        "With w = 1, a linear recurrence passes its gradient back unchanged. Put tanh in the loop, with small noisy "
        "inputs. What is left of the gradient after 50 steps?",
        ["Far less than 1", "About 1", "Far more than 1"],
        Link("scalar", {"w": 1, "activation": "tanh"}),
        lambda: plan(Settings(w=1, activation="tanh")).then(_tanh_at_one),
        number=1,
    ),
}
QUESTIONS = {"Jacobians": [jacobian_product], "Vanish or explode": [from_first_state, from_initial_state]}
