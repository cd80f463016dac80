"""How much gradient reaches each input, carried in the log domain so that 1e−366 is still a number."""

import math

import numpy as np

from rnnviz.cells.kernels.compiled import kernel
from rnnviz.cells.kernels.instructions import flat
from rnnviz.cells.kernels.products import multiply
from rnnviz.cells.kernels.unroll import Tape, step_back, transposed
from rnnviz.cells.weights import CELL_NUMBER
from rnnviz.core.arrays import Array, aligned_zeros


@kernel
def _largest(values: Array) -> float:
    largest = 0.0
    for j in range(values.size):
        largest = abs(values[j]) if abs(values[j]) > largest else largest
    return largest


@kernel
def _log10_norm(values: Array) -> float:
    largest = _largest(values)  # squaring 1e−200 would underflow
    if largest == 0:
        return -math.inf
    total = 0.0
    for j in range(values.size):
        total += (values[j] / largest) * (values[j] / largest)
    return math.log10(largest) + math.log10(total) / 2


@kernel
def carry_back(
    cell: int, w_t: Array, tape: Tape, readout: Array, every_step: bool, room: tuple[Array, ...], log10_norm: Array
) -> None:
    """BPTT with the gradient kept as 10^scale × a direction whose largest element is 1."""
    d_state, d_a, d_x = room  # zeros: [2·H, B] for d_h and d_c, [R, B] and [I, B]
    hidden, last = len(d_state) // 2, len(log10_norm) - 1
    direction, scale = flat(d_state), 0.0
    for t in range(last, -1, -1):
        if every_step or t == last:  # this state is in the loss: add the readout, at the larger of the two scales
            larger = scale if scale > 0 else 0.0
            carried, added = 10.0 ** (scale - larger), 10.0**-larger
            for j in range(direction.size):
                direction[j] = carried * direction[j] + added * readout[j]
            scale = larger
        step_back(cell, w_t, tape, t, d_state[:hidden], d_state[hidden:], d_a)
        multiply(w_t[hidden + 1 : -1], d_a, d_x, False)  # d_x = W_ihᵀ·d_a
        log10_norm[t] = scale + _log10_norm(flat(d_x))
        largest = _largest(direction)
        if largest > 0:
            for j in range(direction.size):
                direction[j] /= largest
            scale += math.log10(largest)


def log10_input_gradient(
    cell: str, weights: Array, tape: Tape, readout: Array, every_step: bool = False, steps: int | None = None
) -> Array:
    """log10 ‖∂loss/∂x_t‖₂ for each t, first input first, as a root mean square over the batch.

    The loss is readout[H]·h_T, or its sum over all steps. `steps` ends the sequence early.
    """
    (rows, columns), (_, hidden, batch) = weights.shape, tape.c.shape
    log10_norm = np.empty(len(tape.gates) if steps is None else steps)
    readout = np.repeat(np.concatenate([readout, np.zeros(hidden)]), batch)  # of h, and none of c
    room = tuple(aligned_zeros((size, batch), np.float64) for size in (2 * hidden, rows, columns - hidden - 2))
    carry_back(CELL_NUMBER[cell], transposed(weights), tape, readout, every_step, room, log10_norm)
    return np.asarray(log10_norm - np.log10(batch) / 2)
