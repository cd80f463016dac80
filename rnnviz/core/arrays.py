"""Array types and the few statistics that every layer shares."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + 64, np.uint8)
    start = -buffer.ctypes.data % 64
    return buffer[start : start + size].view(dtype).reshape(shape)


def quantiles(runs: Array, shares: tuple[float, ...] = (0.0, 0.5, 1.0)) -> Array:
    """Quantiles over axis 0, of the runs that have a value there. NaN where none has.

    np.nanquantile gives the same, but loops over the columns in Python.
    """
    ordered = np.sort(runs, axis=0)  # NaN sorts last
    last = np.maximum((~np.isnan(runs)).sum(axis=0) - 1, 0)
    rank = np.multiply.outer(shares, last)
    below = np.take_along_axis(ordered, np.floor(rank).astype(int), axis=0)
    above = np.take_along_axis(ordered, np.ceil(rank).astype(int), axis=0)
    weight = rank % 1
    with np.errstate(invalid="ignore"):  # 0·inf
        return np.where(weight == 0, below, (1 - weight) * below + weight * above)


def median(runs: Array) -> Array:
    return np.asarray(quantiles(runs, (0.5,))[0])


def log10(values: Array | float) -> Array:
    """log10 |values| in float64, with −inf for 0 and no warning."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log10(np.abs(np.asarray(values, dtype=np.float64))))


def padded(rows: list[Array], length: int) -> Array:
    """Rows of unequal length as one run × length array, NaN where a row has ended."""
    table = np.full((len(rows), length), np.nan)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table
