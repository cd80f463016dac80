"""The baseline for a text: character n-grams with interpolated Kneser–Ney smoothing.

It has Chen and Goodman's three discounts, for counts of 1, 2 and more, estimated from the training part.
"""

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.prediction.streams import Alphabet, Stream

HIGHEST_ORDER = 5
PLAIN_DISCOUNT = 0.75  # where the counts are too few or too even to estimate from


def held_out_bits(stream: Stream) -> dict[int, float]:
    """Bits per held-out character, by order. Order n sees the n − 1 characters before."""
    assert isinstance(stream.coding, Alphabet)
    bits = -np.log2(probabilities(stream.steps, stream.split, stream.coding.size)).mean(axis=1)
    return dict(enumerate(bits.tolist(), start=1))


def probabilities(ids: Array, split: int, size: int) -> Array:
    """[order − 1, t]: the probability of each of ids[split:], from counts in ids[:split]. Ids are below `size`."""
    grams, asked, counted = ids.astype(np.int64), [], []  # an n-gram is a number of n digits in base `size`
    for order in range(1, HIGHEST_ORDER + 1):
        asked.append(grams[split - order + 1 :])
        counted.append(np.unique(grams[: split - order + 1], return_counts=True))
        grams = grams[:-1] * size + ids[order:]
    lower, by_order = np.full(len(ids) - split, 1 / size), []
    for order in range(1, HIGHEST_ORDER + 1):
        by_order.append(_interpolated(*counted[order - 1], asked[order - 1], lower, size))
        if order < HIGHEST_ORDER:  # as a lower order, an n-gram counts once for each character seen before it
            seen, continuations = np.unique(counted[order][0] % size**order, return_counts=True)
            lower = _interpolated(seen, continuations, asked[order - 1], lower, size)
    return np.array(by_order)


def discounts(counts: Array) -> Array:
    """What is taken from a count of 1, of 2, and of 3 or more: D_k = k − (k + 1)·Y·n_{k+1}/n_k."""
    n = np.bincount(np.minimum(counts, 5), minlength=5)[1:5]  # how many n-grams have each count
    if n.all():
        k = np.arange(1, 4)
        estimate = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
        if (estimate > 0).all():
            return np.asarray(estimate)
    return np.full(3, PLAIN_DISCOUNT)


def _interpolated(seen: Array, counts: Array, asked: Array, lower: Array, size: int) -> Array:
    """P = (count − discount + all the context's discounts · P_lower) / the context's count."""
    taken = discounts(counts)[np.minimum(counts, 3) - 1]
    contexts, first = np.unique(seen // size, return_index=True)
    (kept,) = _look_up(seen, asked, counts - taken)
    total, freed = _look_up(contexts, asked // size, np.add.reduceat(counts, first), np.add.reduceat(taken, first))
    return np.where(total > 0, (kept + freed * lower) / np.maximum(total, 1), lower)


def _look_up(keys: Array, asked: Array, *columns: Array) -> list[Array]:
    """Each column's value at each asked key, or 0. The keys are sorted."""
    at = np.searchsorted(keys, asked).clip(max=len(keys) - 1)
    return [np.where(keys[at] == asked, column[at], 0) for column in columns]
