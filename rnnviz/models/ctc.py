"""Connectionist temporal classification (Graves et al. 2006): the probability of a target, over all its alignments.

An alignment names one class for each frame. The lattice has a row for each of the target's labels, and a row for a
blank before, between and after them. Each alignment of the target is one path through it.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TypeVar

import numpy as np

from rnnviz.core.arrays import Array

Symbol = TypeVar("Symbol")


def collapse(alignment: Sequence[Symbol], blank: Symbol) -> list[Symbol]:
    """An alignment's transcript. Repeats go first, then blanks, so a blank between two equal labels keeps both."""
    return [symbol for symbol, _ in groupby(alignment) if symbol != blank]


def frames_needed(target: Sequence[object]) -> int:
    return len(target) + sum(label == following for label, following in pairwise(target))


def rows_of(target: Sequence[int], blank: int) -> tuple[Array, Array]:
    """The class of each row, and whether a path may come to it from two rows before, jumping a blank."""
    rows = np.full(2 * len(target) + 1, blank)
    rows[1::2] = target
    return rows, np.concatenate([[False, False], rows[2:] != rows[:-2]])[: len(rows)]


def arriving(log_probs: Array, target: Sequence[int], blank: int) -> Array:
    """[t, row]  ln of the total probability of the paths that come to a node, before it gives its own class."""
    rows, may_jump = rows_of(target, blank)
    total = np.full((len(log_probs), len(rows)), -np.inf)
    total[0, :2] = 0  # a path starts on the first blank or the first label
    alpha = np.full(len(rows) + 2, -np.inf)  # with two empty rows before the first
    for t in range(1, len(log_probs)):
        alpha[2:] = total[t - 1] + log_probs[t - 1, rows]
        stay, step, jump = alpha[2:], alpha[1:-1], np.where(may_jump, alpha[:-2], -np.inf)
        total[t] = np.logaddexp(np.logaddexp(stay, step), jump)
    return total


@dataclass(frozen=True)
class Lattice:
    rows: Array  # [row]  its class
    log_alpha: Array  # [t, row]  frames 1…t, ending here
    log_beta: Array  # [t, row]  the frames after t, starting from here
    loss: float  # −ln P(target)

    @property
    def posterior(self) -> Array:
        """[t, row]  the share of P(target) that passes through each node: α·β / P. All 0 if P is 0."""
        return np.asarray(np.exp(self.log_alpha + self.log_beta + (self.loss if math.isfinite(self.loss) else 0)))


def forward_backward(log_probs: Array, target: Sequence[int], blank: int) -> Lattice:
    """α, β and the loss, for log_probs[T, class]. β is the forward pass with time and the target both reversed."""
    rows, _ = rows_of(target, blank)
    log_alpha = arriving(log_probs, target, blank) + log_probs[:, rows]
    log_beta = arriving(log_probs[::-1], target[::-1], blank)[::-1, ::-1]
    ends = log_alpha[-1, -2:]  # a path ends on the last label or the last blank
    return Lattice(rows, log_alpha, log_beta, 0.0 - float(np.logaddexp.reduce(ends)))


def logit_gradient(probs: Array, lattice: Lattice) -> Array:
    """[t, class]  ∂loss/∂logit = what the frame says − what the target's alignments say there. NaN if P is 0."""
    if not math.isfinite(lattice.loss):
        return np.full(probs.shape, np.nan)
    return np.asarray(probs - lattice.posterior @ np.eye(probs.shape[1])[lattice.rows])


def sources(row: int, may_jump: Array) -> range:
    """The rows from which a path may come to this one."""
    return range(max(0, row - 1 - int(may_jump[row])), row + 1)


def path_counts(frames: int, target: Sequence[int], blank: int) -> list[list[int]]:
    """[t][row]  how many paths come to each node: the forward pass with every probability 1, in whole numbers."""
    rows, may_jump = rows_of(target, blank)
    counts = [[int(row < 2) for row in range(len(rows))]]
    while len(counts) < frames:
        counts.append([sum(counts[-1][source] for source in sources(row, may_jump)) for row in range(len(rows))])
    return counts


def count_alignments(frames: int, target: Sequence[int], blank: int) -> int:
    return sum(path_counts(frames, target, blank)[-1][-2:])


def likeliest_alignments(probs: Array, target: Sequence[int], blank: int, count: int) -> list[tuple[float, list[int]]]:
    """The best few, with their probabilities: the forward pass, keeping each node's best paths instead of their sum."""
    rows, may_jump = rows_of(target, blank)
    best: list[list[tuple[float, list[int]]]] = [[(1.0, [])], *([] for _ in rows[1:])]
    for frame in probs.tolist():
        ways = [[way for source in sources(row, may_jump) for way in best[source]] for row in range(len(rows))]
        best = [
            [(p * frame[label], [*path, label]) for p, path in heapq.nlargest(count, each) if frame[label]]
            for label, each in zip(rows.tolist(), ways, strict=True)
        ]
    return heapq.nlargest(count, [way for each in best[-2:] for way in each])


def log(probs: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(probs))


def loss(probs: Array, target: Sequence[int], blank: int) -> float:
    """−ln P(target). With no frames, only the empty target is possible."""
    if not len(probs):
        return math.inf if target else 0.0
    return forward_backward(log(probs), target, blank).loss
