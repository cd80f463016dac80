"""One network's run at a memory task: who may enter, when the task counts as solved, and what is measured."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rnnviz.cells.kernels.reach import log10_input_gradient
from rnnviz.cells.kernels.unroll import record
from rnnviz.core.arrays import Array
from rnnviz.core.plan import Memory, of_curves
from rnnviz.training.tasks import Copy, MemoryTask
from rnnviz.training.trainer import Recipe

RECURRENT: dict[str, dict[str, Any]] = {
    "rnn": {"cell": "rnn"},
    "orthogonal": {"cell": "rnn", "init": "orthogonal"},
    "gru": {"cell": "gru"},
    "lstm": {"cell": "lstm"},
    "biased": {"cell": "lstm"},
    "chrono": {"cell": "lstm", "init": "chrono"},
}
VARIANTS = (*RECURRENT, "cnn", "attention")
FINISH_LINE = 0.1  # of the loss with no memory
SMOOTHING = 20  # updates
SNAPSHOTS = 12
CLIP = 1.0
PROBES = 8  # sequences


def smoothed(loss: Array) -> Array:
    """The mean of the latest 20 updates, or of as many as there have been."""
    sums = np.convolve(loss, np.ones(SMOOTHING))[: len(loss)] if len(loss) else loss
    return np.asarray(sums / np.minimum(np.arange(1, len(loss) + 1), SMOOTHING))


def solved_at(loss: Array, baseline: float) -> float:
    """The update, counted from 1, that crosses the finish line; NaN if none. Each batch is new, so it is held out."""
    under = smoothed(loss) < FINISH_LINE * baseline
    return float(under.argmax() + 1) if under.any() else math.nan


@dataclass(frozen=True)
class Attempt:
    """A run so far."""

    loss: Array
    solved_at: float
    log10_input_gradient: dict[int, Array]  # [t]  log10 ‖∂y_T/∂x_t‖, by the number of updates behind it
    died: bool
    finished: bool


@dataclass(frozen=True)
class Entry:
    """One network's training, as a part. A field that does not bear on the variant is None, so runs are shared."""

    variant: str
    task: MemoryTask
    hidden: int
    lr: float
    updates: int
    seed: int
    stop_when_solved: bool
    forget_bias: float | None = None
    layers: int | None = None  # of the CNN

    @property
    def cost(self) -> float:
        if self.variant in RECURRENT:
            return self.recipe().cost
        answers = self.task.steps if isinstance(self.task, Copy) else 1
        if self.layers:
            positions = 2**self.layers * (1 if answers == 1 else self.layers / 2) + (answers - 1) * self.layers
        else:
            positions = 3 * self.task.steps + answers * (4 + self.task.steps / 20)
        return float(self.updates * (1e-3 + positions * (5e-6 + 1e-8 * self.hidden**2)))

    @property
    def sizes(self) -> tuple[float, float]:
        """As a TorchRecipe's, for the CNN or attention."""
        task = self.task
        per_step = 8 * self.hidden * (self.layers or 3) + (0 if self.layers else 8 * task.steps)
        return 16 * self.hidden**2, task.steps * task.batch * (per_step + 40 * task.inputs)

    @property
    def memory(self) -> Memory:
        gradients = (SNAPSHOTS + 1) * (200 + 8 * self.task.steps)
        value = of_curves(self.updates) + Memory(kept=gradients, assembling=4 * gradients)
        if self.variant in RECURRENT:
            recipe = self.recipe()
            paused = recipe.memory.paused + recipe.snapshot_bytes  # the value keeps no model
            working = recipe.memory.working + recipe.snapshot_bytes + recipe.tape_bytes(self.task.steps, PROBES)
        else:
            weights, activations = (4 * count for count in self.sizes)
            paused, working = 5 * weights + activations / 4, 8e6 + 8 * weights + activations
        return value + Memory(working, paused=paused)

    def recipe(self) -> Recipe:
        """The training of a recurrent variant."""
        network: dict[str, Any] = RECURRENT[self.variant] | {"hidden": self.hidden, "forget_bias": self.forget_bias}
        training: dict[str, Any] = {"optimiser": "adam", "lr": self.lr, "updates": self.updates, "clip": CLIP}
        return Recipe(self.task, seed=self.seed, snapshots=SNAPSHOTS, **network | training)

    def probe(self) -> Array:
        """x[T, I, 8]  sequences that no run trains on."""
        x, _ = next(self.task.windows(np.random.default_rng([self.seed, 3]), 1))
        return x[0, :, :, :PROBES]

    def compute(self) -> Iterator[tuple[float, Attempt]]:
        """Trains. If it is to stop when solved, it ends at the first snapshot past the finish line."""
        for share, attempt in self._compiled() if self.variant in RECURRENT else self._in_pytorch():
            past = [update for update in attempt.log10_input_gradient if update >= attempt.solved_at]
            if past and self.stop_when_solved:
                kept = {update: row for update, row in attempt.log10_input_gradient.items() if update <= past[0]}
                end = replace(attempt, loss=attempt.loss[: past[0]].copy(), log10_input_gradient=kept)
                yield 1.0, replace(end, died=False, finished=True)
                return
            yield share, attempt

    def _attempt(self, run: Any, gradients: dict[int, Array]) -> Attempt:
        return Attempt(run.loss, solved_at(run.loss, self.task.baseline), dict(gradients), run.died, run.finished)

    def _compiled(self) -> Iterator[tuple[float, Attempt]]:
        recipe, x, gradients = self.recipe(), self.probe(), {}
        for share, run in recipe.compute():
            for update, model in run.models.items():
                if update not in gradients:
                    tape = record(recipe.cell, model.weights, x)
                    gradients[update] = log10_input_gradient(recipe.cell, model.weights, tape, model.head[0, :-1])
            yield share, self._attempt(run, gradients)

    def _in_pytorch(self) -> Iterator[tuple[float, Attempt]]:
        from rnnviz.lessons.memory.baselines import RivalRecipe  # PyTorch takes seconds to load

        recipe = RivalRecipe(
            entry=self, updates=self.updates, lr=self.lr, seed=self.seed, clip=CLIP, snapshots=SNAPSHOTS
        )
        for share, run in recipe.compute():
            yield share, self._attempt(run, run.measures)
