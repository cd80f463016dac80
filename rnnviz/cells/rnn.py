"""The plain RNN cell of Elman (1990). W_hh is [H, H], W_xh is [H, I], and b is [H]."""

import numpy as np

from rnnviz.cells import Parameters, State
from rnnviz.core.arrays import Array


def forward(p: Parameters, x: Array, state: State) -> State:
    """One step: from x_t [I] and h_{t−1} [H] to h_t [H]."""
    (h_prev,) = state
    h = np.tanh(p["W_hh"] @ h_prev + p["W_xh"] @ x + p["b"])
    return (h,)


def backward(p: Parameters, x: Array, state: State, d_next: State) -> tuple[State, Parameters]:
    """One step back: from the gradient of h_t [H] to those of h_{t−1} [H] and the parameters."""
    (h_prev,), (h,), (d_h,) = state, forward(p, x, state), d_next
    d_a = d_h * (1 - h**2)  # h = tanh(a), and tanh′ = 1 − h²
    d_h_prev = p["W_hh"].T @ d_a  # a = W_hh·h_prev + W_xh·x + b: the same W_hh at every step
    return (d_h_prev,), {"W_hh": np.outer(d_a, h_prev), "W_xh": np.outer(d_a, x), "b": d_a}
