"""Truncated BPTT on the delayed echo: a network of 64 units must name the symbol of `lag` steps earlier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Plan, sweep
from rnnviz.core.results import BaseResult, by_run_and_update, stacked, tail
from rnnviz.core.settings import BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.training.echo import CHANCE, echo_recipe, final_accuracies
from rnnviz.training.runs import cell_setting, for_each_seed, lr_setting, updates_setting
from rnnviz.training.trainer import Recipe, Run

WINDOWS = (*range(1, 17), 18, 20, 24, 28, 32, 40, 48, 64, 80, 96, 128)


class Settings(BaseSettings):
    window: int = setting(8, "Window", "Steps in one update. No gradient crosses its edge.", 1, 128, stops=WINDOWS)
    lag: int = setting(4, "Lag", "The target is the input of this many steps earlier.", 1, 16, step=1)
    lr: float = lr_setting(0.01, "Adam")
    cell: Literal["rnn", "gru", "lstm"] = cell_setting("lstm")
    updates: int = updates_setting(1200)
    seed: int = seed_setting()
    seeds: int = seeds_setting(5)

    def check_together(self) -> None:
        self.limit_product(30_000_000, "window", "updates", "seeds")
        self.limit_product(1_000_000, "updates", "seeds")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    loss: Array  # [run, update]  cross-entropy for each target; the gradient is that of the window's sum
    accuracy: Array  # [run, update]  within that update's window

    def columns(self) -> dict[str, Array]:
        return by_run_and_update(loss=self.loss, accuracy=self.accuracy)


def linked_share(window: int, lag: int) -> float:
    """The share of targets whose source lies in their own window."""
    return max(0, window - lag) / window


def recipe(settings: Settings, seed: int) -> Recipe:
    return echo_recipe(settings.window, settings.lag, settings.cell, settings.lr, settings.updates, seed)


def plan(settings: Settings) -> Plan[Result]:
    def assemble(runs: Sequence[Run]) -> Result:
        return Result(stacked(runs, "loss", settings.updates), stacked(runs, "accuracy", settings.updates))

    return for_each_seed(settings, lambda seed: recipe(settings, seed)).then(assemble)


def final_accuracy(accuracy: Array) -> Array:
    """[run]  over the last hundred windows."""
    return np.asarray(tail(accuracy).mean(axis=1))


def grid(settings: Settings, windows: Sequence[int], lags: Sequence[int]) -> Plan[dict[tuple[int, int], Array]]:
    """The final accuracy of each finished run by (window, lag), starting with the visitor's own pair."""

    def scores(window: int, lag: int) -> Plan[Array]:
        pair = settings.model_copy(update={"window": window, "lag": lag})
        return final_accuracies(pair, lambda seed: recipe(pair, seed))

    pairs = [(settings.window, settings.lag)] + [(window, lag) for window in windows for lag in lags]
    return sweep({pair: scores(*pair) for pair in pairs})


def first_symbols(settings: Settings, length: int) -> Array:
    """The start of the stream that the first run really trains on."""
    x, _ = next(recipe(settings, settings.seed).data(-(-length // settings.window)))
    return np.asarray(x.argmax(axis=2).ravel()[:length])


def summary(settings: Settings, result: Result) -> str:
    final = final_accuracy(result.accuracy)
    return (
        f"Targets linked to their source: {linked_share(settings.window, settings.lag):.0%}\n"
        f"Accuracy over the last 100 windows: median {np.median(final):.3f} (chance {CHANCE})\n"
        f"By seed: {' '.join(f'{accuracy:.3f}' for accuracy in final)}"
    )
