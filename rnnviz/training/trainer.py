"""One training run, made in short chunks so that it can report and be cancelled."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rnnviz.cells.kernels.unroll import blank_tape
from rnnviz.cells.weights import CELL_NUMBER, draw, pack, set_forget_bias
from rnnviz.core.arrays import Array, aligned_zeros
from rnnviz.core.plan import Memory, of_curves
from rnnviz.training.bptt import Parameters, Rules, blank_room, train_windows
from rnnviz.training.initialisers import set_chrono, set_orthogonal
from rnnviz.training.tasks import Task

CHUNK_SECONDS = 0.025


@dataclass(frozen=True)
class Curves:
    """A run so far. The curves end at the last update made."""

    loss: Array  # mean over the targets of each update
    accuracy: Array
    grad_norm: Array  # before clipping
    died: bool  # the next update's loss or gradient was not finite
    finished: bool


@dataclass(frozen=True)
class Run(Curves):
    models: dict[int, Parameters]  # by the number of updates behind them


@dataclass(frozen=True)
class Recipe:
    task: Task
    cell: str
    hidden: int
    optimiser: Literal["sgd", "adam"]
    lr: float
    updates: int
    seed: int
    clip: float | None = None
    forget_bias: float | None = None
    snapshots: int = 0  # keep the first model and about this many later ones
    init: Literal["default", "orthogonal", "chrono"] = "default"  # chrono takes the task's steps as T_max

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of the cell's weights."""
        return self.hidden * (1 if self.cell == "rnn" else 4), self.hidden + self.task.inputs + 2

    @property
    def cost(self) -> float:
        """Rough seconds on one core, from the sizes alone."""
        rows, columns = self.shape
        weights = rows * columns
        per_step = 1.2e-6 + self.task.batch * (0.7e-10 * weights + 1e-9 * rows)
        return self.updates * (self.task.steps * per_step + 0.6e-9 * weights)

    @property
    def chunk(self) -> int:
        """The most updates between two reports."""
        return min(math.ceil(self.updates * CHUNK_SECONDS / self.cost), self.between_snapshots)

    @property
    def between_snapshots(self) -> int:
        return math.ceil(self.updates / max(self.snapshots, 1))

    @property
    def model_bytes(self) -> int:
        return 1_000 + 4 * (math.prod(self.shape) + self.task.outputs * (self.hidden + 1))

    @property
    def snapshot_bytes(self) -> int:
        return self.model_bytes * (self.snapshots + 1) if self.snapshots else 0

    def tape_bytes(self, steps: int, batch: int) -> int:
        """The bytes of a tape from `record`, which works in float64. Training takes half as much."""
        return 8 * steps * batch * (sum(self.shape) + self.hidden)

    @property
    def memory(self) -> Memory:
        task = self.task
        data = 16 * self.chunk * task.steps * task.batch * (task.inputs + 2)
        paused = 4 * self.model_bytes + data  # the weights, their gradient and Adam's two moments
        backward = 1.5 * self.tape_bytes(task.steps, task.batch)  # the tape, its gradient, and the outputs
        own = Memory(paused + backward + 8 * self.model_bytes, self.snapshot_bytes, paused=paused)
        return own + of_curves(self.updates)

    def first_model(self) -> Parameters:
        """PyTorch's default initialisation of the cell and of a linear head, but for what the recipe overwrites."""
        rng = np.random.default_rng([self.seed, 0])
        tensors = draw(self.cell, self.task.inputs, self.hidden, lambda k, shape: rng.uniform(-k, k, shape))
        if self.init == "orthogonal":
            set_orthogonal(tensors, np.random.default_rng([self.seed, 2]))
        if self.init == "chrono":
            set_chrono(self.cell, tensors, self.task.steps, np.random.default_rng([self.seed, 2]))
        if self.forget_bias is not None:
            set_forget_bias(tensors, self.forget_bias)
        weights = pack(self.cell, tensors)
        head = rng.uniform(-1, 1, (self.task.outputs, self.hidden + 1)) / self.hidden**0.5
        return _laid_out(np.concatenate([weights.T.ravel(), head.ravel()]), weights, head)

    def data(self, count: int) -> Iterator[tuple[Array, Array]]:
        return self.task.windows(np.random.default_rng([self.seed, 1]), count)

    def rules(self) -> Rules:
        task, clip = self.task, math.inf if self.clip is None else float(self.clip)
        use_adam, lr = self.optimiser == "adam", float(self.lr)
        return Rules(CELL_NUMBER[self.cell], task.classify, not task.stream, task.stream, use_adam, lr, clip)

    def compute(self) -> Iterator[tuple[float, Run]]:
        """Train, yielding the share done and the run so far after each chunk."""
        trainer = Trainer(self)
        models = {0: _copy(trainer.model)} if self.snapshots else {}
        for x, targets in _cut_at_multiples(self.data(self.chunk), self.between_snapshots):
            left = self.updates - trainer.done
            died = not trainer.train(x[:left], targets[:left])
            done = trainer.done
            finished = died or done == self.updates
            if models and not died and (finished or done % self.between_snapshots == 0):
                models = {**models, done: _copy(trainer.model)}
            loss, accuracy, grad_norm = trainer.history[:, :done].copy() if died else trainer.history[:, :done]
            yield 1.0 if finished else done / self.updates, Run(loss, accuracy, grad_norm, died, finished, models)
            if finished:
                return


class Trainer:
    """What a run keeps between chunks."""

    def __init__(self, recipe: Recipe) -> None:
        self.rules, self.model = recipe.rules(), recipe.first_model()
        self.gradient = _copy(self.model)
        shape = self.model.vector.shape
        self.moments = aligned_zeros(shape, np.float32), aligned_zeros(shape, np.float32)
        self.h, self.c = np.zeros((2, recipe.hidden, recipe.task.batch), np.float32)
        self.history = np.full((3, recipe.updates), np.nan)
        self.done = 0

    def train(self, x: Array, targets: Array) -> bool:
        """One update for each window of x[U, T, I, B] and targets[U, T, B]. False if the run died."""
        x, targets = np.require(x, np.float32, ["C", "W"]), np.require(targets, np.float32, ["C", "W"])
        _, steps, inputs, batch = x.shape
        tape = blank_tape(self.model.weights, inputs, steps, batch)  # made anew, so that a paused run holds little
        hidden = len(self.h)
        tape.z[0, :hidden], tape.c[0] = self.h, self.c
        room = blank_room(tape, outputs=len(self.model.head))
        made = train_windows(
            self.rules, self.model, self.gradient, self.moments, tape, room, x, targets, self.history, self.done
        )
        self.h[:], self.c[:] = tape.z[0, :hidden], tape.c[0]
        self.done += made
        return made == len(x)


def _cut_at_multiples(chunks: Iterator[tuple[Array, Array]], every: int) -> Iterator[tuple[Array, Array]]:
    """The same windows, with a chunk ending after each `every` of them."""
    given = 0
    for x, targets in chunks:
        cuts = range(every - given % every, len(x), every)
        yield from zip(np.split(x, cuts), np.split(targets, cuts), strict=True)
        given += len(x)


def _laid_out(values: Array, weights: Array, head: Array) -> Parameters:
    """A copy of `values`, with views of the same shapes as `weights` and `head`."""
    vector = aligned_zeros(values.shape, np.float32)
    vector[:] = values
    first, second = np.split(vector, [weights.size])
    return Parameters(vector, first.reshape(weights.T.shape), second.reshape(head.shape))


def _copy(model: Parameters) -> Parameters:
    return _laid_out(model.vector, model.weights, model.head)
