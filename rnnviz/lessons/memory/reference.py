"""The memory tasks' baselines and chrono initialization, for `rnnviz reproduce`."""

from collections.abc import Iterator

import numpy as np
from scipy.special import entr

from rnnviz.cells.weights import unpack
from rnnviz.core.checks import Check, in_band, same_digits
from rnnviz.training.tasks import Adding, Copy, Recall
from rnnviz.training.trainer import Recipe


def memory_task_checks() -> Iterator[Check]:
    """The losses with no memory of Arjovsky, Shah and Bengio (2016), measured on the data that the race trains on."""
    _, targets = next(Adding(20).windows(np.random.default_rng(0), 4000))
    yield in_band("adding, constant prediction, MSE near 1/6", (0.164, 0.169), float(targets[:, -1].var()))
    for delay, expected in ((100, "0.173"), (500, "0.040")):  # 10·ln 8 / (T + 20)
        _, targets = next(Copy(delay + 20).windows(np.random.default_rng(0), 100))
        shares = np.array([(targets == symbol).mean(axis=(0, 2)) for symbol in range(Copy.outputs)])  # [symbol, t]
        yield same_digits(f"copy T={delay}, loss with no memory", expected, entr(shares).sum(axis=0).mean())


def chrono_checks() -> Iterator[Check]:
    """b_f = log U[1, T_max − 1] and b_i = −b_f, of Tallec and Ollivier (2018), read from a network of 512 units."""
    recipe = Recipe(Recall(100), "lstm", 512, "adam", lr=0.01, updates=1, seed=0, init="chrono")
    tensors = unpack("lstm", recipe.first_model().weights)
    b_i, b_f, _, _ = np.split(tensors["bias_ih"] + tensors["bias_hh"], 4)
    for what, band, statistic in (("least", (1, 3), np.min), ("mean", (46, 54), np.mean), ("most", (97, 99), np.max)):
        yield in_band(f"chrono T_max=100, exp b_f, {what}", band, float(statistic(np.exp(b_f))))
    yield same_digits("chrono T_max=100, largest |b_i + b_f|", "0.000000", np.abs(b_i + b_f).max())


CHECKS = {50: memory_task_checks, 60: chrono_checks}
