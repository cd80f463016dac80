"""How much gradient reaches each input of an untrained RNN, GRU or LSTM. The loss is the sum of a state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.notation import scientific
from rnnviz.core.plan import Memory, Plan, by_seed, together
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import LENGTHS, BadSettings, BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.models.untrained import CELLS, Network, Reach

SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256)
ALWAYS_OPEN = 1e3  # a forget bias at which σ is exactly 1: the cell of 1997, which had no forget gate


def _forget_bias(default: float | None) -> float | None:
    help = "The starting bias of the forget gate in one LSTM. The higher it is, the more open the gate."
    bias: float | None = setting(default, "Forget-gate bias", help, -3, 6, step=0.1, none="default")
    return bias


class Settings(BaseSettings):
    forget_bias: float | None = _forget_bias(None)
    steps: int = setting(80, "Steps T", "The length of the sequence.", 1, 20_000, stops=LENGTHS)
    cell: Literal["rnn", "gru", "lstm", "lstm1997"] = setting(
        "lstm", "Cell", "The cell to look into. lstm1997 has no forget gate.", choices=CELLS
    )
    loss: Literal["last", "all"] = setting(
        "last", "Loss on", "The states that the loss sums.", choices={"last": "last state", "all": "all states"}
    )
    hidden: int = setting(32, "Hidden size", "The number of units, which is also the input size.", 1, 256, stops=SIZES)
    seed: int = seed_setting()
    seeds: int = seeds_setting(1)

    def check_size(self) -> None:
        self.limit_product(700_000, "steps", "hidden")
        self.limit_product(7_000_000, "steps", "hidden", "seeds")
        self.limit_product(200_000, "steps", "seeds")

    def check_together(self) -> None:
        if self.forget_bias is not None and self.cell != "lstm":
            message = f"forget_bias needs cell lstm: {self.cell} has no forget gate. Leave it out."
            raise BadSettings(message, "forget_bias")
        self.check_size()


class ComparisonSettings(Settings):
    """The page draws every cell. Its forget bias belongs to an extra LSTM, and `cell` picks the line in focus."""

    forget_bias: float | None = _forget_bias(2.0)

    def check_together(self) -> None:
        self.check_size()


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    log10_input_gradient: Array  # [t]  log10 ‖∂loss/∂x_t‖₂, first input first
    log10_cell_path: Array  # [t]  log10 of the product of the forget gates after step t; NaN for an RNN
    decay_per_step: float  # the share of the gradient kept at each step back, fitted
    mean_forget_gate: float  # a GRU's update gate; NaN for an RNN
    log10_input_gradient_by_seed: Array  # [run, t]  the fields above are those of run 0

    def columns(self) -> dict[str, Array]:
        first, *others = self.log10_input_gradient_by_seed
        return {
            "t": np.arange(1, len(first) + 1),
            "log10_input_gradient": first,
            "log10_cell_path": self.log10_cell_path,
        } | {f"log10_input_gradient_run_{run}": curve for run, curve in enumerate(others, 1)}


def fitted_decay(log10_gradient: Array) -> float:
    """r in gradient ∝ r^distance, by least squares on the logarithm."""
    if len(log10_gradient) < 2:
        return np.nan
    t = np.arange(len(log10_gradient)) - (len(log10_gradient) - 1) / 2
    return float(10 ** -(t @ log10_gradient / (t @ t)))


@dataclass(frozen=True)
class FirstInput:
    """log10 of the gradient that reaches x_1, with the sequence ended at each of `lengths`."""

    network: Network
    lengths: tuple[int, ...]

    @property
    def cost(self) -> float:
        return self.network.drawing_cost + (self.network.steps + sum(self.lengths)) * self.network.pass_cost

    @property
    def memory(self) -> Memory:
        working = self.network.memory.working
        return Memory(working, kept=1_000, paused=0.6 * working)  # it pauses with the tape in hand

    def compute(self) -> Iterator[tuple[float, Array]]:
        packed, tape = self.network.forward()
        first = np.full(len(self.lengths), np.nan)
        for index, steps in enumerate(self.lengths):
            first[index] = self.network.backward(packed, tape, steps)[0]
            yield (index + 1) / len(self.lengths), first


def networks(settings: Settings) -> list[Network]:
    cell, bias = ("lstm", ALWAYS_OPEN) if settings.cell == "lstm1997" else (settings.cell, settings.forget_bias)
    seeds = range(settings.seed, settings.seed + settings.seeds)
    return [Network(cell, bias, settings.hidden, settings.steps, settings.loss == "all", seed) for seed in seeds]


def plan(settings: Settings) -> Plan[Result]:
    def assemble(runs: Sequence[Reach]) -> Result:
        (gradient, cell_path, forget), all_seeds = runs[0], np.stack([run.log10_input_gradient for run in runs])
        return Result(gradient, cell_path, fitted_decay(gradient), forget, all_seeds)

    return by_seed(networks(settings)).then(assemble)


def lines(settings: ComparisonSettings) -> dict[str, Settings]:
    """The settings of each line on the page. "biased" is the LSTM that takes the forget bias."""
    cells: list[str] = ["rnn", "gru", "lstm", settings.cell]
    chosen = {cell: Settings.checked({**dict(settings), "cell": cell, "forget_bias": None}) for cell in cells}
    if settings.forget_bias is None:
        return chosen
    return {**chosen, "biased": chosen["lstm"].but(forget_bias=settings.forget_bias)}


def in_focus(settings: ComparisonSettings) -> str:
    return "biased" if settings.cell == "lstm" and settings.forget_bias is not None else settings.cell


def comparison(settings: ComparisonSettings) -> Plan[dict[str, Result]]:
    return together({name: plan(line) for name, line in lines(settings).items()})


def main_comparison(settings: ComparisonSettings) -> Plan[dict[str, Result]]:
    """Without the GRU, unless it is the cell in focus."""
    return together(
        {name: plan(line) for name, line in lines(settings).items() if name != "gru" or settings.cell == name}
    )


def first_input(settings: Settings, lengths: tuple[int, ...]) -> Plan[Array]:
    """[run, length]."""
    parts = [FirstInput(replace(network, steps=max(lengths)), lengths) for network in networks(settings)]
    return by_seed(parts).then(np.stack)


def summary(settings: Settings, result: Result) -> str:
    gradient = result.log10_input_gradient
    facts = {
        "gradient at the first input": f"{scientific(gradient[0], 3)}  (log10 {gradient[0]:.2f})",
        "gradient at the last input": scientific(gradient[-1], 3),
        "kept per step, fitted": f"{result.decay_per_step:.3f}",
        "mean forget gate": f"{result.mean_forget_gate:.3f}",
    }
    if settings.seeds > 1:
        first = result.log10_input_gradient_by_seed[:, 0]
        facts["first input, over seeds"] = f"{scientific(first.min(), 3)} to {scientific(first.max(), 3)}"
    return "\n".join(f"{name:<28}{value}" for name, value in facts.items() if value != "nan")
