"""Backpropagation through time for a cell with a linear head, and the compiled loop around it."""

import math
from typing import NamedTuple

from rnnviz.cells.kernels.compiled import kernel
from rnnviz.cells.kernels.instructions import dot, flat
from rnnviz.cells.kernels.products import clear, copy, multiply, sum_of_outer_products
from rnnviz.cells.kernels.unroll import Tape, forward, step_back
from rnnviz.cells.weights import GRU
from rnnviz.core.arrays import Array, aligned_zeros
from rnnviz.training.losses import count_targets, cross_entropy, squared_error
from rnnviz.training.optimisers import adam, clip, flush_all, sgd


class Parameters(NamedTuple):
    """One vector for the optimiser, and two views into it. A gradient has the same form."""

    vector: Array
    w_t: Array  # [C, R]  Wᵀ: R is long and even, which suits vector instructions
    head: Array  # [K, H + 1]  y_t = head·[h_t; 1]

    @property
    def weights(self) -> Array:
        """W[R, C]."""
        return self.w_t.T


class Room(NamedTuple):
    """The arrays that the backward pass works in."""

    d_a: Array  # [T, R, B]
    d_y: Array  # [T, K, B]
    y: Array  # [K, B]
    d_h: Array  # [H, B]
    d_c: Array  # [H, B]
    spare: Array  # [B, at least R and H + 1]


def blank_room(tape: Tape, outputs: int) -> Room:
    (steps, rows, batch), state = tape.gates.shape, tape.c.shape[1:]
    spare = batch, rows + 16  # a whole cache line more, so that its rows start on one if R's do
    shapes = (steps, rows, batch), (steps, outputs, batch), (outputs, batch), state, state, spare
    return Room(*(aligned_zeros(shape, tape.gates.dtype) for shape in shapes))


class Rules(NamedTuple):
    cell: int
    classify: bool  # cross-entropy, or else squared error
    average: bool  # the gradient of the mean loss, or else of the sum
    carry_state: bool  # each window starts from the state that the last one left
    use_adam: bool
    lr: float
    clip: float  # inf: off


@kernel
def backward(
    rules: Rules, model: Parameters, tape: Tape, targets: Array, gradient: Parameters, room: Room
) -> tuple[float, float]:
    """Fill `gradient` for the window on the tape and targets[T, B]. Returns mean loss and accuracy."""
    d_a, d_y, y, d_h, d_c, spare = room
    steps, hidden, asked = len(targets), len(d_h), count_targets(flat(targets))
    weight = 1 / asked if rules.average else 1.0
    clear(flat(d_y))
    # Truncation is these two lines: no gradient arrives from later windows.
    clear(flat(d_h))
    clear(flat(d_c))
    loss, right, first_target = 0.0, 0, steps
    for t in range(steps - 1, -1, -1):
        if count_targets(targets[t]):
            first_target = t
            multiply(model.head, tape.z[t + 1, : hidden + 1], y, False)  # y_t = head·[h_t; 1]
            if rules.classify:
                step_loss, step_right = cross_entropy(y, targets[t], weight, d_y[t])
                loss, right = loss + step_loss, right + step_right
            else:
                loss += squared_error(y, targets[t], weight, d_y[t])
            multiply(model.head.T[:hidden], d_y[t], d_h, True)  # d_h += headᵀ·d_y
        step_back(rules.cell, model.w_t, tape, t, d_h, d_c, d_a[t])
        flush_all(flat(d_h))
        flush_all(flat(d_c))
    # Every step used the same W, so its gradient is a sum over steps: Σ_t d_a_t·z_tᵀ. The head's likewise.
    sum_of_outer_products(tape.z[:steps], d_a, gradient.w_t, spare)
    sum_of_outer_products(d_y[first_target:], tape.z[first_target + 1 :, : hidden + 1], gradient.head, spare)
    if rules.cell == GRU:  # the zeros that keep the candidate's halves apart are not parameters
        for column in range(len(gradient.w_t)):
            block = 2 if column <= hidden else 3
            clear(gradient.w_t[column, block * hidden : (block + 1) * hidden])
    return loss / asked, right / asked


@kernel
def train_windows(
    rules: Rules,
    model: Parameters,
    gradient: Parameters,
    moments: tuple[Array, Array],  # Adam's running means
    tape: Tape,
    room: Room,
    x: Array,  # [updates, T, I, B]
    targets: Array,  # [updates, T, B]
    history: Array,  # [3, all updates]  loss, accuracy, raw gradient norm
    done: int,  # updates before these
) -> int:
    """One update for each window. Returns how many were made, which is fewer if the run died."""
    for update in range(len(x)):
        forward(rules.cell, model.w_t, x[update], tape)
        loss, accuracy = backward(rules, model, tape, targets[update], gradient, room)
        norm = clip(gradient.vector, dot(gradient.vector, gradient.vector), rules.clip)
        if not math.isfinite(loss + norm):
            return update
        count = done + update
        history[0, count], history[1, count], history[2, count] = loss, accuracy, norm
        if rules.use_adam:
            adam(model.vector, gradient.vector, rules.lr, moments[0], moments[1], count + 1)
        else:
            sgd(model.vector, gradient.vector, rules.lr)
        if rules.carry_state:  # the state crosses the boundary, though the gradient does not
            copy(flat(tape.z[-1]), flat(tape.z[0]))
            copy(flat(tape.c[-1]), flat(tape.c[0]))
    return len(x)
