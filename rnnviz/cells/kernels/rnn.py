"""The Elman cell: h_t = tanh(W_hh·h_{t−1} + W_xh·x_t + b)."""

from rnnviz.cells.kernels.activations import ONE, tanh
from rnnviz.cells.kernels.compiled import kernel
from rnnviz.core.arrays import Array


@kernel
def forward(a: Array, h: Array) -> None:
    """a[n] = W·z comes in; h[n] goes out."""
    for j in range(h.size):
        h[j] = tanh(a[j])


@kernel
def backward(h: Array, d_h: Array, d_a: Array) -> None:
    """d_h[n] comes in; d_a[n] goes out. The only way back to h_{t−1} is through W."""
    for j in range(h.size):
        d_a[j] = d_h[j] * (ONE - h[j] * h[j])  # tanh′ = 1 − h²
