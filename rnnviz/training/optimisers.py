"""Norm clipping, SGD and Adam on one flat float32 vector, with PyTorch's constants."""

import math

import numpy as np

from rnnviz.cells.kernels.activations import ZERO, f32
from rnnviz.cells.kernels.compiled import kernel
from rnnviz.core.arrays import Array

TINY = f32(1e-30)


@kernel
def flush(value: float) -> float:
    """0 for a value too small to matter. Many processors are far slower on subnormal numbers."""
    flushed: float = ZERO if abs(value) < TINY else value
    return flushed


@kernel
def flush_all(values: Array) -> None:
    """`flush` in place. It subtracts, since a store to only some lanes of a vector is slow on AMD's processors."""
    for j in range(values.size):
        values[j] -= values[j] if abs(values[j]) < TINY else ZERO


@kernel
def clip(gradient: Array, square_norm: float, threshold: float) -> float:
    """g ← g · min(1, threshold / ‖g‖), given g·g: the same direction, a capped length. Returns the raw ‖g‖."""
    total = np.float64(square_norm)
    if not 1e-20 < total < 1e30:  # the square of an exploding or vanishing gradient does not fit a float32
        total = np.float64(0)
        for j in range(gradient.size):
            total += np.float64(gradient[j]) * gradient[j]
    norm = math.sqrt(total)
    shrink = f32(threshold / (norm + 1e-6))
    if shrink < 1:
        for j in range(gradient.size):
            gradient[j] *= shrink
    return norm


def clip_norm(gradient: Array, threshold: float) -> float:
    """`clip`, from outside a kernel."""
    with np.errstate(all="ignore"):
        return clip(gradient, float(gradient @ gradient), threshold)


@kernel
def sgd(parameters: Array, gradient: Array, lr: float) -> None:
    for j in range(parameters.size):
        parameters[j] -= f32(lr) * gradient[j]


@kernel
def adam(parameters: Array, gradient: Array, lr: float, mean: Array, square: Array, count: int) -> None:
    """θ ← θ − lr · m̂ / (√v̂ + ε), for the count-th update; m and v are running means of g and g²."""
    rate = f32(lr / (1 - 0.9**count))
    unbias = f32(1 / math.sqrt(1 - 0.999**count))
    for j in range(parameters.size):
        g = gradient[j]
        m = mean[j] = flush(f32(0.9) * mean[j] + f32(0.1) * g)
        v = square[j] = flush(f32(0.999) * square[j] + f32(0.001) * g * g)
        parameters[j] -= rate * m / (math.sqrt(v) * unbias + f32(1e-8))
