"""The error wall of Pascanu, Mikolov and Bengio (2013): one sigmoid unit, no input, and two parameters.

x_t = w·σ(x_{t−1}) + b from x_0 = 0.5, and E = (σ(x_50) − 0.7)².
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Call, Memory, Plan, together
from rnnviz.lessons.clipping.experiment import Settings
from rnnviz.training.runs import for_each_seed

STEPS, FIRST_STATE, TARGET = 50, 0.5, 0.7
W_RANGE, B_RANGE = (3.4, 5.8), (-3.2, -1.5)  # the part of the surface that is drawn
CHUNK = 1000  # updates between reports


def sigmoid(x: float) -> float:
    return 0.5 + 0.5 * math.tanh(x / 2)  # 1 / (1 + e⁻ˣ), with nothing to overflow


def error_and_gradient(w: float, b: float) -> tuple[float, float, float]:
    """E, ∂E/∂w and ∂E/∂b. With only two parameters, the derivatives can travel forward beside the state."""
    x, x_by_w, x_by_b = FIRST_STATE, 0.0, 0.0
    for _ in range(STEPS):
        s = sigmoid(x)
        factor = w * s * (1 - s)  # ∂x_t/∂x_{t−1}: on the wall it stays above 1, step after step
        x, x_by_w, x_by_b = w * s + b, factor * x_by_w + s, factor * x_by_b + 1
    s = sigmoid(x)
    error_by_x = 2 * (s - TARGET) * s * (1 - s)
    return (s - TARGET) ** 2, error_by_x * x_by_w, error_by_x * x_by_b


def error(w: float, b: float) -> float:
    return error_and_gradient(w, b)[0]


def wall_at(w: float) -> float:
    """The b that is halfway up the wall, by bisection."""
    high_side, low_side = B_RANGE
    for _ in range(16):
        middle = (high_side + low_side) / 2
        high_side, low_side = (middle, low_side) if error(w, middle) > 0.15 else (high_side, middle)
    return high_side


@cache
def surface() -> Array:
    """[row, column, (w, b, E)]  A row has one w. Its points crowd at the wall, which an even grid would miss."""
    rows, shares = [], np.linspace(0, 1, 10) ** 2.5
    for w in np.linspace(*W_RANGE, 17).tolist():
        middle = wall_at(w)
        before, after = (middle + shares * (edge - middle) for edge in B_RANGE)
        rows.append([(w, b, error(w, b)) for b in [*before[:0:-1], *after]])
    return np.array(rows)


@dataclass(frozen=True)
class Descent:
    """Each is [update], as it was just before that update."""

    w: Array
    b: Array
    error: Array
    grad_norm: Array  # before clipping
    step_norm: Array
    finished: bool


def start(seed: int) -> tuple[float, float]:
    """A random w and b on the low side, a little way from the wall."""
    w, distance = np.random.default_rng(seed).uniform([4.8, 0.25], [5.4, 0.45]).tolist()
    return w, wall_at(w) + distance


def descend(seed: int, lr: float, clip: float | None, updates: int) -> Iterator[tuple[float, Descent]]:
    (w, b), history = start(seed), np.empty((5, updates))
    for done in range(1, updates + 1):
        loss, by_w, by_b = error_and_gradient(w, b)
        norm = math.hypot(by_w, by_b)
        rate = lr if clip is None or norm <= clip else lr * clip / norm
        history[:, done - 1] = w, b, loss, norm, rate * norm
        w, b = w - rate * by_w, b - rate * by_b
        if done % CHUNK == 0 or done == updates:
            ws, bs, errors, norms, steps = history[:, :done]
            yield done / updates, Descent(ws, bs, errors, norms, steps, done == updates)


def comparison(settings: Settings) -> Plan[dict[str, Sequence[Descent]]]:
    """The same starts, without and with clipping."""

    def runs(clip: float | None) -> Plan[Sequence[Descent]]:
        lr, updates = settings.lr, settings.updates
        cost, memory = 3e-5 * updates, Memory(kept=2_000 + 5 * 8 * updates, assembling=2 * 8 * updates)
        return for_each_seed(settings, lambda seed: Call(descend, (seed, lr, clip, updates), cost, memory))

    return together({"unclipped": runs(None), "clipped": runs(settings.clip)})
