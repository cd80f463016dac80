"""The three matrix products of BPTT. A batch of one has its own, faster, BLAS routine."""

import numpy as np

from rnnviz.arrays import Array
from rnnviz.cells.compiled import kernel


@kernel
def add_to(total: Array, addend: Array) -> None:
    for j in range(total.size):
        total[j] += addend[j]


@kernel
def multiply(matrix: Array, columns: Array, out: Array) -> None:
    """out[R·B] = matrix[R, C]·columns[C·B]."""
    rows, width = matrix.shape
    if columns.size == width:
        np.dot(matrix, columns, out)
    else:
        np.dot(matrix, columns.reshape(width, -1), out.reshape(rows, -1))


@kernel
def sum_of_outer_products(left: Array, right: Array, total: Array) -> None:
    """total[M, N] = Σ_t left[t]·right[t]ᵀ, for left[T, M, B] and right[T, N, B]."""
    steps, rows, batch = left.shape
    if batch == 1:  # one matrix product serves the whole window
        np.dot(left.reshape(steps, rows).T, right.reshape(steps, right.shape[1]), total)
        return
    product = np.empty_like(total)
    np.dot(left[0], right[0].T, total)
    for t in range(1, steps):
        np.dot(left[t], right[t].T, product)
        add_to(total.ravel(), product.ravel())
