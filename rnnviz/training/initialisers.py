"""Starts that favour a long memory. Each overwrites some of a cell's PyTorch tensors."""

from collections.abc import Mapping

import numpy as np

from rnnviz.core.arrays import Array


def set_orthogonal(tensors: Mapping[str, Array], rng: np.random.Generator) -> None:
    """Each square block of W_hh becomes a uniformly random orthogonal matrix, whose singular values are all 1."""
    hidden = tensors["weight_hh"].shape[1]
    for block in tensors["weight_hh"].reshape(-1, hidden, hidden):
        q, r = np.linalg.qr(rng.standard_normal((hidden, hidden)))
        block[:] = q * np.sign(np.diag(r))  # without the signs, QR favours some rotations


def set_chrono(cell: str, tensors: Mapping[str, Array], longest: int, rng: np.random.Generator) -> None:
    """b_f = log U[1, T_max − 1] and b_i = −b_f (Tallec and Ollivier 2018), so a unit forgets in 2 to T_max steps.

    A GRU's update gate is its forget gate, and its input gate is 1 minus that already.
    """
    if cell == "rnn":
        raise ValueError("Chrono initialisation sets gate biases, and an RNN has no gates. Choose an LSTM or a GRU.")
    hidden = tensors["weight_hh"].shape[1]
    bias = np.log(rng.uniform(1, max(1, longest - 1), hidden))
    for name in ("bias_ih", "bias_hh"):  # PyTorch adds the two, so each takes half
        tensors[name][hidden : 2 * hidden] = bias / 2
        if cell == "lstm":
            tensors[name][:hidden] = -bias / 2
