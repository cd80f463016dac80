"""A cell's four PyTorch tensors, laid side by side as one matrix W = [W_hh | b_hh | W_ih | b_ih]."""

from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np

from rnnviz.core.arrays import Array

Cell = Literal["rnn", "gru", "lstm"]

# Kernels choose the cell by a branch on its number: a kernel passed as an argument cannot be cached.
RNN, GRU, LSTM = range(3)
CELL_NUMBER = {"rnn": RNN, "gru": GRU, "lstm": LSTM}
GATE_NAMES = {"rnn": (), "gru": ("reset", "update", "candidate"), "lstm": ("input", "forget", "candidate", "output")}


def draw(cell: str, inputs: int, hidden: int, uniform: Callable[[float, tuple[int, ...]], Array]) -> dict[str, Array]:
    """PyTorch's default initialisation, in its order and shapes. `uniform(k, shape)` draws from ±k."""
    rows = max(1, len(GATE_NAMES[cell])) * hidden
    shapes = {"weight_ih": (rows, inputs), "weight_hh": (rows, hidden), "bias_ih": (rows,), "bias_hh": (rows,)}
    return {name: uniform(1 / hidden**0.5, shape) for name, shape in shapes.items()}


def set_forget_bias(tensors: Mapping[str, Array], bias: float) -> None:
    """PyTorch adds its two bias vectors, so each takes half. Block 1 is also a GRU's update gate."""
    hidden = tensors["weight_hh"].shape[1]
    for name in ("bias_ih", "bias_hh"):
        tensors[name][hidden : 2 * hidden] = bias / 2


def pack(cell: str, tensors: Mapping[str, Array]) -> Array:
    """W[R, C] from PyTorch's tensors."""
    recurrent = np.column_stack([tensors["weight_hh"], tensors["bias_hh"]])
    incoming = np.column_stack([tensors["weight_ih"], tensors["bias_ih"]])
    if cell == "gru":  # the candidate's two halves get a block each, with zeros opposite
        hidden = tensors["weight_hh"].shape[1]
        recurrent = np.insert(recurrent, [2 * hidden] * hidden, 0, axis=0)
        incoming = np.insert(incoming, [3 * hidden] * hidden, 0, axis=0)
    return np.hstack([recurrent, incoming])


def unpack(cell: str, weights: Array) -> dict[str, Array]:
    """PyTorch's tensors from W[R, C]."""
    hidden = len(weights) // (1 if cell == "rnn" else 4)
    recurrent, incoming = np.hsplit(weights, [hidden + 1])
    if cell == "gru":
        recurrent = np.delete(recurrent, np.s_[2 * hidden : 3 * hidden], axis=0)
        incoming = incoming[: 3 * hidden]
    return {
        "weight_ih": incoming[:, :-1],
        "weight_hh": recurrent[:, :-1],
        "bias_ih": incoming[:, -1],
        "bias_hh": recurrent[:, -1],
    }
