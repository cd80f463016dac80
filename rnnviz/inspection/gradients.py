"""BPTT through a PyTorch module's states, in float64 and in the log domain, so that 1e−366 is still a number.

A gradient is kept as 10^scale × a direction, for each step and sequence. cells/kernels/reach.py does the same for
one small cell. Here there are also layers, directions and projections, and nothing to compile.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
from torch import Tensor

from rnnviz.core.arrays import Array, log10
from rnnviz.inspection.passes import Pass, Unrolled, reordered
from rnnviz.inspection.results import GradientFlow

# (t, the gradient at step t's state) → the gradient at the state before it. That is [d_h], or an LSTM's [d_h, d_c].
StepBack = Callable[[int, Array], Array]
NOTHING = -1e300  # the scale of a zero gradient: finite, so that two of them can be subtracted


class Scaled(NamedTuple):
    direction: Array  # […, unit]
    scale: Array  # […, 1]

    def rescaled(self) -> "Scaled":
        largest = np.abs(self.direction).max(axis=-1, keepdims=True)
        divisor = np.where(largest == 0, 1, largest)
        return Scaled(self.direction / divisor, np.where(largest == 0, NOTHING, self.scale + np.log10(divisor)))

    def plus(self, other: "Scaled") -> "Scaled":
        """The sum, at the larger of the two scales."""
        scale = np.maximum(self.scale, other.scale)
        return Scaled(
            self.direction * 10 ** (self.scale - scale) + other.direction * 10 ** (other.scale - scale), scale
        )


def _sigmoid_slope(a: Array | Tensor) -> Array:
    """σ′ from the preactivation: σ(1 − σ) would round to 0 as soon as σ rounds to 1."""
    small = np.exp(-np.abs(np.asarray(a)))
    return np.asarray(small / (1 + small) ** 2)


def _tanh_slope(a: Array | Tensor) -> Array:
    return 4 * _sigmoid_slope(2 * a)


def _rnn(one: Pass) -> tuple[StepBack, Array]:
    """The step, and d_a[T, B, rows of W], which holds local slopes until the step has scaled them."""
    d_a = np.sign(one.h[1:]) if one.relu else _tanh_slope(one.preactivations()[0])

    def step(t: int, d_h: Array) -> Array:
        d_a[t] *= d_h
        return np.asarray(d_a[t] @ one.weights["weight_hh"])

    return step, d_a


def _gru(one: Pass) -> tuple[StepBack, Array]:
    (a_r, a_u, a_g, m), (r, u, g) = one.preactivations(), one.gates.values()
    d_g = (-a_u).sigmoid().numpy() * _tanh_slope(a_g)  # through h_t = u ⊙ h_{t−1} + (1 − u) ⊙ g
    d_a = np.concatenate([d_g * m.numpy() * _sigmoid_slope(a_r), (one.h[:-1] - g) * _sigmoid_slope(a_u), d_g], axis=2)

    def step(t: int, d_h: Array) -> Array:
        d_a[t] *= np.concatenate([d_h] * 3, axis=1)
        recurrent = d_a[t].copy()
        recurrent[:, -d_h.shape[1] :] *= r[t]
        return np.asarray(recurrent @ one.weights["weight_hh"] + d_h * u[t])

    return step, d_a


def _lstm(one: Pass) -> tuple[StepBack, Array]:
    (a_i, a_f, a_g, a_o), (i, f, g, o), c = one.preactivations(), one.gates.values(), one.cell_states()
    through_c = [g * _sigmoid_slope(a_i), c[:-1] * _sigmoid_slope(a_f), i * _tanh_slope(a_g)]
    d_a = np.concatenate([*through_c, np.tanh(c[1:]) * _sigmoid_slope(a_o)], axis=2)
    into_c, size = o * _tanh_slope(c[1:]), one.h.shape[2]

    def step(t: int, d_state: Array) -> Array:
        d_h = d_state[:, :size] @ one.weights["weight_hr"] if "weight_hr" in one.weights else d_state[:, :size]
        d_c = d_state[:, size:] + d_h * into_c[t]
        d_a[t] *= np.concatenate([d_c, d_c, d_c, d_h], axis=1)
        return np.concatenate([d_a[t] @ one.weights["weight_hh"], d_c * f[t]], axis=1)

    return step, d_a


def _through(one: Pass, d_output: Scaled, lengths: Array) -> Scaled:
    """From the gradient at each output of a pass to the gradient at each of its inputs, both in input order."""
    step, d_a = {"rnn": _rnn, "gru": _gru, "lstm": _lstm}[one.cell](one.in_float64())
    added, scales = (reordered(part, lengths, one.reverse).copy() for part in d_output.rescaled())
    if one.cell == "lstm":
        added = np.concatenate([added, np.zeros((len(added), *one.c_0.shape))], axis=2)  # no output reads c directly
    is_added = np.any(added.reshape(len(added), -1), axis=1)
    carried = Scaled(np.zeros_like(added[0]), np.full_like(scales[0], NOTHING))
    for t in reversed(range(len(added))):
        if is_added[t]:
            carried = carried.plus(Scaled(added[t], scales[t]))
        scales[t] = carried.scale
        carried = Scaled(step(t, carried.direction), carried.scale).rescaled()
    d_x = Scaled(d_a @ one.weights["weight_ih"], scales).rescaled()
    return Scaled(*(reordered(part, lengths, one.reverse) for part in d_x))


@np.errstate(all="ignore")  # a network that has diverged gives NaN
def flow_of(run: Unrolled, from_first: bool = False) -> GradientFlow:
    """The gradient against distance. `from_first` puts the loss on the first output, for a reverse direction."""
    steps, batch, _ = run.passes[0][0].x.shape
    top = run.passes[-1]
    ones = np.zeros((steps, batch, len(top) * top[0].h.shape[2]))
    ones[0 if from_first else run.lengths - 1, np.arange(batch)] = 1
    gradient = Scaled(ones, np.zeros((steps, batch, 1)))
    for directions in reversed(run.passes):
        halves = np.split(gradient.direction, len(directions), axis=2)
        parts = zip(directions, halves, strict=True)
        gradient = reduce(Scaled.plus, [_through(one, Scaled(d, gradient.scale), run.lengths) for one, d in parts])
    by_step = gradient.scale[:, :, 0] + log10(np.linalg.norm(gradient.direction, axis=2))
    by_distance = reordered(by_step, run.lengths, not from_first)
    real = np.arange(steps)[:, None] < run.lengths
    ln_squares = np.where(real, by_distance * np.log(100), -np.inf)
    mean = (np.logaddexp.reduce(ln_squares, axis=1) - np.log(real.sum(axis=1))) / np.log(100)
    return GradientFlow(mean, np.where(real, by_distance, np.nan))
