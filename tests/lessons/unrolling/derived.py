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


DERIVED = {"sum": unrolling_sum, "detach": unrolling_detach}
