"""Norm clipping, SGD and Adam on one flat float32 vector, with PyTorch's constants."""

import math

import numpy as np

from rnnviz.cells.kernels.activations import ZERO, f32
from rnnviz.cells.kernels.compiled import kernel
from rnnviz.core.arrays import Array


@kernel
def flush(value: float) -> float:
    """0 for a value too small to matter. Many processors are far slower on subnormal numbers."""
    flushed: float = ZERO if abs(value) < f32(1e-30) else value
    return flushed


@kernel
def clip_norm(gradient: Array, threshold: float) -> float:
    """g ← g · min(1, threshold / ‖g‖): the same direction, a capped length. Returns the raw ‖g‖."""
    total = np.float64(np.dot(gradient, gradient))
    if not 1e-20 < total < 1e30:  # the square of an exploding or vanishing gradient does not fit a float32
        wide = gradient.astype(np.float64)
        total = np.dot(wide, wide)
    norm = math.sqrt(total)
    shrink = f32(threshold / (norm + 1e-6))
    if shrink < 1:
        for j in range(gradient.size):
            gradient[j] *= shrink
    return norm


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
