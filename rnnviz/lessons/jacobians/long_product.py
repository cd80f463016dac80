"""Every singular value of a long product of matrices, the small ones too.

Multiplied out, a product loses whatever is below 10⁻¹⁶ of its largest part, and in the end overflows. So it is kept
as Q · diag(10^size) · rows: Q has orthonormal columns, `rows` is well conditioned, and all the range is in `size`.
"""

import numpy as np
from scipy.linalg import lapack

from rnnviz.core.arrays import Array

REACH, MARGIN = 200, 25  # in powers of ten: the span that one SVD settles, and a gap that neither side can feel


class LongProduct:
    """It starts as the n × n identity."""

    def __init__(self, n: int) -> None:
        self.q, self.size, self.rows = np.eye(n), np.zeros(n), np.eye(n)  # size runs from largest to smallest

    def multiply(self, factor: Array) -> None:
        """product ← factor · product. A row of zeros, as from a ReLU that is off, can lower the rank for good."""
        moved = factor @ self.q
        live, kept = np.flatnonzero(moved.any(axis=1)), moved.any(axis=0)
        moved = moved[live][:, kept]
        strongest = pivot_order(moved)
        q, r = np.linalg.qr(moved[strongest])
        size, rank = self.size[kept], len(r)
        # R · diag(10^size) = diag(10^size) · U, where U_ij = R_ij · 10^(size_j − size_i) is 0 unless j ≥ i.
        rows = (r * 10 ** np.minimum(size - size[:rank, None], 0)) @ self.rows[kept]
        lengths = np.sqrt((rows * rows).sum(axis=1))
        size = size[:rank] + np.log10(lengths)
        order = np.argsort(-size)
        self.q = np.zeros((len(factor), rank))
        self.q[live[strongest]], self.size, self.rows = q[:, order], size[order], (rows / lengths[:, None])[order]

    def log10_singular_values(self) -> Array:
        """Largest first, and −inf for an exact 0. `size` alone only estimates them."""
        values, done = np.full(len(self.q), -np.inf), 0
        while done < len(self.size):
            # Far larger rows matter only by their directions, and far smaller ones not at all, so both can be moved
            # to within float64's range without changing the values between.
            middle, edge = self.size[done] - REACH / 2, REACH / 2 + MARGIN
            scaled = self.rows.T * 10 ** np.clip(self.size - middle, -edge, edge)
            end = int(np.count_nonzero(self.size >= middle - REACH / 2))
            values[done:end] = middle + np.log10(jacobi_singular_values(scaled)[done:end])
            done = end
        return values


def pivot_order(matrix: Array) -> list[int]:
    """For each column in turn, its strongest remaining row. In this order QR keeps faint rows and exact zeros."""
    order = list(range(len(matrix)))
    for row, other in enumerate(lapack.dgetrf(matrix)[1].tolist() if matrix.size else []):
        order[row], order[other] = order[other], order[row]
    return order


def jacobi_singular_values(columns: Array) -> Array:
    """Unlike the usual SVD, Jacobi's finds each value to its own relative accuracy, however the columns are scaled."""
    values, _, _, work, _, _ = lapack.dgejsv(columns, joba=0, jobu=3, jobv=3, jobr=0, jobt=0, jobp=0)
    return np.asarray(values * (work[0] / work[1]))
