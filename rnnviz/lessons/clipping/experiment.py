"""Gradient clipping on the sum task: from its last state, a network of 32 units must give Σ x_t."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rnnviz.cells.kernels.reach import log10_input_gradient
from rnnviz.cells.kernels.unroll import record
from rnnviz.core.arrays import Array, median
from rnnviz.core.plan import Memory, Plan, together
from rnnviz.core.results import BaseResult, by_run_and_update, stacked, tail
from rnnviz.core.settings import BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.training.bptt import Parameters
from rnnviz.training.runs import cell_setting, for_each_seed, lr_setting, updates_setting
from rnnviz.training.tasks import Sum
from rnnviz.training.trainer import Recipe, Run

THRESHOLDS = (*(float(f"{digit}e{power}") for power in range(-2, 3) for digit in (1, 2, 3, 5)), 1000.0, None)
LAST = 100  # updates whose median is a run's final loss
STEPS = (1, 2, 3, 5, 10, 15, 20, 30, 40, 50, 60, 80, 100, 150, 200, 300)


class Settings(BaseSettings):
    clip: float | None = setting(
        1.0,
        "Clip threshold",
        "A longer gradient is scaled down to this norm.",
        0.01,
        1000,
        stops=THRESHOLDS,
        none="off",
    )
    steps: int = setting(60, "Numbers to add", "The length T of a sequence.", 1, 1000, stops=STEPS)
    lr: float = lr_setting(0.1, "SGD")
    cell: Literal["rnn", "gru", "lstm"] = cell_setting("rnn")
    updates: int = updates_setting(400)
    seed: int = seed_setting()
    seeds: int = seeds_setting(5)

    def check_together(self) -> None:
        self.limit_product(10_000_000, "steps", "updates", "seeds")
        self.limit_product(500_000, "updates", "seeds")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    loss: Array  # [run, update]  mean squared error; NaN after a run dies
    grad_norm: Array  # [run, update]  before clipping
    step_norm: Array  # [run, update]  how far the weights really moved
    died_at: Array  # [run]  the update, counted from 1, whose loss or gradient was not finite; NaN if none
    log10_input_gradient: Array  # [run, t]  log10 |∂answer/∂x_t| after training; NaN if the run died
    log10_untrained_input_gradient: Array  # [run, t]

    def columns(self) -> dict[str, Array]:
        return by_run_and_update(loss=self.loss, grad_norm=self.grad_norm, step_norm=self.step_norm)


@dataclass(frozen=True)
class ProbedRun(Run):
    before: Array  # [t]
    after: Array


@dataclass(frozen=True)
class ProbedRecipe(Recipe):
    """A run that also measures how much the network's answer depends on each input, before and after."""

    @property
    def memory(self) -> Memory:
        probes = 2 * 8 * self.task.steps
        return super().memory + Memory(self.tape_bytes(self.task.steps, self.task.batch), probes, 3 * probes)

    def probe(self, model: Parameters) -> Array:
        """log10 |∂answer/∂x_t|, as a root mean square over fresh sequences. A perfect adder has 1 for every t."""
        x, _ = next(self.task.windows(np.random.default_rng([self.seed, 2]), 1))
        return log10_input_gradient(
            self.cell, model.weights, record(self.cell, model.weights, x[0]), model.head[0, :-1]
        )

    def compute(self) -> Iterator[tuple[float, ProbedRun]]:
        before, unknown = self.probe(self.first_model()), np.full(self.task.steps, np.nan)
        for share, run in super().compute():
            after = self.probe(run.models[self.updates]) if self.updates in run.models else unknown
            yield share, ProbedRun(**vars(run), before=before, after=after)


def recipe(settings: Settings, seed: int) -> ProbedRecipe:
    task = Sum(settings.steps)
    return ProbedRecipe(task, settings.cell, 32, "sgd", settings.lr, settings.updates, seed, settings.clip, snapshots=1)


def plan(settings: Settings) -> Plan[Result]:
    def assemble(runs: Sequence[ProbedRun]) -> Result:
        grad_norm = stacked(runs, "grad_norm", settings.updates)
        return Result(
            loss=stacked(runs, "loss", settings.updates),
            grad_norm=grad_norm,
            step_norm=settings.lr * np.minimum(grad_norm, settings.clip or np.inf),
            died_at=np.array([len(run.loss) + 1 if run.died else np.nan for run in runs]),
            log10_input_gradient=np.stack([run.after for run in runs]),
            log10_untrained_input_gradient=np.stack([run.before for run in runs]),
        )

    return for_each_seed(settings, lambda seed: recipe(settings, seed)).then(assemble)


def comparison(settings: Settings) -> Plan[dict[str, Result]]:
    return together({"unclipped": plan(settings.but(clip=None)), "clipped": plan(settings)})


def final_loss(result: Result) -> Array:
    """[run]  the median loss of the last hundred updates; NaN if the run died."""
    return np.where(np.isnan(result.died_at), median(tail(result.loss, LAST).T), np.nan)


def summary(settings: Settings, result: Result) -> str:
    rows = [f"Always predicting 0 scores a loss of {settings.steps}.", "seed  final loss  largest raw norm"]
    for run, (loss, died_at) in enumerate(zip(final_loss(result), result.died_at, strict=True)):
        fate = "" if np.isnan(died_at) else f"  died at update {died_at:.0f}"
        rows.append(f"{settings.seed + run:>4}  {loss:>10.4g}  {np.nanmax(result.grad_norm[run]):>16.4g}{fate}")
    return "\n".join(rows)
