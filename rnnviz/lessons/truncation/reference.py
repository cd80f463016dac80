"""The course's figures for truncation, and bands measured with plain PyTorch."""

from collections.abc import Iterator

import numpy as np

from rnnviz.core.checks import SEEDS, Check, in_band
from rnnviz.lessons.truncation import experiment

TRUNCATION = {2: 0.315, 4: 0.320, 8: 0.775, 16: 0.999}  # window: accuracy of the course's one seed
TRUNCATION_BANDS = {  # window: 10th and 90th percentile of 100 seeds
    2: (0.23, 0.31),
    4: (0.26, 0.34),
    5: (0.36, 0.50),
    6: (0.49, 0.65),
    8: (0.67, 0.84),
    12: (0.93, 0.98),
    16: (0.97, 1.00),
}


def training_checks() -> Iterator[Check]:
    for window, band in TRUNCATION_BANDS.items():
        accuracy = experiment.plan(experiment.Settings(window=window, seeds=SEEDS)).run().accuracy
        yield in_band(f"truncation window={window}, accuracy", band, np.median(experiment.final_accuracy(accuracy)))


CHECKS = {80: training_checks}
