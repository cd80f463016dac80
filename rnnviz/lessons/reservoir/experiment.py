"""An echo state network: h_t = tanh(W·h_{t−1} + w_in·x_t) with W and w_in left as drawn, and only a read-out fitted.

Recall at delay k is the share of x_{t−k}'s variance that its read-out explains on a fresh sequence. Memory capacity
is the sum of recall over delays (Jaeger 2001).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Call, Memory, Plan, by_seed, together
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, seed_setting, seeds_setting, setting
from rnnviz.models import matrices

RADII = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0)
SIZES = (2, 3, 5, 8, 10, 15, 20, 25, 30, 40, 50, 60)
INPUT_SCALES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
LONGEST_DELAY, EXAMPLE_STEPS = 40, 30  # of the example
SETTLING = 200  # steps that are run before any state is used
RIDGE = 1e-14  # as a share of the states' summed squares: just above float64's rounding


class Settings(BaseSettings):
    radius: float = setting(0.9, "Spectral radius", "The size of W's largest eigenvalue.", 0.1, 2, step=0.05)
    hidden: int = setting(30, "Units", "The size of the state.", 2, 200, stops=SIZES)
    delay: int = setting(10, "Delay k", "The target is the input of this many steps ago.", 0, LONGEST_DELAY, step=1)
    input_scale: float = setting(
        0.1,
        "Input scale",
        "The size of the input weights. With small ones, tanh is almost a straight line.",
        0.001,
        3,
        stops=INPUT_SCALES,
    )
    matrix: Literal["gaussian", "orthogonal"] = setting(
        "gaussian", "Matrix W", "The kind of recurrent matrix.", choices=matrices.MATRIX_LABELS
    )
    seed: int = seed_setting()
    seeds: int = seeds_setting(5)

    def check_together(self) -> None:
        self.limit_product(2_000, "hidden", "seeds")


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    recall: Array  # [run, k]  from 0 to 1, for delays k = 0, 1, …
    capacity: Array  # [run]  the sum of recall
    wanted: Array  # [t]  x_{t−delay} over a stretch of the first run's fresh sequence
    recalled: Array  # [t]  the read-out's answers there

    def columns(self) -> dict[str, Array]:
        run, delay = np.indices(self.recall.shape)
        return {"run": run.ravel(), "delay": delay.ravel(), "recall": self.recall.ravel()}


@dataclass(frozen=True)
class Reservoir:
    matrix: str
    radius: float
    hidden: int
    input_scale: float
    seed: int

    @property
    def delays(self) -> int:
        """How many are measured."""
        return LONGEST_DELAY + 1 + 2 * self.hidden

    @property
    def steps(self) -> int:
        """In the sequence that the read-outs are fitted to, and in the one that they are scored on."""
        return 300 + 30 * self.hidden

    @property
    def memory(self) -> Memory:
        """Of `remember_noise`: the states of both sequences, and five tables of [t, k]."""
        return Memory(8 * self.steps * (3 * self.hidden + 5 * self.delays), kept=30_000)

    def weights(self, inputs: int) -> tuple[Array, Array]:
        """W, and w_in[input, unit]."""
        incoming = np.random.default_rng([self.seed, 1]).standard_normal((inputs, self.hidden))
        return self.radius * matrices.draw(self.matrix, self.hidden, self.seed), self.input_scale * incoming

    def states(self, x: Array) -> Array:
        """h[sequence, t, unit] for x[t, sequence, input]."""
        recurrent, incoming = self.weights(x.shape[2])
        states, h = x @ incoming, np.zeros((x.shape[1], self.hidden))
        for drive in states:  # each step's w_in·x_t is overwritten by its h_t
            h = np.tanh(h.dot(recurrent.T) + drive, out=drive)
        return states.swapaxes(0, 1)


def white_noise(rng: np.random.Generator, steps: int) -> Array:
    """Normal draws with their spectrum made flat. Read as a loop, they are exactly uncorrelated at every delay.

    Independent draws are so only on average, and their chance correlations would be counted as memory.
    """
    spectrum = np.fft.rfft(rng.standard_normal(steps))
    return np.fft.irfft(spectrum / np.abs(spectrum), steps, norm="ortho")


def fit_readout(h: Array, targets: Array) -> Array:
    """The v[unit, target] for which h[t, unit]·v is nearest to targets[t, target]. No gradient is needed."""
    squares = h.T @ h
    return np.linalg.solve(squares + RIDGE * np.trace(squares) * np.eye(len(squares)), h.T @ targets)


@dataclass(frozen=True)
class Recall:
    recall: Array  # [k]
    wanted: Array  # [t, k]  a stretch of the fresh sequence
    recalled: Array  # [t, k]


def remember(reservoir: Reservoir, x: Array) -> Recall:
    """Fit a read-out for each delay on the loop x[0], and score it on the loop x[1]."""
    t = np.arange(-SETTLING, x.shape[1])
    h, fresh = reservoir.states(x.T[t, :, None])[:, SETTLING:]
    practised, wanted = x.take(t[SETTLING:, None] - np.arange(reservoir.delays), axis=1)  # [t, k]  x_{t−k}
    recalled = fresh @ fit_readout(h, practised)
    recall = np.maximum(0, 1 - np.mean((recalled - wanted) ** 2, axis=0) / np.mean(x[1] ** 2))
    example = np.s_[:EXAMPLE_STEPS, : LONGEST_DELAY + 1]
    return Recall(recall, wanted[example].copy(), recalled[example].copy())


def remember_noise(reservoir: Reservoir) -> Recall:
    rng = np.random.default_rng([reservoir.seed, 2])
    return remember(reservoir, np.stack([white_noise(rng, reservoir.steps) for _ in range(2)]))


def reservoirs(settings: Settings) -> list[Reservoir]:
    seeds = range(settings.seed, settings.seed + settings.seeds)
    return [Reservoir(settings.matrix, settings.radius, settings.hidden, settings.input_scale, seed) for seed in seeds]


def plan(settings: Settings) -> Plan[Result]:
    def assemble(runs: list[Recall]) -> Result:
        recall, k = np.array([run.recall for run in runs]), settings.delay
        return Result(recall, recall.sum(axis=1), runs[0].wanted[:, k], runs[0].recalled[:, k])

    cost = 0.003 + 6e-6 * settings.hidden**2
    return by_seed([Call(remember_noise, (each,), cost, each.memory) for each in reservoirs(settings)]).then(assemble)


def capacities(settings: Settings, name: str, values: Sequence[float]) -> Plan[Array]:
    """capacity[run, value] as one setting takes each value, for the runs that are in at all of them."""

    def assemble(results: dict[float, Result]) -> Array:
        runs = min(len(result.capacity) for result in results.values())
        return np.column_stack([result.capacity[:runs] for result in results.values()])

    return together({value: plan(settings.but(**{name: value})) for value in values}).then(assemble)


def sizes_up_to(hidden: int) -> list[int]:
    return sorted({max(2, round(hidden * share)) for share in (0.1, 0.3, 0.6, 1)})


def summary(settings: Settings, result: Result) -> str:
    return (
        f"Memory capacity: median {np.median(result.capacity):.2f}, of at most {settings.hidden}\n"
        f"By seed: {' '.join(f'{capacity:.2f}' for capacity in result.capacity)}\n"
        f"Recall at delay {settings.delay}: median {np.median(result.recall[:, settings.delay]):.3f}"
    )
