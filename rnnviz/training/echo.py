"""A network of 64 units, trained on the delayed echo by truncated BPTT."""

from collections.abc import Callable

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Plan
from rnnviz.training.runs import Seeded, for_each_seed
from rnnviz.training.tasks import Echo
from rnnviz.training.trainer import Recipe

CHANCE = 1 / Echo.outputs


def echo_recipe(window: int, lag: int, cell: str, lr: float, updates: int, seed: int) -> Recipe:
    return Recipe(Echo(window, lag), cell, 64, "adam", lr, updates, seed)


def final_accuracies(settings: Seeded, recipe: Callable[[int], Recipe]) -> Plan[Array]:
    """[finished run]  over the last hundred windows."""
    plan = for_each_seed(settings, recipe)
    return plan.then(lambda runs: np.array([run.accuracy[-100:].mean() for run in runs if run.finished]))
