import numpy as np

from rnnviz.lessons.scalar import experiment as scalar


def scalar_map(shown):
    weights = shown.heatmap("map")[0]
    log10_gradient = scalar.from_start(shown.settings, weights, shown.settings.steps)[-1]
    return [-3, 3, 1, np.mean(np.abs(log10_gradient) < -np.log10(np.finfo("float32").eps))]


def scalar_distance(shown):
    factor = 10 ** (shown.result.log10_gradient[-1] / shown.settings.steps)
    return [1, np.copysign(factor, shown.settings.w)]


DERIVED = {"distance": scalar_distance, "map": scalar_map}
