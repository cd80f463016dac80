"""BPTT for one unit and three steps, with numbers that can be checked by hand."""

from dataclasses import dataclass

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.lessons.unrolling.experiment import Problem, forward_and_backward

START, INPUTS, TARGET = 0.5, (0.1, -0.1, 0.3), -0.4  # h_0 is not 0, or step 1 would add nothing to the gradient
STEPS = range(1, len(INPUTS) + 1)


@dataclass(frozen=True)
class Example:
    """h_t = tanh(w·h_{t−1} + x_t), and L = ½(h_T − target)². Each dict is by step."""

    w: float
    h: dict[int, float]
    loss: float
    gradient: dict[int, float]  # ∂L/∂h_t
    parts: dict[int, float]  # what the use of w at step t adds to ∂L/∂w

    def slope(self, t: int) -> float:
        """The derivative of tanh at step t."""
        return 1 - self.h[t] ** 2

    @property
    def total(self) -> float:
        return sum(self.parts.values())


def example(w: float) -> Example:
    problem = Problem(np.array([[w]]), np.array(INPUTS)[:, None], np.array([START]), {STEPS[-1]: np.array([TARGET])})
    passes = forward_and_backward(problem, cut=0)
    h, gradient, parts = (
        dict(enumerate(each.ravel().tolist(), 1)) for each in (passes.states, passes.state_gradient, passes.by_step)
    )
    return Example(w, {0: START} | h, passes.losses[STEPS[-1]], gradient, parts)


def losses(weights: Array) -> Array:
    """The loss for each of many weights, by the forward pass alone."""
    h = np.full_like(weights, START)
    for x in INPUTS:
        h = np.tanh(weights * h + x)
    return (h - TARGET) ** 2 / 2
