import numpy as np

from rnnviz.lessons.pitfalls import experiment as pitfalls
from tests.every_lesson import assembled


def pitfalls_padding(shown):
    drift = np.median(shown.result.drift["broken"], axis=0)
    return [drift[1], assembled(pitfalls.padded(shown.settings)).disagreement]


DERIVED = {"padding": pitfalls_padding}
