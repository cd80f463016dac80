"""Scaled dot-product attention, with every stage kept, and what makes a softmax hard to train."""

from typing import NamedTuple

import numpy as np

from rnnviz.core.arrays import Array


class Stages(NamedTuple):
    scores: Array  # [query, key]  QKᵀ
    logits: Array  # [query, key]  QKᵀ/√d_k, and −inf where masked
    weights: Array  # [query, key]  each row sums to 1
    output: Array  # [query, d_v]


def softmax(logits: Array) -> Array:
    """exp(logits) / Σ along the last axis. Taking away the largest changes nothing, and keeps exp finite."""
    shares = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


def attend(queries: Array, keys: Array, values: Array, causal: bool) -> Stages:
    """softmax(QKᵀ/√d_k)·V. Under a causal mask, query t sees keys 1 to t."""
    scores = queries @ keys.T
    logits = scores / np.sqrt(keys.shape[1])
    if causal:
        logits = np.where(np.tri(*logits.shape), logits, -np.inf)
    weights = softmax(logits)
    return Stages(scores, logits, weights, weights @ values)


def entropy(weights: Array) -> Array:
    """−Σ p·log₂ p along the last axis, in bits."""
    return np.asarray(-(weights * np.log2(np.where(weights > 0, weights, 1))).sum(axis=-1))


def softmax_gradient(weights: Array) -> Array:
    """The Frobenius norm of ∂p/∂logits = diag(p) − p·pᵀ. It is 0 when one key has all the weight."""
    identity = np.eye(weights.shape[-1])
    rest = weights @ (1 - identity)  # 1 − p, which by subtraction would round to 0 for the winner
    diagonal, others = weights * rest, weights**2 @ (1 - identity)
    return np.asarray(np.sqrt((diagonal**2 + weights**2 * others).sum(axis=-1)))
