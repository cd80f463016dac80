"""h_t = a_t·h_{t−1} + b_t from h_0 = 0, a step at a time and as a tree. Time is the first axis."""

from collections.abc import Callable, Iterator

import numpy as np

from rnnviz.core.arrays import Array


def step_by_step(a: Array, b: Array, activation: Callable[[Array], Array] = np.asarray) -> Array:
    """Every h_t by a loop: T rounds, each waiting for the last."""
    h, state = np.empty_like(b), np.zeros_like(b[0])
    for t in range(len(b)):
        h[t] = state = activation(a[t] * state + b[t])
    return h


def depth(steps: int) -> int:
    """⌈log₂ T⌉, the number of levels in the tree."""
    return (steps - 1).bit_length()


def merges(steps: int, level: int) -> tuple[Array, Array]:
    """Pairs of positions. In each block of 2^level, the end of the first half goes with all of the second half."""
    half = 2 ** (level - 1)
    late = np.flatnonzero(np.arange(steps) // half % 2)
    return late - late % half - 1, late


def levels(a: Array, b: Array) -> Iterator[tuple[Array, Array]]:
    """The pair at each position, before any merge and after each level. The same two arrays are yielded each time.

    After level n, a position's pair stands for every step from the start of its block of 2^n up to itself.
    """
    a, b = a.copy(), b.copy()
    yield a, b
    for level in range(1, depth(len(b)) + 1):
        early, late = merges(len(b), level)  # no merge needs another's result, so all are made at once
        # a₂·(a₁·h + b₁) + b₂ = (a₂·a₁)·h + (a₂·b₁ + b₂): two steps are one step
        b[late] += a[late] * b[early]
        a[late] *= a[early]
        yield a, b


def scan(a: Array, b: Array) -> Array:
    """Every h_t by the tree. After the last level every pair reaches back to h_0 = 0, so its b is h_t."""
    *_, (_, h) = levels(a, b)
    return h
