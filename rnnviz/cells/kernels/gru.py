"""The GRU cell, as PyTorch defines it.

The reset gate scales only the recurrent half of the candidate, so `a` keeps the halves apart. Its four
blocks are reset r, update u, the candidate's input half, and its recurrent half m = W_hn·h_{t−1} + b_hn.
"""

from rnnviz.cells.kernels.activations import ONE, sigmoid, tanh
from rnnviz.cells.kernels.compiled import kernel
from rnnviz.core.arrays import Array


@kernel
def forward(a: Array, h_before: Array, h: Array) -> None:
    """a[4n] = W·z comes in and its first three blocks are overwritten by the gates; h[n] goes out."""
    n = h.size
    r, u, g, m = a[:n], a[n : 2 * n], a[2 * n : 3 * n], a[3 * n :]
    for gate in (r, u):
        for j in range(n):
            gate[j] = sigmoid(gate[j])
    for j in range(n):
        g[j] = tanh(g[j] + r[j] * m[j])
    for j in range(n):
        h[j] = u[j] * h_before[j] + (ONE - u[j]) * g[j]  # h_t = u ⊙ h_{t−1} + (1 − u) ⊙ g


@kernel
def backward(gates: Array, h_before: Array, d_h: Array, d_a: Array) -> None:
    """d_a[4n] goes out; d_h[n] is left holding the part that reaches h_{t−1} without passing W."""
    n = h_before.size
    r, u, g, m = gates[:n], gates[n : 2 * n], gates[2 * n : 3 * n], gates[3 * n :]
    d_r, d_u, d_g, d_m = d_a[:n], d_a[n : 2 * n], d_a[2 * n : 3 * n], d_a[3 * n :]
    for j in range(n):  # through h_t
        d_u[j] = d_h[j] * (h_before[j] - g[j]) * u[j] * (ONE - u[j])
        d_g[j] = d_h[j] * (ONE - u[j]) * (ONE - g[j] * g[j])
    for j in range(n):  # through r ⊙ m
        d_r[j] = d_g[j] * m[j] * r[j] * (ONE - r[j])
        d_m[j] = d_g[j] * r[j]
    for j in range(n):
        d_h[j] *= u[j]  # the update gate does the job of the LSTM's forget gate
