"""The arguments of `rnnviz.ctc_loss`, checked. Each ValueError names the argument and says what it has to be."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rnnviz.core.arrays import Array

ROUNDING = 0.02  # a softmax in half precision may sum to this much over 1


def _array(values: Any, rule: str) -> Array:
    try:
        if hasattr(values, "detach"):  # a tensor: NumPy refuses one that has a gradient, is bfloat16 or is on a GPU
            return np.reshape(values.tolist(), values.shape)
        return np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:  # uneven rows, for one
        raise ValueError(f"{rule} {error}") from None


def _probabilities(probs: ArrayLike) -> Array:
    rule = "probs must be a table of numbers, frames × classes."
    table = _array(probs, rule)
    if table.ndim != 2 or table.dtype.kind not in "biuf" or not table.shape[1]:
        raise ValueError(f"{rule} It has shape {table.shape} and type {table.dtype}.")
    table = table.astype(np.float64)
    if len(outside := np.argwhere(~((table >= 0) & (table <= 1 + ROUNDING)))):
        frame, label = outside[0]
        raise ValueError(
            f"probs[{frame}, {label}] is {table[frame, label]:g}, which is no probability. "
            "Apply a softmax to logits, or exp to log-probabilities."
        )
    if len(over := np.flatnonzero(table.sum(axis=1) > 1 + ROUNDING)):
        raise ValueError(
            f"probs[{over[0]}] sums to {table[over[0]].sum():g}, which is over 1. "
            "Give each frame a row, and apply the softmax along the rows."
        )
    return table


def checked(probs: ArrayLike, target: ArrayLike, blank: int) -> tuple[Array, list[int], int]:
    table = _probabilities(probs)
    classes = range(table.shape[1])
    if not isinstance(blank, int | np.integer) or isinstance(blank, bool) or blank not in classes:
        raise ValueError(f"blank must be a class number from 0 to {classes[-1]}, not {blank!r}.")
    rule = f"target must be a list of class numbers from 0 to {classes[-1]}, without the blank, {blank}."
    labels = _array(target, rule)
    if labels.ndim != 1 or (labels.size and labels.dtype.kind not in "iu"):
        raise ValueError(f"{rule} It has shape {labels.shape} and type {labels.dtype}.")
    if strangers := [label for label in labels.tolist() if label == blank or label not in classes]:
        raise ValueError(f"{rule} It holds {strangers[0]}.")
    return table, labels.tolist(), int(blank)
