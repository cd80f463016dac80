import numpy as np


def reservoir_capacity(shown):
    (radii, capacity), _ = shown.curves("radii").values()
    return [radii[capacity.argmax()]]


def reservoir_example(shown):
    return [shown.result.recall[0, shown.settings.delay]]


def reservoir_recall(shown):
    return [np.median(shown.result.recall.sum(axis=1))]


def reservoir_echo(shown):
    return [4, *(y[x == 4] for x, y in shown.curves("echo").values())]


DERIVED = {
    "recall": reservoir_recall,
    "capacity": reservoir_capacity,
    "echo": reservoir_echo,
    "example": reservoir_example,
}
