"""Figures from the literature, computed afresh for `rnnviz reproduce`. Each function names its source."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import entr

from rnnviz.cells.weights import unpack
from rnnviz.core.checks import Check, in_band, same_digits
from rnnviz.lessons.clipping import wall
from rnnviz.lessons.reservoir import experiment as reservoir
from rnnviz.models.ctc import count_alignments
from rnnviz.training.tasks import Adding, Copy, Recall
from rnnviz.training.trainer import Recipe


def wall_checks() -> Iterator[Check]:
    """Either side of the wall, worked out from the set-up of Pascanu, Mikolov and Bengio (2013)."""
    for b, expected in ((-2.61, "0.0105"), (-2.62, "0.3433")):
        yield same_digits(f"wall w=5 b={b}, error", expected, wall.error(5, b))


def capacity_checks() -> Iterator[Check]:
    """Memory capacity for independent inputs is at most the number of units (Jaeger 2001), and can come that far."""
    for units in (10, 30, 60):
        networks = [reservoir.Reservoir("gaussian", radius, units, 0.1, 0) for radius in reservoir.RADII]
        x = np.random.default_rng(0).standard_normal((2, 5000))
        greatest = max(reservoir.remember(network, x).recall.sum() for network in networks)
        yield in_band(f"reservoir units={units}, greatest capacity", (1, units), greatest)
    nearly_linear = reservoir.Settings(matrix="orthogonal", input_scale=0.001)
    capacity = np.median(reservoir.plan(nearly_linear).run().capacity)
    yield in_band("reservoir units=30 orthogonal, capacity", (29.9, 30), capacity)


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


def alignment_checks() -> Iterator[Check]:
    """U labels with no repeat have C(T + U, T − U) alignments over T frames (Hannun 2017). The lattice counts them."""
    for frames, labels in ((10, 4), (100, 50)):
        expected, count = math.comb(frames + labels, frames - labels), count_alignments(frames, range(1, labels + 1), 0)
        yield Check(f"ctc T={frames} U={labels}, alignments", f"{expected:.6g}", f"{count:.6g}", count == expected)


def checks() -> Iterator[Check]:
    yield from wall_checks()
    yield from capacity_checks()
    yield from memory_task_checks()
    yield from chrono_checks()
    yield from alignment_checks()
