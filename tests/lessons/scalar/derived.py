import numpy as np

from rnnviz.lessons.scalar import experiment as scalar


def scalar_map(shown):
    weights = shown.heatmap("map")[0]
    log10_gradient = scalar.from_start(shown.settings, weights, shown.settings.steps)[-1]
    return [-3, 3, np.mean(np.abs(log10_gradient) < -np.log10(np.finfo("float32").eps))]


def scalar_distance(shown):
    factor = 10 ** (shown.result.log10_gradient[-1] / shown.settings.steps)
    return [1, np.copysign(factor, shown.settings.w)]


def scalar_matrix(shown):
    return [abs(shown.settings.w), abs(shown.settings.w) ** min(shown.settings.steps, 5)]


DERIVED = {"chain": scalar_distance, "matrix": scalar_matrix, "distance": scalar_distance, "map": scalar_map}
