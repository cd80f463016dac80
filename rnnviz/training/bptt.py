"""Backpropagation through time for a cell with a linear head, and the compiled loop around it."""

import math
from typing import NamedTuple

import numpy as np

from rnnviz.cells.kernels.compiled import borrowed, kernel
from rnnviz.cells.kernels.products import add_to, multiply, sum_of_outer_products
from rnnviz.cells.kernels.unroll import Tape, forward, step_back
from rnnviz.cells.weights import GRU
from rnnviz.core.arrays import Array
from rnnviz.training.losses import count_targets, cross_entropy, squared_error
from rnnviz.training.optimisers import adam, clip_norm, flush, sgd


class Parameters(NamedTuple):
    """One vector for the optimiser, and two views into it. A gradient has the same form."""

    vector: Array
    weights: Array  # [R, C], stored column by column: R is long and even, which suits vector instructions
    head: Array  # [K, H + 1]  y_t = head·[h_t; 1]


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
    rules: Rules, model: Parameters, tape: Tape, targets: Array, gradient: Parameters, d_a: Array
) -> tuple[float, float]:
    """Fill `gradient` for the window on the tape and targets[T, B]. Returns mean loss and accuracy."""
    steps, batch = targets.shape
    hidden, outputs = tape.c.shape[1], len(model.head)
    asked = count_targets(targets.ravel())
    weight = 1 / asked if rules.average else 1.0
    y, d_y = np.empty((outputs, batch), np.float32), np.zeros((steps, outputs, batch), np.float32)
    d_z, d_read = np.empty(hidden * batch, np.float32), np.empty((hidden + 1) * batch, np.float32)
    rows = len(model.weights)
    w_hh = model.vector[: hidden * rows].reshape(hidden, rows).T  # training needs no gradient for the inputs
    # Truncation is this line: no gradient arrives from later windows.
    d_h, d_c = np.zeros(hidden * batch, np.float32), np.zeros(hidden * batch, np.float32)
    loss, right, first_target = 0.0, 0, steps
    for t in range(steps - 1, -1, -1):
        if count_targets(targets[t]):
            first_target = t
            multiply(model.head, tape.z[t + 1, : hidden + 1].ravel(), y.ravel())  # y_t = head·[h_t; 1]
            if rules.classify:
                step_loss, step_right = cross_entropy(y, targets[t], weight, d_y[t])
                loss, right = loss + step_loss, right + step_right
            else:
                loss += squared_error(y, targets[t], weight, d_y[t])
            multiply(model.head.T, d_y[t].ravel(), d_read)
            add_to(d_h, d_read)
        step_back(rules.cell, w_hh, tape, t, d_h, d_c, d_a[t].ravel(), d_z)
        for j in range(d_h.size):
            d_h[j], d_c[j] = flush(d_h[j]), flush(d_c[j])
    # Every step used the same W, so its gradient is a sum over steps: Σ_t d_a_t·z_tᵀ. The head's likewise.
    d_weights = gradient.vector[: model.weights.size].reshape(-1, rows)
    sum_of_outer_products(tape.z[:steps], d_a, d_weights)
    d_head = np.empty((outputs, tape.z.shape[1]), np.float32)
    sum_of_outer_products(d_y[first_target:], tape.z[first_target + 1 :], d_head)
    for k in range(outputs):
        for j in range(hidden + 1):
            gradient.head[k, j] = d_head[k, j]
    if rules.cell == GRU:  # the zeros that keep the candidate's halves apart are not parameters
        gradient.weights[2 * hidden : 3 * hidden, : hidden + 1] = 0
        gradient.weights[3 * hidden :, hidden + 1 :] = 0
    return loss / asked, right / asked


@kernel
def train_windows(
    rules: Rules,
    model: Parameters,
    gradient: Parameters,
    moments: tuple[Array, Array],  # Adam's running means
    tape: Tape,
    d_a: Array,  # [T, R, B]  room for the backward pass
    x: Array,  # [updates, T, I, B]
    targets: Array,  # [updates, T, B]
    history: Array,  # [3, all updates]  loss, accuracy, raw gradient norm
    done: int,  # updates before these
) -> int:
    """One update for each window. Returns how many were made, which is fewer if the run died."""
    model = Parameters(borrowed(model.vector), borrowed(model.weights), borrowed(model.head))
    tape, d_a = Tape(borrowed(tape.z), borrowed(tape.gates), borrowed(tape.c)), borrowed(d_a)
    x, targets = borrowed(x), borrowed(targets)
    _, hidden, batch = tape.c.shape
    for update in range(len(x)):
        forward(rules.cell, model.weights, x[update], tape)
        loss, accuracy = backward(rules, model, tape, targets[update], gradient, d_a)
        norm = clip_norm(gradient.vector, rules.clip)
        if not math.isfinite(loss + norm):
            return update
        count = done + update
        history[0, count], history[1, count], history[2, count] = loss, accuracy, norm
        if rules.use_adam:
            adam(model.vector, gradient.vector, rules.lr, moments[0], moments[1], count + 1)
        else:
            sgd(model.vector, gradient.vector, rules.lr)
        if rules.carry_state:  # the state crosses the boundary, though the gradient does not
            for j in range(hidden):
                for b in range(batch):
                    tape.z[0, j, b], tape.c[0, j, b] = tape.z[-1, j, b], tape.c[-1, j, b]
    return len(x)
