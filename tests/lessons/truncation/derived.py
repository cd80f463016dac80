import numpy as np

from tests.lessons.sentences import first


def truncation_windows(shown):
    *_, (windows, accuracy) = shown.curves("windows").values()
    return [0.9, first(windows, accuracy >= 0.9), accuracy[np.isin(windows - shown.settings.lag, (0, 1))]]


def truncation_map(shown):
    across, down, accuracy = shown.heatmap("map")
    linked, learned = across > down[:, None], accuracy.round(2) >= 0.9
    return [0.9, linked.sum(), (~linked).sum(), (learned & linked).sum(), (learned & ~linked).sum()]


def truncation_training(shown):
    return [max(0, 1 - shown.settings.lag / shown.settings.window)]


DERIVED = {"training": truncation_training, "windows": truncation_windows, "map": truncation_map}
