import numpy as np

from rnnviz.lessons.clipping import experiment as clipping
from rnnviz.lessons.clipping import wall
from tests.every_lesson import assembled


def clipping_deaths(result):
    died = ~np.isnan(result.died_at)
    return [died.sum(), (~died).sum(), result.died_at[died]]


def clipping_training(shown):
    results = assembled(clipping.comparison(shown.settings)).values()
    return [0, 1, min(100, shown.settings.updates), *(each for result in results for each in clipping_deaths(result))]


def clipping_wall(shown):
    return [
        np.median([run.step_norm.max() for run in runs]) for runs in assembled(wall.comparison(shown.settings)).values()
    ]


def clipping_reach(shown):
    return clipping_deaths(shown.result)


DERIVED = {"training": clipping_training, "reach": clipping_reach, "wall": clipping_wall}
