"""A run that goes on updating after its loss stops being a number, as a plain PyTorch loop does."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rnnviz.training.optimisers import sgd
from rnnviz.training.trainer import Recipe, Run, Trainer

REPORT_EVERY = 100


@dataclass(frozen=True)
class DivergingRun(Run):
    """A run whose curves are NaN wherever the loss or the gradient was not finite."""

    spoilt: float  # the share of the weights that are not finite


@dataclass(frozen=True)
class DivergingRecipe(Recipe):
    """A training by SGD that makes every update, finite or not."""

    clip_from: int = 1  # the first update that `clip` applies to

    def compute(self) -> Iterator[tuple[float, DivergingRun]]:
        trainer = Trainer(self)
        clipping, weights = trainer.rules, trainer.model.vector
        for update, (x, targets) in zip(range(1, self.updates + 1), self.data(1), strict=False):
            trainer.rules = clipping if update >= self.clip_from else clipping._replace(clip=math.inf)
            if not trainer.train(x, targets):  # the trainer holds back an update that is not finite; make it anyway
                sgd(weights, trainer.gradient.vector, clipping.lr)
                trainer.done += 1
            finished = update == self.updates
            if finished or update % REPORT_EVERY == 0:
                loss, accuracy, grad_norm = trainer.history[:, :update]
                died, spoilt = bool(np.isnan(loss[-1])), float(np.mean(~np.isfinite(weights)))
                yield update / self.updates, DivergingRun(loss, accuracy, grad_norm, died, finished, {}, spoilt)
