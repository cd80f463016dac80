import numpy as np

from rnnviz.lessons.clipping import experiment as clipping
from tests.every_lesson import assembled


def clipping_deaths(result):
    died = ~np.isnan(result.died_at)
    return [died.sum(), (~died).sum(), result.died_at[died]]


def clipping_training(shown):
    results = assembled(clipping.comparison(shown.settings)).values()
    return [0, 1, min(100, shown.settings.updates), *(each for result in results for each in clipping_deaths(result))]


def clipping_task(shown):
    """The counts of runs, and of those that end clearly below always predicting 0."""
    results = assembled(clipping.comparison(shown.settings)).values()
    clearly = shown.settings.steps / max(1.25, np.exp(2 / np.sqrt(shown.settings.updates)))
    learned = [(np.median(result.loss[:, -100:], axis=1) < clearly).sum() for result in results]
    return [*learned, *(clipping_deaths(result)[0] for result in results)]


def clipping_reach(shown):
    return clipping_deaths(shown.result)


DERIVED = {"training": clipping_training, "reach": clipping_reach, "task": clipping_task}
