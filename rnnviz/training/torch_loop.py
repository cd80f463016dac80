"""The training loop for any PyTorch model. A recipe says what to build and what the loss is; this does the rest."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from rnnviz.core.arrays import Array, aligned_zeros
from rnnviz.core.plan import Memory, of_curves
from rnnviz.training.optimisers import adam, clip_norm, sgd
from rnnviz.training.torch_tools import one_torch_thread, seeded
from rnnviz.training.trainer import CHUNK_SECONDS, Curves

Model = TypeVar("Model", bound=nn.Module)
TORCH_BYTES = 8e6  # what PyTorch takes for itself, to run any layer


@dataclass(frozen=True)
class TorchRun(Curves):
    measures: dict[int, Any]  # what `measure` gave, by the number of updates behind it
    weights: dict[str, Array]  # the state_dict at the latest measure


@dataclass(frozen=True, kw_only=True)
class TorchRecipe(ABC, Generic[Model]):
    """How to train a model, as a part for the pool. A subclass is a frozen dataclass with all that decides the run."""

    updates: int
    lr: float
    seed: int
    optimiser: Literal["sgd", "adam"] = "adam"
    clip: float | None = None
    anneal: bool = False  # the learning rate falls to 0 along half a cosine
    snapshots: int = 1  # measure before training, and about this many times during it, the last at its end

    @property
    @abstractmethod
    def cost(self) -> float:
        """Rough seconds on one core."""

    @property
    @abstractmethod
    def sizes(self) -> tuple[float, float]:
        """Upper estimates of the parameters, and of the numbers that an update or `measure` holds at once."""

    @property
    def memory(self) -> Memory:
        weights, activations = (4 * count for count in self.sizes)
        paused = 5 * weights  # with their gradient, Adam's two moments and the next snapshot
        own = Memory(TORCH_BYTES + paused + 3 * weights + activations, weights + 3_000 * self.snapshots, paused=paused)
        return own + of_curves(self.updates)

    @abstractmethod
    def build(self) -> Model:
        """A new float32 model. Its random draws come from the recipe's seed."""

    @abstractmethod
    def losses(self, model: Model, rng: np.random.Generator) -> Iterator[tuple[Tensor, float]]:
        """The loss and the accuracy (NaN if there is none) of one batch after another, without end."""

    def measure(self, model: Model) -> Any:
        """Anything worth keeping of the model as it is now, such as a held-out loss. It runs without gradients."""
        return None

    def model(self, weights: dict[str, Array] | None = None) -> Model:
        """The model before training, or with a run's weights."""
        with seeded(self.seed):
            model = self.build()
        if weights is not None:
            model.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
        return model

    def compute(self) -> Iterator[tuple[float, TorchRun]]:
        """Train, yielding the share done and the run so far after each chunk."""
        trainer = TorchTrainer(self)
        between_snapshots, finished = math.ceil(self.updates / self.snapshots), False
        measured, weights = trainer.snapshot()
        measures, pause = {0: measured}, 0.0
        while not finished:
            died = not trainer.update()
            finished = died or trainer.done == self.updates
            if not died and (finished or trainer.done % between_snapshots == 0):
                measured, weights = trainer.snapshot()
                measures = {**measures, trainer.done: measured}
            if finished or time.monotonic() > pause:  # the clock decides when to report, and nothing else
                loss, accuracy, grad_norm = trainer.history[:, : trainer.done]
                run = TorchRun(loss, accuracy, grad_norm, died, finished, measures, weights)
                yield 1.0 if finished else trainer.done / self.updates, run
                pause = time.monotonic() + CHUNK_SECONDS


class TorchTrainer:
    """Makes the updates. Parameters and gradients are views into two vectors, so the compiled optimisers serve."""

    def __init__(self, recipe: TorchRecipe[Any]) -> None:
        self.recipe, self.model = recipe, recipe.model()
        parameters = [each for each in self.model.parameters() if each.requires_grad]
        sizes = [each.numel() for each in parameters]
        self.vector, self.gradient, *self.moments = (aligned_zeros((sum(sizes),), np.float32) for _ in range(4))
        views = (torch.split(torch.from_numpy(whole), sizes) for whole in (self.vector, self.gradient))
        for parameter, values, gradient in zip(parameters, *views, strict=True):
            parameter.data = values.view_as(parameter).copy_(parameter.detach())
            parameter.grad = gradient.view_as(parameter)
        self.losses = recipe.losses(self.model, np.random.default_rng([recipe.seed, 1]))
        self.history = np.full((3, recipe.updates), np.nan)
        self.done = 0

    def update(self) -> bool:
        """Makes one update. False if the run died."""
        recipe = self.recipe
        self.gradient[:] = 0
        with one_torch_thread(), torch.enable_grad():
            loss, accuracy = next(self.losses)
            torch.autograd.backward(loss)
        norm = clip_norm(self.gradient, math.inf if recipe.clip is None else float(recipe.clip))
        if not math.isfinite(loss.item() + norm):
            return False
        self.history[:, self.done] = loss.item(), accuracy, norm
        lr = recipe.lr * ((1 + math.cos(math.pi * self.done / recipe.updates)) / 2 if recipe.anneal else 1.0)
        self.done += 1
        if recipe.optimiser == "adam":
            adam(self.vector, self.gradient, lr, self.moments[0], self.moments[1], self.done)
        else:
            sgd(self.vector, self.gradient, lr)
        return True

    def snapshot(self) -> tuple[Any, dict[str, Array]]:
        self.model.eval()
        with one_torch_thread(), torch.no_grad():
            measured = self.recipe.measure(self.model)
        self.model.train()
        return measured, {name: values.numpy().copy() for name, values in self.model.state_dict().items()}
