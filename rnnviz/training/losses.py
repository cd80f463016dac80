"""Each loss with its gradient, for one step. A NaN target means that nothing is asked there."""

import math

from rnnviz.cells.kernels.compiled import kernel
from rnnviz.core.arrays import Array


@kernel
def count_targets(targets: Array) -> int:
    count = 0
    for b in range(len(targets)):
        count += not math.isnan(targets[b])
    return count


@kernel
def squared_error(y: Array, targets: Array, weight: float, d_y: Array) -> float:
    """Σ (y − target)² over y[1, B]. Writes weight × its gradient."""
    total = 0.0
    for b in range(len(targets)):
        d_y[0, b] = 0
        if not math.isnan(targets[b]):
            error = y[0, b] - targets[b]
            total += error * error
            d_y[0, b] = 2 * weight * error
    return total


@kernel
def cross_entropy(y: Array, targets: Array, weight: float, d_y: Array) -> tuple[float, int]:
    """Σ −ln softmax(y)[target] over y[K, B], and how many were right. Writes weight × its gradient."""
    classes = len(y)
    total, right = 0.0, 0
    for b in range(len(targets)):
        if math.isnan(targets[b]):
            for k in range(classes):
                d_y[k, b] = 0
            continue
        target, best = int(targets[b]), 0
        for k in range(classes):
            best = k if y[k, b] > y[best, b] else best
        normaliser = 0.0
        for k in range(classes):
            d_y[k, b] = math.exp(y[k, b] - y[best, b])
            normaliser += d_y[k, b]
        for k in range(classes):
            d_y[k, b] = weight * (d_y[k, b] / normaliser - (k == target))  # softmax − one-hot
        total += math.log(normaliser) + y[best, b] - y[target, b]
        right += best == target
    return total, right
