"""Any cell over time: the forward pass records a tape, and the backward pass reads it a step at a time."""

from typing import NamedTuple

import numpy as np

from rnnviz.cells.kernels import gru, lstm, rnn
from rnnviz.cells.kernels.compiled import kernel
from rnnviz.cells.kernels.products import multiply
from rnnviz.cells.weights import CELL_NUMBER, GRU, LSTM
from rnnviz.core.arrays import Array, aligned_zeros


class Tape(NamedTuple):
    """What the backward pass needs. Index 0 of `z` and `c` holds the state that the pass started from."""

    z: Array  # [T + 1, C, B]  z[t] = [h_t; 1; x_{t+1}; 1]
    gates: Array  # [T, R, B]
    c: Array  # [T + 1, H, B]  LSTM only

    @property
    def h(self) -> Array:
        """h_1 … h_T as [T, H, B]."""
        return self.z[1:, : self.c.shape[1]]


def blank_tape(weights: Array, inputs: int, steps: int, batch: int) -> Tape:
    rows, columns = weights.shape
    hidden = columns - inputs - 2
    z = aligned_zeros((steps + 1, columns, batch), weights.dtype)
    z[:, hidden] = z[:, -1] = 1  # these two rows multiply the biases
    return Tape(z, aligned_zeros((steps, rows, batch), z.dtype), aligned_zeros((steps + 1, hidden, batch), z.dtype))


@kernel
def flat(rows: Array) -> Array:
    """[T, …] as [T, everything else]. A cell's rules go element by element, so they need no batch axis."""
    return rows.reshape(rows.shape[0], rows.shape[1] * rows.shape[2])


@kernel
def forward(cell: int, weights: Array, x: Array, tape: Tape) -> None:
    """Run over x[T, I, B] from the state at the start of the tape."""
    z, a, c, inputs = flat(tape.z), flat(tape.gates), flat(tape.c), flat(x)
    n, batch = c.shape[1], x.shape[2]
    for t in range(len(x)):
        for j in range(inputs.shape[1]):
            z[t, n + batch + j] = inputs[t, j]
        multiply(weights, z[t], a[t])  # a = W·[h_{t−1}; 1; x_t; 1]
        if cell == LSTM:
            lstm.forward(a[t], c[t], c[t + 1], z[t + 1, :n])
        elif cell == GRU:
            gru.forward(a[t], z[t, :n], z[t + 1, :n])
        else:
            rnn.forward(a[t], z[t + 1, :n])


@kernel
def step_back(cell: int, weights: Array, tape: Tape, t: int, d_h: Array, d_c: Array, d_a: Array, d_z: Array) -> None:
    """Carry d_h[n] and d_c[n] back across step t, leaving that step's d_a[R·B] and d_z[C·B].

    `weights` may be W_hh alone, and d_z is then the h rows alone.
    """
    n = d_h.size
    if cell == LSTM:
        lstm.backward(tape.gates[t].ravel(), tape.c[t].ravel(), tape.c[t + 1].ravel(), d_h, d_c, d_a)
    elif cell == GRU:
        gru.backward(tape.gates[t].ravel(), tape.z[t].ravel()[:n], d_h, d_a)
    else:
        rnn.backward(tape.z[t + 1].ravel()[:n], d_h, d_a)
    multiply(weights.T, d_a, d_z)  # d_z = Wᵀ·d_a: the same W at every step, which is the whole trouble
    for j in range(n):
        d_h[j] = d_z[j] + d_h[j] if cell == GRU else d_z[j]


def record(cell: str, weights: Array, x: Array) -> Tape:
    """The tape of x[T, I, B] from a zero state, in float64."""
    weights = np.ascontiguousarray(weights, np.float64)
    steps, inputs, batch = x.shape
    tape = blank_tape(weights, inputs, steps, batch)
    forward(CELL_NUMBER[cell], weights, np.ascontiguousarray(x, np.float64), tape)
    return tape
