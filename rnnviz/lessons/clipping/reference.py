"""The course's figures for clipping, bands measured with plain PyTorch, and the error wall's height."""

from collections.abc import Iterator

import numpy as np

from rnnviz.core.checks import SEEDS, Check, in_band, same_digits
from rnnviz.core.settings import spelled
from rnnviz.lessons.clipping import experiment, wall

CLIPPED_LOSS_BY_HUNDREDS = (45.3, 35.3, 32.8, 34.6)  # medians, of the course's one seed
CLIPPED_LARGEST_NORM = 7806
CLIPPED_LOSS_BAND = (32.5, 40.2)  # the median of the last hundred updates: its range over 40 seeds
CLIPPED_LARGEST_NORM_BAND = (1_600, 380_000)
LSTM_LOSS_BANDS = {1.0: (17, 19), None: (51, 64)}  # clip: the loss of the last hundred updates, over 6 seeds


def wall_checks() -> Iterator[Check]:
    """Either side of the wall, worked out from the set-up of Pascanu, Mikolov and Bengio (2013)."""
    for b, expected in ((-2.61, "0.0105"), (-2.62, "0.3433")):
        yield same_digits(f"wall w=5 b={b}, error", expected, wall.error(5, b))


def training_checks() -> Iterator[Check]:
    result = experiment.plan(experiment.Settings(seeds=SEEDS)).run()
    loss, largest = np.median(experiment.final_loss(result)), np.median(result.grad_norm.max(axis=1))
    yield in_band("clipping rnn clip=1, last 100, median loss", CLIPPED_LOSS_BAND, loss)
    yield in_band("clipping rnn clip=1, largest raw norm", CLIPPED_LARGEST_NORM_BAND, largest)
    for clip, band in LSTM_LOSS_BANDS.items():
        losses = experiment.plan(experiment.Settings(cell="lstm", clip=clip, seeds=SEEDS)).run().loss[:, -100:]
        yield in_band(f"clipping lstm clip={spelled(clip)}, last 100, mean loss", band, np.median(losses.mean(axis=1)))
    died_at = experiment.plan(experiment.Settings(clip=None, seeds=SEEDS)).run().died_at
    yield in_band("clipping rnn clip=none, dies at update", (1, 100), np.median(np.nan_to_num(died_at, nan=np.inf)))


CHECKS = {30: wall_checks, 90: training_checks}
