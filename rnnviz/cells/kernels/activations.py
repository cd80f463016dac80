"""tanh and σ for kernels: the maths library's in float64, a form that vectorises in float32."""

import math
from typing import Any

import numpy as np
from numba import types

from rnnviz.cells.kernels.compiled import kernel
from rnnviz.cells.kernels.instructions import multiply_add
from rnnviz.cells.kernels.linking import link_into_callers

# A bare 1 or 0.5 would turn a float32 expression into float64, at half the speed.
f32: Any = np.float32
ZERO, HALF, ONE = f32(0), f32(0.5), f32(1)


def tanh(x: float) -> float:
    return math.tanh(x)


def sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def tanh_slope(x: float) -> float:
    """1 − tanh² x, in a form that does not round to 0 once tanh x rounds to 1."""
    small = math.exp(-2 * abs(x))
    return 4 * small / (1 + small) ** 2


# tanh x ≈ x·P(x²) / Q(x²), highest power first. Fitted for the least relative error on |x| ≤ 8.5, which is 1.2e−8.
P = tuple(map(f32, (1.4333032e-08, 2.129939e-05, 0.0035370789, 0.1341586, 1)))
Q = tuple(map(f32, (8.171891e-07, 0.0003353773, 0.026034493, 0.46749187, 1)))


@kernel
def _clamp(x: float, limit: float) -> float:
    x = limit if x > limit else x  # comparisons with NaN are false, so NaN passes through
    return -limit if x < -limit else x


@kernel
def _polynomial(c: tuple[float, ...], s: float) -> float:
    return multiply_add(multiply_add(multiply_add(multiply_add(c[0], s, c[1]), s, c[2]), s, c[3]), s, c[4])


def _tanh_float32(x: float) -> float:
    x = _clamp(x, f32(10))  # by here the fraction has passed 1, and so gives exactly 1
    return _clamp(x * _polynomial(P, x * x) / _polynomial(Q, x * x), ONE)


def _sigmoid_float32(x: float) -> float:
    return multiply_add(HALF, tanh(HALF * x), HALF)


def _tanh_slope_float32(x: float) -> float:
    y = tanh(x)
    return multiply_add(-y, y, ONE)


link_into_callers(tanh, lambda x: _tanh_float32 if x == types.float32 else tanh)
link_into_callers(sigmoid, lambda x: _sigmoid_float32 if x == types.float32 else sigmoid)
link_into_callers(tanh_slope, lambda x: _tanh_slope_float32 if x == types.float32 else tanh_slope)
