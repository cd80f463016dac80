import numpy as np

from rnnviz.lessons.pitfalls.experiment import SUMMED


def pitfalls_late(shown):
    """The chart has each update's loss, and the sentence has each run's median over its last 50."""
    losses = np.median(shown.result.nan_loss["late"][:, -50:], axis=1)
    broken = np.median(shown.result.nan_loss["broken"][:, -50:], axis=1)
    return [SUMMED, losses, *([np.isnan(each).sum(), np.sum(each > 3 * SUMMED)] for each in (losses, broken))]


DERIVED = {"late": pitfalls_late}
