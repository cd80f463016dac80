"""A race: eight networks learn a task whose dependency has a known length, from the same batches."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rnnviz.core.arrays import Array, padded
from rnnviz.core.plan import Plan, sweep
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.lessons.memory.trials import FINISH_LINE, RECURRENT, SNAPSHOTS, VARIANTS, Attempt, Entry
from rnnviz.training.runs import for_each_seed, lr_setting, updates_setting
from rnnviz.training.tasks import Adding, Copy, MemoryTask, Recall

GROUPS = {
    "all": VARIANTS,
    "plain": ("rnn", "orthogonal"),
    "gated": ("gru", "lstm", "biased", "chrono"),
    "parallel": ("cnn", "attention"),
}
STEPS = (2, 3, 5, 8, 10, 12, 15, 16, 17, 20, 25, 30, 40, 50, 60, 80, 100)
Race = Mapping[str, Sequence[Attempt]]  # each variant's runs, by seed


class Settings(BaseSettings):
    steps: int = setting(20, "Length T", "The sequence's length; for copy, the delay.", 2, 300, stops=STEPS)
    task: Literal["recall", "adding", "copy"] = setting(
        "recall",
        "Task",
        "Name the first symbol; add two marked numbers; or repeat a message after a delay.",
        choices={"recall": "Recall", "adding": "Adding", "copy": "Copy"},
    )
    entrants: Literal["all", "plain", "gated", "parallel"] = setting(
        "all",
        "Networks",
        "All eight; the two RNNs; the GRU and three LSTMs; or the CNN and attention.",
        choices={"all": "All", "plain": "Plain", "gated": "Gated", "parallel": "Parallel"},
    )
    forget_bias: float = setting(
        3.0, "Forget-gate bias", "The starting forget bias of one of the LSTMs.", -2, 8, step=0.5
    )
    layers: int = setting(4, "CNN layers", "Each layer doubles the CNN's receptive field.", 1, 7, step=1)
    symbols: int = setting(2, "Symbols to copy", "The length of the copy task's message.", 1, 10, step=1)
    hidden: int = setting(32, "Units", "The width of every network.", 4, 128, stops=(4, 8, 16, 32, 64))
    lr: float = lr_setting(0.01, "Adam")
    updates: int = updates_setting(600)
    when_solved: Literal["stop", "continue"] = setting(
        "stop",
        "When solved",
        "Whether a run that has crossed the finish line trains on.",
        choices={"stop": "Stop", "continue": "Train on"},
    )
    seed: int = seed_setting()
    seeds: int = seeds_setting(3)

    def check_together(self) -> None:
        self.limit_product(5_000_000, "steps", "updates", "seeds")
        self.limit_product(300_000, "updates", "seeds")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    loss: Array  # [entrant, run, update]  NaN after a run stops or dies
    solved_at: Array  # [entrant, run]  the update, counted from 1, that crossed the finish line; NaN if none did
    log10_input_gradient: Array  # [entrant, run, snapshot, t]  log10 ‖∂y_T/∂x_t‖; NaN after a run stops or dies
    snapshot_updates: Array  # [snapshot]
    entrants: Array  # [entrant]  names
    baseline: float  # the least loss with no memory

    def columns(self) -> dict[str, Array]:
        variant, run, update = np.indices(self.loss.shape).reshape(3, -1)
        return {"entrant": self.entrants[variant], "run": run, "update": update + 1, "loss": self.loss.ravel()}


def task_of(settings: Settings) -> MemoryTask:
    if settings.task == "copy":
        return Copy(settings.steps + 2 * settings.symbols, settings.symbols)
    return Recall(settings.steps) if settings.task == "recall" else Adding(settings.steps)


def distance(settings: Settings) -> int:
    """How many steps lie between an answer and the earliest input that it can depend on."""
    return settings.steps + settings.symbols if settings.task == "copy" else settings.steps - 1


def receptive_field(settings: Settings) -> int:
    """How many inputs an answer of the CNN sees, counting the present one."""
    return int(2**settings.layers)


def entry(settings: Settings, variant: str, seed: int) -> Entry:
    shared = task_of(settings), settings.hidden, settings.lr, settings.updates, seed, settings.when_solved == "stop"
    forget_bias = settings.forget_bias if variant == "biased" else None
    return Entry(variant, *shared, forget_bias, settings.layers if variant == "cnn" else None)


def runs_of(settings: Settings, variant: str) -> Plan[Sequence[Attempt]]:
    return for_each_seed(settings, lambda seed: entry(settings, variant, seed))


def in_turn(settings: Settings) -> Plan[dict[str, Sequence[Attempt]]]:
    """The variants appear one after another."""
    return sweep({variant: runs_of(settings, variant) for variant in GROUPS[settings.entrants]})


def side_by_side(settings: Settings) -> Plan[dict[str, Sequence[Attempt]]]:
    """The recurrent variants set off together. The others join later, so that no chart waits for PyTorch to load."""
    everyone = in_turn(settings)
    first = [entry(settings, name, settings.seed) for name in GROUPS[settings.entrants] if name in RECURRENT]
    return Plan([first or everyone.rounds[0], *everyone.rounds], everyone.assemble)


def by_length(settings: Settings, lengths: Sequence[int]) -> Plan[dict[tuple[str, int], list[bool]]]:
    """For each variant and length, whether each finished run solved the task."""

    def solved(variant: str, steps: int) -> Plan[list[bool]]:
        runs = runs_of(settings.model_copy(update={"steps": steps, "when_solved": "stop"}), variant)
        return runs.then(lambda runs: [not math.isnan(run.solved_at) for run in runs if run.finished])

    return sweep({(name, steps): solved(name, steps) for steps in lengths for name in GROUPS[settings.entrants]})


def snapshot_updates(settings: Settings) -> Array:
    return np.array([*range(0, settings.updates, math.ceil(settings.updates / SNAPSHOTS)), settings.updates])


def latest_gradients(runs: Sequence[Attempt], updates: Array) -> Array:
    """[run, snapshot, t]  A run that has stopped keeps the gradient that it stopped with."""
    known = [run.log10_input_gradient for run in runs]
    return np.array([[rows[min(update, max(rows))] for update in updates.tolist()] for rows in known])


def example(settings: Settings) -> tuple[Array, Array]:
    """x[T, I] and targets[T] of the first sequence that every variant trains on."""
    x, targets = next(entry(settings, "rnn", settings.seed).recipe().data(1))
    return x[0, :, :, 0], targets[0, :, 0]


def plan(settings: Settings) -> Plan[Result]:
    task, updates = task_of(settings), snapshot_updates(settings)
    unknown = np.full(task.steps, np.nan)

    def gradients(run: Attempt) -> list[Array]:
        return [run.log10_input_gradient.get(update, unknown) for update in updates.tolist()]

    def assemble(race: Race) -> Result:
        return Result(
            loss=np.array([padded([run.loss for run in runs], settings.updates) for runs in race.values()]),
            solved_at=np.array([[run.solved_at for run in runs] for runs in race.values()]),
            log10_input_gradient=np.array([[gradients(run) for run in runs] for runs in race.values()]),
            snapshot_updates=updates,
            entrants=np.array(list(race)),
            baseline=task.baseline,
        )

    return side_by_side(settings).then(assemble)


def summary(settings: Settings, result: Result) -> str:
    rows = [
        f"With no memory the loss is {result.baseline:.4g}. Solved means below {FINISH_LINE * result.baseline:.4g}.",
        "entrant     solved      at update, by seed",
    ]
    for name, updates in zip(result.entrants, result.solved_at, strict=True):
        share = f"{np.isfinite(updates).sum()} of {len(updates)}"
        rows.append(f"{name:<12}{share:<12}" + " ".join("-" if np.isnan(at) else f"{at:.0f}" for at in updates))
    return "\n".join(rows)
