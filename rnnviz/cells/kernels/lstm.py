"""The LSTM cell. `a` stacks four blocks in PyTorch's order: input, forget, candidate, output."""

from rnnviz.cells.kernels.activations import ONE, sigmoid, tanh, tanh_slope
from rnnviz.cells.kernels.compiled import kernel
from rnnviz.core.arrays import Array


@kernel
def forward(a: Array, c_before: Array, c: Array, h: Array) -> None:
    """a[4n] = W·z comes in and is overwritten by the gates; c[n] and h[n] go out."""
    n = h.size
    i, f, g, o = a[:n], a[n : 2 * n], a[2 * n : 3 * n], a[3 * n :]
    for gate in (i, f, o):
        for j in range(n):
            gate[j] = sigmoid(gate[j])
    for j in range(n):
        g[j] = tanh(g[j])
    for j in range(n):
        c[j] = f[j] * c_before[j] + i[j] * g[j]  # c_t = f ⊙ c_{t−1} + i ⊙ g
    for j in range(n):
        h[j] = o[j] * tanh(c[j])  # h_t = o ⊙ tanh(c_t)


@kernel
def backward(gates: Array, c_before: Array, c: Array, d_h: Array, d_c: Array, d_a: Array) -> None:
    """d_h[n] comes in; d_a[4n] goes out; d_c[n] moves from c_t to c_{t−1}."""
    n = c.size
    i, f, g, o = gates[:n], gates[n : 2 * n], gates[2 * n : 3 * n], gates[3 * n :]
    d_i, d_f, d_g, d_o = d_a[:n], d_a[n : 2 * n], d_a[2 * n : 3 * n], d_a[3 * n :]
    for j in range(n):  # through h_t = o ⊙ tanh(c_t), with σ′ = σ(1 − σ)
        squashed, slope = tanh(c[j]), tanh_slope(c[j])
        d_o[j] = d_h[j] * squashed * o[j] * (ONE - o[j])
        d_c[j] += d_h[j] * o[j] * slope
    for j in range(n):  # through i ⊙ g
        d_i[j] = d_c[j] * g[j] * i[j] * (ONE - i[j])
        d_g[j] = d_c[j] * i[j] * (ONE - g[j] * g[j])
    for j in range(n):  # through f ⊙ c_{t−1}
        d_f[j] = d_c[j] * c_before[j] * f[j] * (ONE - f[j])
        d_c[j] *= f[j]  # the cell-state path: no weight matrix and no tanh′, only the forget gate
