"""What one layer of width d pays for T tokens. The layers are in lessons/cost/layers.py, and tests count them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Memory, Plan, at_once, pooled, sweep
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, seed_setting, setting

DESIGNS = {"rnn": "RNN", "lstm": "LSTM", "cnn": "1D CNN", "attention": "attention", "scan": "scan"}
POWERS = tuple(2**n for n in range(19))
TIMED_LENGTHS, WIDEST_TIMED = (8, 32, 128, 512, 2048), 256  # which bound the work that a visitor can ask for


class Settings(BaseSettings):
    steps: int = setting(2048, "Tokens T", "The length of the sequence.", 1, POWERS[-1], stops=POWERS)
    hidden: int = setting(128, "Width d", "The size of each token's vector.", 8, 4096, stops=POWERS[3:13])
    timings: Literal["off", "measure"] = setting(
        "off",
        "Timings",
        "Time the layers on this machine. The result then differs from run to run.",
        choices={"off": "Off", "measure": "Measure"},
    )
    seed: int = seed_setting()


class Formula(NamedTuple):
    text: str
    value: Callable[[Any, int], Any]  # of T and d


# An operation is one multiply-add in a matrix product. Memory is a count of numbers.
FORMULAS: dict[str, dict[str, Formula]] = {
    "serial_steps": {  # of a forward pass, if each may use any number of processors
        "rnn": Formula("T", lambda T, d: T),
        "lstm": Formula("T", lambda T, d: T),
        "cnn": Formula("1", lambda T, d: 1),
        "attention": Formula("1", lambda T, d: 1),
        "scan": Formula("1 + ⌈log₂ T⌉", lambda T, d: 1 + np.ceil(np.log2(T))),
    },
    "operations": {  # of a forward pass; the backward pass takes twice as many
        "rnn": Formula("2Td²", lambda T, d: 2 * T * d**2),
        "lstm": Formula("8Td²", lambda T, d: 8 * T * d**2),
        "cnn": Formula("3Td²", lambda T, d: 3 * T * d**2),
        "attention": Formula("4Td² + 2T²d", lambda T, d: 4 * T * d**2 + 2 * T**2 * d),
        "scan": Formula("2Td²", lambda T, d: 2 * T * d**2),
    },
    "activations": {  # kept for the backward pass
        "rnn": Formula("2Td", lambda T, d: 2 * T * d),  # x, h
        "lstm": Formula("8Td", lambda T, d: 8 * T * d),  # x, four gates, c, tanh c, h
        "cnn": Formula("2Td", lambda T, d: 2 * T * d),  # x, output
        "attention": Formula("5Td + T²", lambda T, d: 5 * T * d + T**2),  # x, Q, K, V, what is read, the weights
        "scan": Formula("5Td", lambda T, d: 5 * T * d),  # x, a, 1 − a, the candidate, h
    },
    "token_operations": {  # to generate token T
        "rnn": Formula("2d²", lambda T, d: 2 * d**2),
        "lstm": Formula("8d²", lambda T, d: 8 * d**2),
        "cnn": Formula("3d²", lambda T, d: 3 * d**2),
        "attention": Formula("4d² + 2Td", lambda T, d: 4 * d**2 + 2 * T * d),
        "scan": Formula("2d²", lambda T, d: 2 * d**2),
    },
    "state": {  # carried on after token T
        "rnn": Formula("d", lambda T, d: d),
        "lstm": Formula("2d", lambda T, d: 2 * d),
        "cnn": Formula("2d", lambda T, d: 2 * d),
        "attention": Formula("2Td", lambda T, d: 2 * T * d),
        "scan": Formula("d", lambda T, d: d),
    },
    "footprint": {  # the weights and the state together
        "rnn": Formula("2d² + d", lambda T, d: 2 * d**2 + d),
        "lstm": Formula("8d² + 2d", lambda T, d: 8 * d**2 + 2 * d),
        "cnn": Formula("3d² + 2d", lambda T, d: 3 * d**2 + 2 * d),
        "attention": Formula("4d² + 2Td", lambda T, d: 4 * d**2 + 2 * T * d),
        "scan": Formula("2d² + d", lambda T, d: 2 * d**2 + d),
    },
}
Timings = dict[tuple[str, int], tuple[float, float]]  # (design, T): seconds to train, and to generate a token


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    lengths: Array  # [length]  powers of two, and `steps` last
    serial_steps: dict[str, Array]  # these six are [length] by design; see FORMULAS
    operations: dict[str, Array]
    activations: dict[str, Array]
    token_operations: dict[str, Array]
    state: dict[str, Array]
    footprint: dict[str, Array]
    crossover: int  # the T past which attention takes more operations than the LSTM
    training_seconds: dict[str, Array]  # [length]  NaN where not timed
    token_seconds: dict[str, Array]
    timed_hidden: int | None  # the width that was timed, which is `hidden` up to WIDEST_TIMED

    def columns(self) -> dict[str, Array]:
        measures = [*FORMULAS, "training_seconds", "token_seconds"]
        columns = {"T": self.lengths} | {
            f"{measure}_{design}": values for measure in measures for design, values in getattr(self, measure).items()
        }
        return columns | ({"timed_hidden": np.full(len(self.lengths), self.timed_hidden)} if self.timed_hidden else {})


def price(measure: str, lengths: Array | int, width: int) -> dict[str, Array]:
    """A measure's count for each design, in the shape of `lengths`."""
    T = np.asarray(lengths, dtype=float)
    return {design: formula.value(T, width) + np.zeros_like(T) for design, formula in FORMULAS[measure].items()}


def crossover(width: int) -> int:
    """The length at which attention's operations pass the LSTM's: 4d² + 2Td = 8d² at T = 2d."""
    return 2 * width


def cache_fills(numbers: int, width: int) -> int:
    """How many tokens' keys and values fit in that much memory."""
    return numbers // (2 * width)


def _seconds(design: str, steps: int, width: int, seed: int) -> tuple[float, float]:
    from rnnviz.lessons.cost.timings import seconds

    return seconds(design, steps, width, int(price("state", steps - 1, width)[design]) // width, seed)


def timed_sizes(settings: Settings) -> tuple[list[int], int]:
    """The lengths and the width."""
    lengths = [steps for steps in TIMED_LENGTHS if steps <= max(settings.steps, TIMED_LENGTHS[1])]
    return lengths, min(settings.hidden, WIDEST_TIMED)


def timings(settings: Settings) -> Plan[Timings]:
    """Times the layers, the shortest length first."""
    lengths, width = timed_sizes(settings)

    def timing(design: str, steps: int) -> Plan[tuple[float, float]]:
        memory = Memory(working=8e6 + steps * (50_000 + 200 * width), kept=5_000)
        return pooled(_seconds, design, steps, width, settings.seed, cost=0.08 + 4e-4 * steps, memory=memory)

    return sweep({(design, steps): timing(design, steps) for steps in lengths for design in DESIGNS})


def plan(settings: Settings) -> Plan[Result]:
    lengths = np.array([*(steps for steps in POWERS if steps < settings.steps), settings.steps])

    def assemble(timed: Timings) -> Result:
        untimed = np.nan, np.nan
        seconds = {design: np.array([timed.get((design, steps), untimed) for steps in lengths]) for design in DESIGNS}
        return Result(
            lengths,
            **{measure: price(measure, lengths, settings.hidden) for measure in FORMULAS},
            crossover=crossover(settings.hidden),
            training_seconds={design: both[:, 0] for design, both in seconds.items()},
            token_seconds={design: both[:, 1] for design, both in seconds.items()},
            timed_hidden=timed_sizes(settings)[1] if timed else None,
        )

    return timings(settings).then(assemble) if settings.timings == "measure" else at_once(lambda: assemble({}))


def summary(settings: Settings, result: Result) -> str:
    def row(label: str, values: dict[str, Array], at: int) -> str:
        return f"{label:<18}" + "".join(f"{each[at]:>11.4g}" for each in values.values())

    lines = [f"T = {settings.steps:,}, d = {settings.hidden:,}", " " * 18 + "".join(f"{name:>11}" for name in DESIGNS)]
    lines += [row(measure, getattr(result, measure), -1) for measure in FORMULAS]
    lines.append(f"Attention takes more operations than the LSTM past T = {result.crossover:,}.")
    for at in np.flatnonzero(np.isfinite(result.training_seconds["rnn"])).tolist():
        lines.append(f"Timed at T = {result.lengths[at]:,}, d = {result.timed_hidden}")
        lines += [row(measure, getattr(result, measure), at) for measure in ("training_seconds", "token_seconds")]
    return "\n".join(lines)
