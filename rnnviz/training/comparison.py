"""PyTorch models that are trained side by side, on the same seeds. Shipped runs are read instead."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Part, Plan, together
from rnnviz.training.runs import Seeded, for_each_seed

if TYPE_CHECKING:
    from rnnviz.training.torch_loop import TorchRecipe, TorchRun

Runs = Sequence[Sequence["TorchRun"]]  # [model][run]
Maker = Callable[[int], "TorchRecipe[Any]"]  # from a seed


class Retrainable(Seeded, Protocol):
    @property
    def retrain(self) -> str: ...


def compare(settings: Retrainable, makers: Sequence[Maker]) -> Plan[Runs]:
    """Trains several models on the same seeds. Assembles to as many runs of each as all of them have."""
    from rnnviz.training.shipped import shipped_or_live  # here, because torch takes seconds to load

    def part(maker: Maker, seed: int) -> Part:
        return shipped_or_live(maker(seed), settings.retrain == "yes")

    each = together({index: for_each_seed(settings, partial(part, maker)) for index, maker in enumerate(makers)})
    return each.then(lambda runs: [some[: min(map(len, runs.values()))] for some in runs.values()])


def latest(runs: Runs, measure: str) -> Array:
    """[model, run, …]  a measure at each run's latest snapshot."""
    return np.array([[run.measures[max(run.measures)][measure] for run in some] for some in runs])


def measured(runs: Runs, measure: str) -> tuple[Array, Array]:
    """The updates behind each snapshot, and a measure as [model, run, snapshot], NaN where a run has none."""
    updates = sorted({update for some in runs for run in some for update in run.measures})
    missing = {measure: np.nan}
    values = [[[run.measures.get(update, missing)[measure] for update in updates] for run in some] for some in runs]
    return np.array(updates), np.array(values)


def trained_for(runs: Runs) -> int:
    """The fewest updates behind the weights of any model's first run."""
    return min(max(some[0].measures) for some in runs)
