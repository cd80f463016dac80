"""The RNN transducer's loss (Graves 2012).

Node (t, u) stands for being at frame t with u labels written. From it, a blank moves on to the next frame, and the
target's next label moves to (t, u + 1). A path ends with a blank from the last node.
"""

from dataclasses import dataclass

import numpy as np

from rnnviz.core.arrays import Array


@dataclass(frozen=True)
class Transduction:
    loss: Array  # −ln P(target)
    blank_posterior: Array  # [t, u]  the share of P(target) that takes each move, which is −∂loss/∂ln p of that move
    label_posterior: Array  # [t, u]


def forward_backward(log_blank: Array, log_label: Array, length: Array | int) -> Transduction:
    """From ln p of each move, log_blank[T, U + 1] and log_label[T, U], for a target of `length` labels, U at most.

    A further axis is a batch, with a length for each.
    """
    frames, nodes = log_blank.shape[:2]
    alpha, beta = np.full((2, frames + 1, nodes, *log_blank.shape[2:]), -np.inf)
    alpha[0, 0] = beta[frames, np.equal.outer(np.arange(nodes), length)] = 0
    for t in range(frames):
        for u in range(1, nodes):
            alpha[t, u] = np.logaddexp(alpha[t, u], alpha[t, u - 1] + log_label[t, u - 1])
        alpha[t + 1] = alpha[t] + log_blank[t]
    for t in reversed(range(frames)):
        beta[t] = log_blank[t] + beta[t + 1]
        for u in reversed(range(nodes - 1)):
            beta[t, u] = np.logaddexp(beta[t, u], log_label[t, u] + beta[t, u + 1])
    loss = 0.0 - beta[0, 0]
    before = alpha[:-1] + np.where(np.isfinite(loss), loss, 0)  # ln(α / P)
    by_blank, by_label = before + log_blank + beta[1:], before[:, :-1] + log_label + beta[:-1, 1:]
    return Transduction(loss, np.exp(by_blank), np.exp(by_label))
