"""Recurrence that trains in parallel: an associative scan, a selective state-space layer, and RWKV's average."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Memory, Plan, pooled, together
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.core.typed_text import letters_of, readable_part
from rnnviz.lessons.scan import wkv
from rnnviz.lessons.scan.selective_copy import ALPHABET, BLANK, COPIED
from rnnviz.models import scans
from rnnviz.training.comparison import Runs, compare, latest, measured, trained_for
from rnnviz.training.runs import retrain_setting

if TYPE_CHECKING:
    from rnnviz.lessons.scan.copier import SelectiveCopying

STEPS = (*range(1, 18), 20, 24, 32, 50, 64, 100, 128, 256, 500, 1000, 2048, 4096)
MODELS = ("selective", "invariant")
EXAMPLE = "...c......a..d.........b...."
MOST_SYMBOLS, WEIGHTS_SHOWN = 48, 32


class Settings(BaseSettings):
    steps: int = setting(12, "Length T", "The number of steps in the sequence.", 1, 4096, stops=STEPS)
    forget_bias: float = setting(2.0, "Forget-gate bias", "The gate is σ(bias + noise).", -3, 6, step=0.1)
    sequence: str = setting(EXAMPLE, "Sequence", "Four letters from abcd, among dots.", high=200)
    decay: float = setting(0.2, "Decay w", "RWKV: each step back multiplies a weight by e^−w.", 0, 3, step=0.05)
    bonus: float = setting(0.5, "Bonus u", "RWKV: added to the present token's key.", -3, 5, step=0.1)
    updates: int = setting(1200, "Updates", "How many times the weights are updated.", 1, 5000)
    retrain: Literal["no", "yes"] = retrain_setting()
    seed: int = seed_setting()
    seeds: int = seeds_setting(5)

    def check_together(self) -> None:
        self.limit_product(60_000, "updates", "seeds")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    stepwise: Array  # [t]  h_t = a_t·h_{t−1} + b_t
    scanned: Array  # [t]  the same, by the tree
    levels: int
    wkv_parallel: Array  # [t]
    wkv_recurrent: Array  # [t]
    measured_at: Array  # [snapshot]  the updates made by then
    accuracy: dict[str, Array]  # [run, snapshot]  held-out sequences copied whole. These three are by MODELS
    forget_gate: dict[str, Array]  # [t]  the mean of exp(Δ_t·A) along `sequence`, in run 0
    answer: dict[str, str]  # run 0's copy of `sequence`

    def columns(self) -> dict[str, Array]:
        names = ("stepwise", "scanned", "wkv_parallel", "wkv_recurrent")
        return {"t": np.arange(1, len(self.stepwise) + 1)} | {name: getattr(self, name) for name in names}


def draws(steps: int, seed: int) -> Array:
    """[2, T]  N(0, 1). The early ones stay put as T grows."""
    return np.random.default_rng(seed).standard_normal((steps, 2)).T


def pairs(steps: int, forget_bias: float, seed: int) -> tuple[Array, Array]:
    """a[t] and b[t]. In a network both come from x_t alone, which is why all can be made at once."""
    noise, b = draws(steps, seed)
    return 1 / (1 + np.exp(-forget_bias - noise)), b


def gap(one: Array, other: Array) -> float:
    return float(np.abs(one - other).max())


class Tree(NamedTuple):
    stepwise: Array  # [t]
    a: Array  # [level, t]  level 0 is before any merge
    b: Array  # [level, t]


def _scanned(a: Array, b: Array) -> Tree:
    by_level = np.array([np.stack(pair) for pair in scans.levels(a, b)])
    return Tree(scans.step_by_step(a, b), by_level[:, 0], by_level[:, 1])


def _tree(steps: int, forget_bias: float, seed: int) -> Tree:
    return _scanned(*pairs(steps, forget_bias, seed))


def _totals(steps: int, seed: int) -> Tree:
    return _scanned(np.ones(steps), np.random.default_rng(seed).integers(1, 10, steps).astype(float))


def totals(settings: Settings) -> Plan[Tree]:
    """The running totals of random digits: the recurrence with every gate at 1."""
    return pooled(_totals, settings.steps, settings.seed, cost=1e-5 * settings.steps)


def tree(settings: Settings) -> Plan[Tree]:
    return pooled(_tree, settings.steps, settings.forget_bias, settings.seed, cost=1e-5 * settings.steps)


class Merging(NamedTuple):
    """Whether two steps make one. Any one step's a·h + b is a straight line in h."""

    start: Array  # [point]  values of h_0
    two_steps: Array  # [point]  a_2·h_1 + b_2
    one_step: Array  # [point]  the straight line nearest to it
    stepwise: Array  # [t]
    scanned: Array  # [t]  merged as if the steps were linear, with the activation applied at the end


def _merging(steps: int, forget_bias: float, seed: int) -> dict[str, Merging]:
    a, b = pairs(max(steps, 2), forget_bias, seed)
    start = np.linspace(-3, 3, 61)

    def under(activation: Callable[[Array], Array]) -> Merging:
        two_steps = a[1] * activation(a[0] * start + b[0]) + b[1]
        nearest = np.polyval(np.polyfit(start, two_steps, 1), start)
        stepwise, scanned = scans.step_by_step(a, b, activation), activation(scans.scan(a, b))
        return Merging(start, two_steps, nearest, stepwise[:steps], scanned[:steps])

    return {"linear": under(np.asarray), "tanh": under(np.tanh)}


def merging(settings: Settings) -> Plan[dict[str, Merging]]:
    return pooled(_merging, settings.steps, settings.forget_bias, settings.seed, cost=2e-5 * settings.steps)


class Average(NamedTuple):
    parallel: Array  # [t]
    recurrent: Array  # [t]
    values: Array  # [t]
    weights: Array  # [t, i]  of the first few tokens


def _average(steps: int, decay: float, bonus: float, seed: int) -> Average:
    k, v = draws(steps, seed)
    forms = wkv.parallel(k, v, decay, bonus), wkv.recurrent(k, v, decay, bonus)
    return Average(*forms, v, wkv.weights(k[:WEIGHTS_SHOWN], decay, bonus))


def average(settings: Settings) -> Plan[Average]:
    cost = 5e-4 + 2e-8 * settings.steps**2
    memory = Memory(working=4_000 * settings.steps, kept=10_000 + 200 * settings.steps)
    return pooled(_average, settings.steps, settings.decay, settings.bonus, settings.seed, cost=cost, memory=memory)


class Reading(NamedTuple):
    """What one model makes of the visitor's sequence."""

    step: Array  # [t]  Δ
    forget_gate: Array  # [t]
    answer: str


class Copying(NamedTuple):
    sequence: str
    notice: str  # of what was wrong with the typed one
    updates: int  # behind the readings
    measured_at: Array  # [snapshot]
    accuracy: Array  # [model, run, snapshot]
    latest_accuracy: Array  # [model, run]
    readings: dict[str, Reading]  # of run 0
    right: dict[str, int]  # how many runs copy the sequence without a mistake


def recipe(model: str, updates: int, seed: int) -> "SelectiveCopying":
    from rnnviz.lessons.scan.copier import SelectiveCopying

    return SelectiveCopying(
        selective=model == "selective", updates=updates, lr=0.02, seed=seed, clip=1.0, anneal=True, snapshots=20
    )


def shipped_recipes() -> list["SelectiveCopying"]:
    return [recipe(model, Settings().updates, seed) for seed in range(10) for model in reversed(MODELS)]


def readable_sequence(typed: str) -> tuple[str, str]:
    """What the models read, and a notice of anything amiss."""
    symbols, notice = readable_part(letters_of(typed), ALPHABET, MOST_SYMBOLS, EXAMPLE, "symbol")
    letters = len(symbols) - symbols.count(ALPHABET[BLANK])
    if letters != COPIED:
        notice += f" The layers always answer with {COPIED} letters, and this sequence has {letters}."
    return "".join(symbols), notice.strip()


def copying(settings: Settings) -> Plan[Copying]:
    sequence, notice = readable_sequence(settings.sequence)
    letters = sequence.replace(ALPHABET[BLANK], "")
    makers = [partial(recipe, model, settings.updates) for model in MODELS]

    def assemble(runs: Runs) -> Copying:
        readings = {
            model: [Reading(*maker(settings.seed).model(run.weights).read(sequence)) for run in own]
            for model, maker, own in zip(MODELS, makers, runs, strict=True)
        }
        first = {model: own[0] for model, own in readings.items()}
        right = {model: sum(each.answer == letters for each in own) for model, own in readings.items()}
        at, accuracy = measured(runs, "accuracy")
        return Copying(sequence, notice, trained_for(runs), at, accuracy, latest(runs, "accuracy"), first, right)

    return compare(settings, makers).then(assemble)


def plan(settings: Settings) -> Plan[Result]:
    def assemble(parts: dict[str, Any]) -> Result:
        copied: Copying = parts["copying"]
        return Result(
            parts["tree"].stepwise,
            parts["tree"].b[-1],
            len(parts["tree"].b) - 1,
            parts["average"].parallel,
            parts["average"].recurrent,
            copied.measured_at,
            dict(zip(MODELS, copied.accuracy, strict=True)),
            {model: each.forget_gate for model, each in copied.readings.items()},
            {model: each.answer for model, each in copied.readings.items()},
        )

    plans: dict[str, Plan[Any]] = {"tree": tree(settings), "average": average(settings), "copying": copying(settings)}
    return together(plans).then(assemble)


def summary(settings: Settings, result: Result) -> str:
    sequence, notice = readable_sequence(settings.sequence)
    lines = [
        f"Steps: {settings.steps}. Levels of the scan: {result.levels}",
        f"Largest difference, scan against loop: {gap(result.scanned, result.stepwise):.1e}",
        f"Largest difference, RWKV's two forms: {gap(result.wkv_parallel, result.wkv_recurrent):.1e}",
        f"Selective copying of {sequence}  {notice}".strip(),
    ]
    for model, runs in result.accuracy.items():
        by_seed = " ".join(f"{each:.3f}" for each in runs[:, -1])
        lines.append(f"  {model:<10} answers {result.answer[model]}; held-out accuracy by seed: {by_seed}")
    return "\n".join(lines)
