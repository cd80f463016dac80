"""The kinds of recurrent matrix. Each is drawn with a spectral radius of 1, so that a gain sets it exactly."""

import numpy as np

from rnnviz.core.arrays import Array

MATRIX_LABELS = {
    "gaussian": "Gaussian",
    "orthogonal": "Orthogonal",
    "identity": "Identity",
    "unitary": "Unitary",
    "nonnormal": "Non-normal",
}
# Four pools of units. Each keeps a share of its own activity and hands all of it on to the next.
CHAIN = np.diag([1, 0.95, 0.9, 0.85]) + np.eye(4, k=-1)


def rotation(normals: Array) -> Array:
    """A uniformly random orthogonal matrix, or a unitary one if the draws are complex."""
    q, r = np.linalg.qr(normals)
    return np.asarray(q * np.diag(r) / np.abs(np.diag(r)))  # QR's own choice of signs would bias it


def draw(kind: str, size: int, seed: int) -> Array:
    first, second = np.random.default_rng([seed, 0]).standard_normal((2, size, size))
    if kind == "gaussian":
        return np.asarray(first / np.abs(np.linalg.eigvals(first)).max())
    if kind == "orthogonal":
        return rotation(first)
    if kind == "unitary":
        return rotation(first + 1j * second)
    if kind == "nonnormal":
        pool, basis = -(-size // len(CHAIN)), rotation(first)
        return np.asarray(basis @ np.kron(CHAIN, rotation(second[:pool, :pool]))[:size, :size] @ basis.T)
    return np.eye(size)


def as_real(matrix: Array) -> Array:
    """A complex matrix as it acts on [real parts; imaginary parts]."""
    if np.iscomplexobj(matrix):
        return np.block([[matrix.real, -matrix.imag], [matrix.imag, matrix.real]])
    return matrix
