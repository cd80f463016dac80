"""tanh and σ for kernels: the maths library's in float64, a form that vectorises in float32."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from rnnviz.cells.kernels.compiled import OPTIONS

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


def _tanh_float32(x: float) -> float:
    # tanh u ≈ p/q at u = x/2, from Lambert's continued fraction; then tanh 2u = 2pq / (p² + q²).
    u = HALF * x
    s = u * u
    p = u * (f32(135135) + s * (f32(17325) + s * (f32(378) + s)))
    q = f32(135135) + s * (f32(62370) + s * (f32(3150) + s * f32(28)))
    y: float = f32(2) * p * q / (p * p + q * q)
    y = ONE if (x > f32(9)) | (y > ONE) else y  # comparisons with NaN are false, so NaN passes through
    return -ONE if (x < f32(-9)) | (y < -ONE) else y


def _sigmoid_float32(x: float) -> float:
    y: float = HALF + HALF * tanh(HALF * x)
    return y


def _tanh_slope_float32(x: float) -> float:
    y = tanh(x)
    slope: float = ONE - y * y
    return slope


def _compile_by_precision(exact: Callable[[float], float], fast: Callable[[float], float]) -> None:
    def choose(x: float) -> Callable[[float], float]:
        return fast if x == types.float32 else exact  # Numba calls this with the argument's type

    overload(exact, jit_options={**OPTIONS, "forceinline": True})(choose)


_compile_by_precision(tanh, _tanh_float32)
_compile_by_precision(sigmoid, _sigmoid_float32)
_compile_by_precision(tanh_slope, _tanh_slope_float32)
