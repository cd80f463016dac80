"""Four bugs. Each is a few programs that differ by a line: broken, sometimes falsely cured, and fixed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from rnnviz.cells.kernels.reach import log10_input_gradient
from rnnviz.cells.kernels.unroll import record
from rnnviz.core.arrays import Array, median
from rnnviz.core.plan import Memory, Plan, pooled, together
from rnnviz.core.results import BaseResult, stacked
from rnnviz.core.settings import CELL_LABELS, BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.lessons.pitfalls.diverging_run import DivergingRecipe, DivergingRun
from rnnviz.lessons.pitfalls.first_and_last import FirstAndLast
from rnnviz.training.bptt import Parameters
from rnnviz.training.runs import LEARNING_RATES, for_each_seed
from rnnviz.training.tasks import Sum
from rnnviz.training.trainer import Recipe, Run

SUMMED, TOO_FAST, MOST_NAN_UPDATES = 60, 0.1, 300  # the clipping lesson's steps and learning rate
UNITS = 16  # of the networks that forget
SHORTEST, EACH = 8, 5  # the length of the most padded sequences, and how many there are of each length
CAUSES = {"cell": "No gates", "bias": "Forget bias", "window": "Short window"}
CARRYING = {
    "broken": {},
    "retained": {"retain_graph": True},
    "silenced": {"retain_graph": True, "through_data": True},
    "detached": {"detach": True},
}


class Settings(BaseSettings):
    clip_from: int = setting(
        200, "Clip from update", "The update at which clipping is switched on.", 1, MOST_NAN_UPDATES, step=1
    )
    lr: float = setting(
        0.01,
        "Lower learning rate",
        f"The learning rate that replaces {TOO_FAST}.",
        0.0001,
        0.1,
        stops=LEARNING_RATES[:9],
    )
    cause: Literal["cell", "bias", "window"] = setting("cell", "Cause", "Why the network forgets.", choices=CAUSES)
    lag: int = setting(20, "Lag", "Steps from the first number to the answer.", 2, 60, step=1)
    window: int = setting(40, "Window", "Steps in one update. The short window is always half the lag.", 4, 120, step=1)
    forget_bias: float = setting(
        3.0, "Forget bias", "The sum of the two forget biases in the fixed LSTM.", -2, 6, step=0.5
    )
    windows: int = setting(10, "Windows", "How many windows the state is carried across.", 2, 20, step=1)
    padding: int = setting(20, "Padding", "Steps of zeros after the shortest sequences.", 1, 40, step=1)
    cell: Literal["rnn", "gru", "lstm"] = setting(
        "lstm", "Cell", "The cell of the detach and padding bugs.", choices=CELL_LABELS
    )
    updates: int = setting(
        1000, "Updates", f"Of each training run. Those of the NaN bug stop at {MOST_NAN_UPDATES}.", 1, 20_000
    )
    seed: int = seed_setting()
    seeds: int = seeds_setting(5)

    def check_together(self) -> None:
        self.limit_product(100_000, "updates", "seeds")

    @property
    def nan_updates(self) -> int:
        return min(self.updates, MOST_NAN_UPDATES)


@dataclass(frozen=True)
class Explosion:
    loss: Array  # [run, update made so far]  NaN where it is not finite
    grad_norm: Array  # [run, update]  before clipping
    spoilt: Array  # [run]  the share of the weights that are not finite at the end

    @property
    def dead(self) -> Array:
        return np.asarray(np.isnan(self.loss[:, -1]))


@dataclass(frozen=True)
class Forgetting:
    loss: Array  # [run, update made so far]
    largest_grad_norm: float  # before clipping
    log10_influence: Array  # [run, k]  log10 |∂answer/∂x_{T−k}|, k = 0 … lag

    @property
    def remembers(self) -> Array:
        """[run]  whether the first number has over half the influence that it should."""
        return np.asarray(self.log10_influence[:, -1] > np.log10(0.5))


@dataclass(frozen=True)
class Carrying:
    graph_size: Array  # [window reached]
    error: str  # empty if there was none


@dataclass(frozen=True)
class Padded:
    padding: Array  # [amount]
    answers: Array  # [t, sequence]  the head's output at each step of the most padded sequences
    drift: dict[str, Array]  # [sequence, amount]  ‖final state − true one‖ / ‖true one‖
    loss: dict[str, float]  # with "unpadded" too
    disagreement: float  # the largest difference between the two fixes, in a state, the loss or a gradient


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    """Each dict is by program."""

    padding: Array  # [amount]
    drift: dict[str, Array]  # [sequence, amount]
    padded_loss: dict[str, float]
    nan_loss: dict[str, Array]  # [run, update]
    grad_norm: dict[str, Array]  # [run, update]
    forgetting_loss: dict[str, Array]  # [run, update]
    log10_influence: dict[str, Array]  # [run, k]
    errors: dict[str, str]
    graph_size: dict[str, Array]  # [window reached]

    def columns(self) -> dict[str, Array]:
        blocks = []
        for field in ("drift", "nan_loss", "grad_norm", "forgetting_loss", "log10_influence", "graph_size"):
            for program, values in getattr(self, field).items():
                rows, columns = np.indices(np.atleast_2d(values).shape).reshape(2, -1)
                blocks.append([[field] * values.size, [program] * values.size, rows, columns, values.ravel()])
        names = ("field", "program", "row", "column", "value")
        return dict(zip(names, map(np.concatenate, zip(*blocks, strict=True)), strict=True))


def _curves(runs: Sequence[Run], name: str) -> Array:
    return stacked(runs, name, max(len(run.loss) for run in runs))


def final_loss(loss: Array) -> Array:
    """[run]  the median of the last 50 updates; NaN if the very last was not finite."""
    return np.where(np.isnan(loss[:, -1]), np.nan, median(loss[:, -50:].T))


def exploding_recipes(settings: Settings, seed: int) -> dict[str, DivergingRecipe]:
    broken = DivergingRecipe(Sum(SUMMED), "rnn", 32, "sgd", TOO_FAST, settings.nan_updates, seed)
    return {
        "broken": broken,
        "late": replace(broken, clip=1.0, clip_from=settings.clip_from),
        "clipped": replace(broken, clip=1.0),
        "slower": replace(broken, lr=settings.lr),
    }


def explosion(settings: Settings) -> Plan[dict[str, Explosion]]:
    def assemble(runs: Sequence[DivergingRun]) -> Explosion:
        return Explosion(_curves(runs, "loss"), _curves(runs, "grad_norm"), np.array([run.spoilt for run in runs]))

    def program(name: str) -> Plan[Explosion]:
        return for_each_seed(settings, lambda seed: exploding_recipes(settings, seed)[name]).then(assemble)

    return together({name: program(name) for name in exploding_recipes(settings, 0)})


def forgetting_recipes(settings: Settings, seed: int) -> dict[str, Recipe]:
    task = FirstAndLast(settings.window, settings.lag)
    gru = Recipe(task, "gru", UNITS, "adam", 0.01, settings.updates, seed, clip=1.0, snapshots=5)
    lstm = replace(gru, cell="lstm")
    return {
        "cell": {"broken": replace(gru, cell="rnn"), "fixed": gru},
        "bias": {"broken": lstm, "fixed": replace(lstm, forget_bias=settings.forget_bias)},
        "window": {"broken": replace(gru, task=replace(task, steps=settings.lag // 2)), "fixed": gru},
    }[settings.cause]


def log10_influence(cell: str, model: Parameters, x: Array) -> Array:
    """[k]  log10 |∂answer/∂number| for the number k steps before the end of x, as a root mean square over the batch."""
    tape, weights = record(cell, model.weights, x), model.weights.copy()
    weights[:, -2] = 0  # the mark's column: only the gradient of the number is wanted
    return log10_input_gradient(cell, weights, tape, model.head[0, :-1])[::-1]


def probe(settings: Settings) -> Array:
    """Fresh data. The first of its two episodes leaves the kind of state that the network meets in training."""
    return FirstAndLast(settings.window, settings.lag).in_step(np.random.default_rng([settings.seed, 3]), episodes=2)


def forgetting(settings: Settings) -> Plan[dict[str, Forgetting]]:
    def assemble(cell: str, runs: Sequence[Run]) -> Forgetting:
        influence = [log10_influence(cell, run.models[max(run.models)], probe(settings)) for run in runs]
        largest = max(float(run.grad_norm.max()) for run in runs)
        return Forgetting(_curves(runs, "loss"), largest, np.array(influence)[:, : settings.lag + 1])

    def program(name: str, cell: str) -> Plan[Forgetting]:
        runs = for_each_seed(settings, lambda seed: forgetting_recipes(settings, seed)[name])
        return runs.then(partial(assemble, cell))

    return together({name: program(name, recipe.cell) for name, recipe in forgetting_recipes(settings, 0).items()})


def _carrying(cell: str, windows: int, seed: int) -> dict[str, Carrying]:
    from rnnviz.lessons.pitfalls.carried_state import carry_state  # here, because torch takes seconds to load

    outcomes = {name: carry_state(cell, windows, seed, **changes) for name, changes in CARRYING.items()}
    return {name: Carrying(np.array(sizes), error) for name, (sizes, error) in outcomes.items()}


def carrying(settings: Settings) -> Plan[dict[str, Carrying]]:
    return pooled(_carrying, settings.cell, settings.windows, settings.seed, cost=1e-3 * settings.windows**2)


def _padded(cell: str, most: int, seed: int) -> Padded:
    from rnnviz.lessons.pitfalls.padding import INPUTS, read_each_way

    padding = np.array([*(amount for amount in (0, 1, 2, 4, 8, 16) if amount < most), most])
    # Each length has the same few endings, so that little differs but the amount of padding.
    whole = np.random.default_rng(seed).standard_normal((SHORTEST + most, EACH, INPUTS + 1))[::-1].copy()
    ways, answers = read_each_way(cell, [whole[amount:, index] for amount in padding for index in range(EACH)], seed)
    true, size = ways["unpadded"].final, partial(np.linalg.norm, axis=1)
    drift = {name: size(way.final - true) / size(true) for name, way in ways.items() if name != "unpadded"}
    packed, masked = (map(np.asarray, ways[name]) for name in ("packed", "masked"))
    return Padded(
        padding,
        answers[:, -EACH:],
        {name: values.reshape(-1, EACH).T for name, values in drift.items()},
        {name: way.loss for name, way in ways.items()},
        max(np.abs(one - other).max() for one, other in zip(packed, masked, strict=True)),
    )


def padded(settings: Settings) -> Plan[Padded]:
    cost, memory = 0.02 + 0.004 * settings.padding, Memory(8e6 + 4e5 * settings.padding, kept=30_000)
    return pooled(_padded, settings.cell, settings.padding, settings.seed, cost=cost, memory=memory)


def plan(settings: Settings) -> Plan[Result]:
    def assemble(bugs: dict[str, Any]) -> Result:
        def each(bug: str, field: str) -> dict[str, Any]:
            return {program: getattr(outcome, field) for program, outcome in bugs[bug].items()}

        return Result(
            padding=bugs["padding"].padding,
            drift=bugs["padding"].drift,
            padded_loss=bugs["padding"].loss,
            nan_loss=each("nan", "loss"),
            grad_norm=each("nan", "grad_norm"),
            forgetting_loss=each("forgetting", "loss"),
            log10_influence=each("forgetting", "log10_influence"),
            errors=each("detach", "error"),
            graph_size=each("detach", "graph_size"),
        )

    plans: dict[str, Plan[Any]] = {
        "nan": explosion(settings),
        "forgetting": forgetting(settings),
        "detach": carrying(settings),
        "padding": padded(settings),
    }
    return together(plans).then(assemble)


def summary(settings: Settings, result: Result) -> str:
    def row(program: str, values: Array) -> str:
        return f"  {program:<9}" + " ".join(f"{value:>8.3g}" for value in values)

    return "\n".join(
        [
            f"The loss goes NaN. Final loss by seed; always predicting 0 scores {SUMMED}:",
            *(row(program, final_loss(loss)) for program, loss in result.nan_loss.items()),
            f"Early inputs have no effect ({CAUSES[settings.cause].lower()}). The first one's, by seed; 1 is right:",
            *(row(program, 10 ** values[:, -1]) for program, values in result.log10_influence.items()),
            "The state is not detached. Nodes in the graph at the last window reached:",
            *(f"{row(name, sizes[-1:])}  {result.errors[name]}".rstrip() for name, sizes in result.graph_size.items()),
            "Padding runs through the cell. Median drift of the final state:",
            row("padding", result.padding),
            *(row(program, median(drift)) for program, drift in result.drift.items()),
        ]
    )
