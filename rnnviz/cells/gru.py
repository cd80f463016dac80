"""The GRU cell, as PyTorch defines it. W_r and W_u are [H, H + I] and read z = [h_{t−1}; x_t].

The reset gate scales only what the candidate takes from the old state, so the candidate has two matrices:
W_m [H, H] and W_g [H, I]. Each b is [H].
"""

import numpy as np
from scipy.special import expit as sigmoid

from rnnviz.cells import Parameters, State
from rnnviz.core.arrays import Array


def gates(p: Parameters, x: Array, h_prev: Array) -> tuple[Array, Array, Array, Array]:
    """The two gates, the old state's offer m and the candidate, each [H]."""
    z = np.concatenate([h_prev, x])
    r = sigmoid(p["W_r"] @ z + p["b_r"])  # reset gate: how much of the old state the candidate may use
    u = sigmoid(p["W_u"] @ z + p["b_u"])  # update gate: how much of the old state to keep
    m = p["W_m"] @ h_prev + p["b_m"]
    g = np.tanh(p["W_g"] @ x + p["b_g"] + r * m)  # candidate
    return r, u, m, g


def forward(p: Parameters, x: Array, state: State) -> State:
    """One step: from x_t [I] and h_{t−1} [H] to h_t [H]."""
    (h_prev,) = state
    _, u, _, g = gates(p, x, h_prev)
    h = u * h_prev + (1 - u) * g
    return (h,)


def backward(p: Parameters, x: Array, state: State, d_next: State) -> tuple[State, Parameters]:
    """One step back: from the gradient of h_t [H] to those of h_{t−1} [H] and the parameters."""
    (h_prev,), (d_h,) = state, d_next
    r, u, m, g = gates(p, x, h_prev)
    d_u, d_g = d_h * (h_prev - g), d_h * (1 - u)  # h = u·h_prev + (1 − u)·g
    d_a = {"g": d_g * (1 - g**2), "u": d_u * u * (1 - u)}  # tanh′ = 1 − tanh², and σ′ = σ·(1 − σ)
    d_a |= {"m": d_a["g"] * r, "r": d_a["g"] * m * r * (1 - r)}  # g = tanh(… + r·m)
    d_z = p["W_r"].T @ d_a["r"] + p["W_u"].T @ d_a["u"]
    d_h_prev = d_h * u + p["W_m"].T @ d_a["m"] + d_z[: len(h_prev)]  # d_h·u is the gradient highway
    read = {"r": np.concatenate([h_prev, x]), "u": np.concatenate([h_prev, x]), "m": h_prev, "g": x}
    d_p = {f"W_{k}": np.outer(d_a[k], read[k]) for k in d_a} | {f"b_{k}": d_a[k] for k in d_a}
    return (d_h_prev,), d_p
