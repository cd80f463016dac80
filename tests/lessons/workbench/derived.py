import numpy as np

from rnnviz.lessons.workbench import experiment as workbench
from rnnviz.prediction import datasets
from tests.every_lesson import assembled


def workbench_training(shown):
    final = shown.result.held_out[:, -1]
    return [np.median(final), shown.result.baseline, np.sum(final < shown.result.baseline), shown.result.measured_at]


def workbench_gates(shown):
    """From the whole trace, since the pictures stop at so many units."""
    _, examined = assembled(workbench.training(shown.settings, datasets.example(shown.settings.source)))
    layers = examined.report.trace.layers
    layer, values = layers[min(shown.settings.layer, len(layers) - 1)], [0.1, 0.9]
    for signal in (*layer.gates.values(), layer.hidden, *[layer.cell] * (layer.cell is not None)):
        values += [signal.mean(), signal.min(), signal.max(), np.mean(signal < 0.1), np.mean(signal > 0.9)]
    return values


def workbench_gradient(shown):
    ((back, log10_gradient),) = shown.curves("gradient").values()
    return [back[log10_gradient > np.nanmax(log10_gradient, initial=-np.inf) - 3][-1:]]


def workbench_diagnosis(shown):
    flags = shown.column("findings", 1)
    return [flags.count("yes"), len(flags)]


DERIVED = {
    "training": workbench_training,
    "predictions": workbench_training,
    "diagnosis": workbench_diagnosis,
    "gates": workbench_gates,
    "gradient": workbench_gradient,
}
