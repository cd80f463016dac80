"""Backpropagation through time, its truncation, and gradient clipping. `cell` is the module rnn, gru or lstm."""

from collections.abc import Callable, Iterator
from types import ModuleType

import numpy as np

from rnnviz.cells import Parameters, State
from rnnviz.core.arrays import Array

LossGradient = Callable[[Array, Array], Array]  # from h_t and its target to ∂loss_t/∂h_t


def unroll(cell: ModuleType, p: Parameters, xs: Array, state: State) -> list[State]:
    """Runs the cell over xs [T, I], with the same parameters at every step. Returns states 0 to T."""
    states = [state]
    for x in xs:
        states.append(cell.forward(p, x, states[-1]))
    return states


def bptt(cell: ModuleType, p: Parameters, xs: Array, states: list[State], d_hs: Array) -> Parameters:
    """The gradient of the parameters. d_hs [T, H] is what each step's own loss sends to its h."""
    d_p = {name: np.zeros_like(p[name]) for name in p}
    d_state = tuple(np.zeros_like(part) for part in states[0])  # nothing arrives from beyond the last step
    for t in reversed(range(len(xs))):
        d_state = (d_state[0] + d_hs[t], *d_state[1:])  # from later steps, and from this step's loss
        d_state, d_p_step = cell.backward(p, xs[t], states[t], d_state)
        d_p = {name: d_p[name] + d_p_step[name] for name in p}  # every step used p, so the gradients add up
    return d_p


def truncated_bptt(
    cell: ModuleType, p: Parameters, xs: Array, targets: Array, d_loss: LossGradient, state: State, window: int
) -> Iterator[Parameters]:
    """One gradient for each window of xs [T, I]. The caller may update p between windows."""
    for start in range(0, len(xs), window):
        steps = slice(start, start + window)
        states = unroll(cell, p, xs[steps], state)
        hs = np.array([h for h, *_ in states[1:]])
        yield bptt(cell, p, xs[steps], states, d_loss(hs, targets[steps]))  # the gradient stops at the window's start
        state = states[-1]  # the state goes on into the next window


def clip(d_p: Parameters, threshold: float) -> Parameters:
    """Shortens a gradient that is longer than the threshold, and keeps its direction."""
    norm = np.sqrt(sum(np.sum(d**2) for d in d_p.values()))
    if norm <= threshold:
        return d_p
    return {name: d * threshold / norm for name, d in d_p.items()}
