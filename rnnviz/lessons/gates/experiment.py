"""A small LSTM or GRU learns a task, and its gates are read on any sequence, at every stage of training."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from rnnviz.cells.kernels.unroll import record
from rnnviz.cells.weights import GATE_NAMES, unpack
from rnnviz.core.arrays import Array
from rnnviz.core.plan import Plan
from rnnviz.core.results import BaseResult, stacked, tail
from rnnviz.core.settings import BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.lessons.gates.tasks import Brackets, Count, Hold, Language
from rnnviz.training.bptt import Parameters
from rnnviz.training.runs import cell_setting, for_each_seed, lr_setting
from rnnviz.training.tasks import one_hot
from rnnviz.training.trainer import Recipe, Run

TRAINING_LENGTH = 40
TASKS: dict[str, Language] = {
    "hold": Hold(TRAINING_LENGTH),
    "count": Count(TRAINING_LENGTH),
    "brackets": Brackets(TRAINING_LENGTH),
}
LAST = 20  # updates, each on fresh sequences, that the final accuracy averages
SOLVED = 0.99
PAUSE = "."


class Settings(BaseSettings):
    forget_bias: float = setting(
        2.0, "Forget-gate bias", "The bias that the forget gate, or a GRU's update gate, starts with.", -3, 6, step=0.1
    )
    task: Literal["hold", "count", "brackets"] = setting(
        "hold",
        "Task",
        "What the network learns.",
        choices={"hold": "Latest letter", "count": "Count", "brackets": "Brackets"},
    )
    sequence: str = setting("", "Your sequence", "What the network reads. Empty means the task's example.", high=200)
    cell: Literal["lstm", "gru"] = cell_setting("lstm")
    hidden: int = setting(4, "Hidden size", "The number of units.", 1, 16)
    lr: float = lr_setting(0.03, "Adam")
    updates: int = setting(
        300,
        "Updates",
        "How many times the weights are updated. The brackets task gets three times as many.",
        1,
        100_000,
    )
    seed: int = seed_setting()
    seeds: int = seeds_setting(5)

    def check_together(self) -> None:
        self.limit_product(200_000, "updates", "seeds")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    loss: Array  # [run, update]
    accuracy: Array  # [run, update]
    # The rest are of run 0.
    symbols: str  # what was read
    skipped: str  # typed, but not in the task's alphabet
    trained_for: Array  # [snapshot]  updates
    activations: dict[str, Array]  # each gate, "cell" and "hidden": [snapshot, t, unit]
    answer: Array  # [snapshot, t]  the number of the network's answer
    right_answer: Array  # [t]  NaN where nothing is asked
    roles: dict[str, Array]  # of the last snapshot; see `unit_roles`
    weights: dict[str, Array]  # of the last snapshot, as nn.LSTMCell or nn.GRUCell names them

    def columns(self) -> dict[str, Array]:
        t, unit = np.indices(self.activations["hidden"][-1].shape).reshape(2, -1)
        place = {"t": t + 1, "symbol": np.array(list(self.symbols))[t], "unit": unit + 1}
        return place | {name: values[-1].ravel() for name, values in self.activations.items()}


def spell_check(task: Language, typed: str) -> tuple[str, str]:
    """The symbols to read, and those skipped. Case and spaces do not matter.

    If skipping leaves nothing, or only the dots that all tasks share, the task's example is read.
    """
    letters = "".join(typed.lower().replace("…", "...").split())  # phones turn three dots into an ellipsis
    known = "".join(letter for letter in letters if letter in task.alphabet)
    skipped = "".join(dict.fromkeys(letter for letter in letters if letter not in task.alphabet))
    usable = known.strip(PAUSE) if skipped else known
    return known if usable else task.example, skipped


def look_inside(cell: str, model: Parameters, x: Array) -> dict[str, Array]:
    """Each gate and state as [T, H, B], for x[T, I, B]."""
    tape = record(cell, model.weights, x)
    gates = dict(zip(GATE_NAMES[cell], np.split(tape.gates, 4, axis=1), strict=False))
    return gates | ({"cell": tape.c[1:]} if cell == "lstm" else {}) | {"hidden": tape.h}


def explained_share(values: Array, groups: Array) -> Array:
    """R² of each column of values[N, H]: the share of its variance that goes once each row's group is known."""
    within = sum(values[groups == group].var(axis=0) * np.mean(groups == group) for group in np.unique(groups))
    return np.asarray(1 - (within + 1e-12) / (values.var(axis=0) + 1e-12))


def unit_roles(task: Language, cell: str, model: Parameters) -> dict[str, Array]:
    """[unit] each, on fresh sequences: how well its memory follows the task's, and when it keeps that memory."""
    x = next(task.windows(np.random.default_rng(0), 1))[0][0]
    inside = {name: values.swapaxes(1, 2) for name, values in look_inside(cell, model, x).items()}  # [T, B, H]
    memory, keep = (inside["cell"], inside["forget"]) if cell == "lstm" else (inside["hidden"], inside["update"])
    symbols, memory, keep = x.argmax(axis=1)[1:], memory[1:], keep[1:]  # at the first step there is nothing to keep
    needed = task.memory(x.argmax(axis=1))[1:]
    fresh = np.isin(symbols, [task.alphabet.index(symbol) for symbol in task.fresh_starts])
    roles = {"explained": explained_share(np.concatenate(memory), needed.ravel()), "keeps": keep[~fresh].mean(axis=0)}
    return roles | ({"keeps_at_fresh_start": keep[fresh].mean(axis=0)} if fresh.any() else {})


def planned_updates(settings: Settings) -> int:
    return settings.updates * TASKS[settings.task].training_factor


def recipe(settings: Settings, seed: int) -> Recipe:
    return Recipe(
        TASKS[settings.task], settings.cell, settings.hidden, "adam", settings.lr, planned_updates(settings), seed,
        clip=1.0, forget_bias=settings.forget_bias, snapshots=30,
    )  # fmt: skip


def plan(settings: Settings) -> Plan[Result]:
    task = TASKS[settings.task]
    symbols, skipped = spell_check(task, settings.sequence)
    numbers = np.array([[task.alphabet.index(symbol)] for symbol in symbols])

    def assemble(runs: Sequence[Run]) -> Result:
        models = list(runs[0].models.values())
        insides = [look_inside(settings.cell, model, one_hot(numbers, task.inputs)) for model in models]
        activations = {name: np.stack([inside[name][:, :, 0] for inside in insides]) for name in insides[0]}
        heads = np.stack([model.head for model in models])
        scores = activations["hidden"] @ heads[:, :, :-1].swapaxes(1, 2) + heads[:, None, :, -1]
        return Result(
            loss=stacked(runs, "loss", planned_updates(settings)),
            accuracy=stacked(runs, "accuracy", planned_updates(settings)),
            symbols=symbols,
            skipped=skipped,
            trained_for=np.array(list(runs[0].models)),
            activations=activations,
            answer=scores.argmax(axis=2),
            right_answer=task.answers(numbers)[:, 0],
            roles=unit_roles(task, settings.cell, models[-1]),
            weights={name: tensor.copy() for name, tensor in unpack(settings.cell, models[-1].weights).items()},
        )

    return for_each_seed(settings, lambda seed: recipe(settings, seed)).then(assemble)


def final_accuracy(result: Result) -> Array:
    return np.asarray(tail(result.accuracy, LAST).mean(axis=1))


def score(result: Result) -> tuple[int, int]:
    """How many of the questions in the sequence the last snapshot gets right, and how many there are."""
    return int((result.answer[-1] == result.right_answer).sum()), int(np.isfinite(result.right_answer).sum())


@cache
def answer_shares(task: Language) -> Array:
    """How often each answer is the right one, measured on 1,024 sequences."""
    _, targets = next(task.windows(np.random.default_rng(0), 64))
    counts = np.bincount(targets[np.isfinite(targets)].astype(int))
    return np.asarray(counts / counts.sum())


def summary(settings: Settings, result: Result) -> str:
    right, asked = score(result)
    by_seed = " ".join(f"{value:.3f}" for value in final_accuracy(result))
    skipped = f" (skipped, as not in the alphabet {TASKS[settings.task].alphabet}: {result.skipped!a})"
    return (
        f"Accuracy over the last {LAST} updates, by seed: {by_seed}\n"
        f"Read {result.symbols}{skipped if result.skipped else ''}\n"
        f"Right answers: {right} of {asked}"
    )
