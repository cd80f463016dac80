"""The weighted average at the heart of RWKV-4 (Peng et al. 2023), for one channel.

wkv_t = (Σ_{i<t} e^{k_i − (t−1−i)·w}·v_i + e^{u+k_t}·v_t) / (the same sum without the v's)

w ≥ 0 is the decay, and u a bonus for the present token.
"""

import math

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.models.attention import softmax

ROWS = 64  # of the T × T table that are held at a time


def weights(k: Array, w: float, u: float, first: int = 0) -> Array:
    """[t, i] for t from `first` on. It is causal attention, whose logits need no query."""
    age = np.arange(first, len(k))[:, None] - np.arange(len(k))
    return softmax(k + np.where(age > 0, -(age - 1) * w, np.where(age == 0, u, -np.inf)))


def parallel(k: Array, v: Array, w: float, u: float) -> Array:
    """Every wkv_t from the table of weights. No output needs another."""
    return np.concatenate([weights(k[: t + ROWS], w, u, t) @ v[: t + ROWS] for t in range(0, len(k), ROWS)])


def recurrent(k: Array, v: Array, w: float, u: float) -> Array:
    """Every wkv_t by a loop. The two sums so far are e^scale·above and e^scale·below, so that no e^k overflows."""
    above, below, scale, output = 0.0, 0.0, -math.inf, []
    for key, value in zip(k.tolist(), v.tolist(), strict=True):
        largest = max(scale, u + key)
        past, now = math.exp(scale - largest), math.exp(u + key - largest)
        output.append((past * above + now * value) / (past * below + now))
        # sum ← e^−w·sum + e^k·v: a linear recurrence
        largest = max(scale - w, key)
        past, now = math.exp(scale - w - largest), math.exp(key - largest)
        above, below, scale = past * above + now * value, past * below + now, largest
    return np.array(output)
