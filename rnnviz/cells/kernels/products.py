"""The matrix products of BPTT. BLAS does most; for a batch of one, setting it up can cost more than the sums."""

import numpy as np

from rnnviz.cells.kernels.compiled import borrowed, kernel
from rnnviz.core.arrays import Array


@kernel
def add_to(total: Array, addend: Array) -> None:
    for j in range(total.size):
        total[j] += addend[j]


@kernel
def weighted_sum(weights: Array, rows: Array, out: Array) -> None:
    """out[N] = Σ_k weights[k]·rows[k, N]. Four rows a pass, so that `out` is read and written less often."""
    for j in range(out.size):
        out[j] = 0
    fours = len(rows) - len(rows) % 4
    for k in range(0, fours, 4):
        a, b, c, d = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for j in range(out.size):
            out[j] += (a * rows[k, j] + b * rows[k + 1, j]) + (c * rows[k + 2, j] + d * rows[k + 3, j])
    for k in range(fours, len(rows)):
        a = weights[k]
        for j in range(out.size):
            out[j] += a * rows[k, j]


@kernel
def multiply(matrix: Array, columns: Array, out: Array) -> None:
    """out[R·B] = matrix[R, C]·columns[C·B]."""
    rows, width = matrix.shape
    if columns.size > width:
        np.dot(matrix, columns.reshape(width, -1), out.reshape(rows, -1))
    elif matrix.flags.c_contiguous:
        np.dot(matrix, columns, out)
    else:  # stored column by column
        weighted_sum(columns, matrix.T, out)


@kernel
def _side_by_side(steps: Array) -> Array:
    """[T, M, B] as [M, T·B]."""
    length, rows, batch = steps.shape
    wide = np.empty((rows, length, batch), steps.dtype)
    for t in range(length):
        for m in range(rows):
            for b in range(batch):
                wide[m, t, b] = steps[t, m, b]
    return wide.reshape(rows, -1)


@kernel
def sum_of_outer_products(left: Array, right: Array, total: Array) -> None:
    """total[M, N] = Σ_t left[t]·right[t]ᵀ, for left[T, M, B] and right[T, N, B]: one product for the whole window."""
    if left.shape[2] > 1:
        np.dot(_side_by_side(left), _side_by_side(right).T, total)
        return
    left, rows, total = borrowed(left), borrowed(right).reshape(right.shape[:2]), borrowed(total)
    for m in range(len(total)):
        weighted_sum(left[:, m, 0], rows, total[m])
