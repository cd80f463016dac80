"""The largest gradient of one run, and what a single update along it does to the loss, without and with clipping."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rnnviz.cells.kernels.unroll import record
from rnnviz.core.arrays import Array
from rnnviz.core.plan import Call, Plan, single
from rnnviz.lessons.clipping import experiment
from rnnviz.training.bptt import Parameters
from rnnviz.training.trainer import Recipe, Trainer

TEST_BATCHES = 8


@dataclass(frozen=True)
class Spike:
    grad_norm: Array  # [update]  before clipping, as far as the run has come
    losses: dict[str, float]  # on new sequences: "before" that update, and after it "unclipped" and "clipped"
    finished: bool


def new_data(recipe: Recipe) -> tuple[Array, Array]:
    return next(recipe.task.windows(np.random.default_rng([recipe.seed, 3]), TEST_BATCHES))


def loss_on_new_data(recipe: Recipe, model: Parameters) -> float:
    errors = []
    with np.errstate(all="ignore"):  # an unclipped update can leave infinite weights
        for x, targets in zip(*new_data(recipe), strict=True):
            last_state = record(recipe.cell, model.weights, x).z[-1, : recipe.hidden]
            errors.append(model.head[0, :-1] @ last_state + model.head[0, -1] - targets[-1])
        return float(np.mean(np.square(errors)))


def losses_around(recipe: Recipe, weights: Array, x: Array, targets: Array) -> dict[str, float]:
    """Makes one update from these weights on this batch, both ways."""
    losses = {}
    for name, changes in (("before", {"lr": 0}), ("unclipped", {"clip": None}), ("clipped", {})):
        trainer = Trainer(replace(recipe, updates=1, **changes))
        trainer.model.vector[:] = weights
        trainer.train(x, targets)
        losses[name] = loss_on_new_data(recipe, trainer.model)
    return losses


def find(recipe: Recipe) -> Iterator[tuple[float, Spike]]:
    """Trains one update at a time, and keeps the weights and the batch that gave the largest gradient so far."""
    trainer, largest = Trainer(recipe), -1.0
    losses: dict[str, float] = {}
    norms, chunk = trainer.history[2], recipe.chunk
    for update, (x, targets) in zip(range(recipe.updates), recipe.data(1), strict=False):
        weights = trainer.model.vector.copy()
        alive = trainer.train(x, targets)
        if alive and norms[update] > largest:
            largest, moment, losses = norms[update], (weights, x, targets), {}
        finished = not alive or trainer.done == recipe.updates
        if finished or trainer.done % chunk == 0:
            losses = losses or losses_around(recipe, *moment)
            yield 1.0 if finished else trainer.done / recipe.updates, Spike(norms[: trainer.done], losses, finished)
        if finished:
            return


def plan(settings: experiment.Settings) -> Plan[Spike]:
    recipe = experiment.recipe(settings, settings.seed)
    return single(Call(find, (recipe,), 2 * recipe.cost, recipe.memory))
