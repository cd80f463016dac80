"""How much gradient reaches each input, carried in the log domain so that 1e−366 is still a number."""

import numpy as np

from rnnviz.cells.kernels.compiled import kernel
from rnnviz.cells.kernels.unroll import Tape, step_back
from rnnviz.cells.weights import CELL_NUMBER
from rnnviz.core.arrays import Array


@kernel
def _largest(values: Array) -> float:
    largest = 0.0
    for value in values:
        largest = max(largest, abs(value))
    return largest


@kernel
def _log10_norm(values: Array) -> float:
    largest = _largest(values)  # squaring 1e−200 would underflow
    if largest == 0:
        return -np.inf
    total = 0.0
    for value in values:
        total += (value / largest) ** 2
    return float(np.log10(largest) + np.log10(total) / 2)


@kernel
def carry_back(cell: int, weights: Array, tape: Tape, readout: Array, every_step: bool, log10_norm: Array) -> None:
    """BPTT with the gradient kept as 10^scale × a direction whose largest element is 1."""
    _, hidden, batch = tape.c.shape
    n, last = hidden * batch, len(log10_norm) - 1
    direction, scale = np.zeros(2 * n), 0.0
    d_h, d_c = direction[:n], direction[n:]
    d_a, d_z = np.empty(tape.gates[0].size), np.empty(tape.z[0].size)
    for t in range(last, -1, -1):
        if every_step or t == last:  # this state is in the loss: add the readout, at the larger of the two scales
            larger = max(scale, 0.0)
            carried, added = 10.0 ** (scale - larger), 10.0**-larger
            for j in range(n):
                d_h[j] = carried * d_h[j] + added * readout[j]
                d_c[j] = carried * d_c[j]
            scale = larger
        step_back(cell, weights, tape, t, d_h, d_c, d_a, d_z)
        log10_norm[t] = scale + _log10_norm(d_z[n + batch : d_z.size - batch])  # the x rows of z
        largest = _largest(direction)
        if largest > 0:
            for j in range(2 * n):
                direction[j] /= largest
            scale += np.log10(largest)


def log10_input_gradient(
    cell: str, weights: Array, tape: Tape, readout: Array, every_step: bool = False, steps: int | None = None
) -> Array:
    """log10 ‖∂loss/∂x_t‖₂ for each t, first input first, as a root mean square over the batch.

    The loss is readout[H]·h_T, or its sum over all steps. `steps` ends the sequence early.
    """
    batch = tape.c.shape[2]
    log10_norm = np.empty(len(tape.gates) if steps is None else steps)
    weights, readout = np.ascontiguousarray(weights, np.float64), np.repeat(readout.astype(np.float64), batch)
    carry_back(CELL_NUMBER[cell], weights, tape, readout, every_step, log10_norm)
    return np.asarray(log10_norm - np.log10(batch) / 2)
