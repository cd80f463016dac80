import numpy as np

from rnnviz.lessons.unrolling import experiment as unrolling
from tests.lessons.sentences import gap


def unrolling_sum(shown):
    parts, total = shown.result.by_distance, shown.result.by_step.sum(axis=0)
    missing = np.linalg.norm(total - parts.cumsum(axis=0), axis=(1, 2)) / np.linalg.norm(total)
    rounding = [gap(each, shown.result.autograd) for each in (total, unrolling.passes(shown.settings).total)]
    return [rounding, 0.1, np.flatnonzero(missing > 0.1).max(initial=-1) + 1]


def unrolling_detach(shown):
    cut, memory = shown.settings.boundary or shown.settings.steps // 2, shown.result.memory
    return [cut, 1 - memory[cut] / memory[0], shown.result.gradient_lost[cut]]


def unrolling_update(shown):
    def loss(w):
        return (np.tanh(w * np.tanh(w * np.tanh(w * 0.5 + 0.1) - 0.1) + 0.3) + 0.4) ** 2 / 2

    w = shown.settings.w
    slope = (loss(w + 1e-6) - loss(w - 1e-6)) / 2e-6
    return [slope, loss(w), loss(w - 0.3 * slope)]


DERIVED = {
    **dict.fromkeys(["unroll", "add", "update"], unrolling_update),
    "sum": unrolling_sum,
    "detach": unrolling_detach,
}
