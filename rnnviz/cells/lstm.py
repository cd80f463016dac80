"""The LSTM cell. Each W is [H, H + I] and reads z = [h_{t−1}; x_t]. Each b is [H]."""

import numpy as np
from scipy.special import expit as sigmoid

from rnnviz.cells import Parameters, State
from rnnviz.core.arrays import Array


def gates(p: Parameters, z: Array) -> tuple[Array, Array, Array, Array]:
    """The three gates and the candidate, each [H], from z [H + I]."""
    f = sigmoid(p["W_f"] @ z + p["b_f"])  # forget gate: how much of the cell state to keep
    i = sigmoid(p["W_i"] @ z + p["b_i"])  # input gate: how much of the candidate to add
    g = np.tanh(p["W_g"] @ z + p["b_g"])  # candidate: what there is to add
    o = sigmoid(p["W_o"] @ z + p["b_o"])  # output gate: how much of the cell state to show
    return f, i, g, o


def forward(p: Parameters, x: Array, state: State) -> State:
    """One step: from x_t [I], h_{t−1} [H] and c_{t−1} [H] to h_t and c_t."""
    h_prev, c_prev = state
    f, i, g, o = gates(p, np.concatenate([h_prev, x]))
    c = f * c_prev + i * g
    h = o * np.tanh(c)
    return h, c


def backward(p: Parameters, x: Array, state: State, d_next: State) -> tuple[State, Parameters]:
    """One step back: from the gradients of h_t and c_t [H] to those of h_{t−1}, c_{t−1} and the parameters."""
    (h_prev, c_prev), (_, c), (d_h, d_c) = state, forward(p, x, state), d_next
    z = np.concatenate([h_prev, x])
    f, i, g, o = gates(p, z)
    d_o, d_c = d_h * np.tanh(c), d_c + d_h * o * (1 - np.tanh(c) ** 2)  # h = o·tanh(c)
    d_f, d_i, d_g = d_c * c_prev, d_c * g, d_c * i  # c = f·c_prev + i·g
    d_c_prev = d_c * f  # the gradient highway: no weight matrix and no tanh′, only the forget gate
    # Back through each gate's activation: σ′ = σ·(1 − σ), and tanh′ = 1 − tanh².
    d_a = {"f": d_f * f * (1 - f), "i": d_i * i * (1 - i), "g": d_g * (1 - g**2), "o": d_o * o * (1 - o)}
    d_z = np.sum([p[f"W_{gate}"].T @ d_a[gate] for gate in d_a], axis=0)  # a = W·z + b, for each gate
    d_p = {f"W_{gate}": np.outer(d_a[gate], z) for gate in d_a} | {f"b_{gate}": d_a[gate] for gate in d_a}
    return (d_z[: len(h_prev)], d_c_prev), d_p
