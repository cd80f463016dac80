"""Any cell over time: the forward pass records a tape, and the backward pass reads it a step at a time."""

from typing import NamedTuple

import numpy as np

from rnnviz.cells.kernels import gru, lstm, rnn
from rnnviz.cells.kernels.compiled import kernel
from rnnviz.cells.kernels.instructions import flat
from rnnviz.cells.kernels.products import copy, multiply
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
def forward(cell: int, w_t: Array, x: Array, tape: Tape) -> None:
    """Run over x[T, I, B] from the state at the start of the tape. w_t[C, R] is Wᵀ."""
    _, hidden, batch = tape.c.shape
    n = hidden * batch  # a cell's rules go element by element, so they need no batch axis
    for t in range(len(x)):
        copy(flat(x[t]), flat(tape.z[t])[n + batch :])
        multiply(w_t.T, tape.z[t], tape.gates[t], False)  # a = W·[h_{t−1}; 1; x_t; 1]
        a, h = flat(tape.gates[t]), flat(tape.z[t + 1])[:n]
        if cell == LSTM:
            lstm.forward(a, flat(tape.c[t]), flat(tape.c[t + 1]), h)
        elif cell == GRU:
            gru.forward(a, flat(tape.z[t])[:n], h)
        else:
            rnn.forward(a, h)


@kernel
def step_back(cell: int, w_t: Array, tape: Tape, t: int, d_h: Array, d_c: Array, d_a: Array) -> None:
    """Carry d_h[H, B] and d_c[H, B] back across step t, leaving that step's d_a[R, B]. w_t[C, R] is Wᵀ."""
    n, gates = d_h.size, flat(tape.gates[t])
    if cell == LSTM:
        lstm.backward(gates, flat(tape.c[t]), flat(tape.c[t + 1]), flat(d_h), flat(d_c), flat(d_a))
    elif cell == GRU:
        gru.backward(gates, flat(tape.z[t])[:n], flat(d_h), flat(d_a))
    else:
        rnn.backward(flat(tape.z[t + 1])[:n], flat(d_h), flat(d_a))
    if t > 0:  # nothing uses the gradient of the state that the pass started from
        # d_h = W_hhᵀ·d_a: the same W at every step, which is the whole trouble. A GRU adds it to its direct path.
        multiply(w_t[: len(d_h)], d_a, d_h, cell == GRU)


def transposed(weights: Array) -> Array:
    """Wᵀ in float64, as the kernels take it."""
    w_t = aligned_zeros(weights.T.shape, np.float64)
    w_t[:] = weights.T
    return w_t


def record(cell: str, weights: Array, x: Array) -> Tape:
    """The tape of x[T, I, B] from a zero state, in float64."""
    w_t, (steps, inputs, batch) = transposed(weights), x.shape
    tape = blank_tape(w_t.T, inputs, steps, batch)
    # Numba would compile anew for another layout, and for an array that is not writable.
    forward(CELL_NUMBER[cell], w_t, np.require(x, np.float64, ["C", "W"]), tape)
    return tape
