import numpy as np

from tests.lessons.sentences import first


def truncation_windows(shown):
    (windows, accuracy), _ = shown.curves("windows").values()
    return [0.9, first(windows, accuracy >= 0.9), accuracy[windows == shown.settings.lag + 1]]


def truncation_map(shown):
    windows, lags, accuracy = (np.array(shown.column("map", index)) for index in range(3))
    linked, learned = windows > lags, accuracy.round(2) >= 0.9
    return [0.9, linked.sum(), (~linked).sum(), (learned & linked).sum(), (learned & ~linked).sum()]


def truncation_share(shown):
    return [max(0, 1 - shown.settings.lag / shown.settings.window)]


DERIVED = {
    "training": truncation_share,
    "sequence": truncation_share,
    "windows": truncation_windows,
    "map": truncation_map,
}
