"""One unit stores a bit as the sign of its state, from +1, while noise arrives. A tanh unit beside an LSTM unit."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rnnviz.core.arrays import Array, log10
from rnnviz.core.notation import percent, scientific
from rnnviz.core.plan import Memory, Plan, pooled
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, seed_setting, setting

TRIALS, TRIALS_KEPT = 1000, 20
QUIET = 0.01  # noise below this is taken for none
WEIGHTS = np.arange(31) / 10
STEPS = (1, 2, 3, 5, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200)


class Settings(BaseSettings):
    w: float = setting(2.0, "Weight w", "The recurrent weight of both units.", 0, 3, step=0.05)
    noise: float = setting(0.3, "Input noise", "The standard deviation of the inputs.", 0, 1.5, step=0.05)
    steps: int = setting(50, "Steps T", "How long the bit has to be held.", 1, 1000, stops=STEPS)
    forget_bias: float = setting(
        5.0, "Forget-gate bias", "The LSTM's forget gate is σ(bias), and its input gate is σ(−bias).", -3, 8, step=0.25
    )
    seed: int = seed_setting()


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    held: Array  # [t]  the share of trials in which h_t > 0, t = 0 … T
    log10_gradient: Array  # [t]  log10 |∂h_t/∂h_0|, the median of the trials
    state: Array  # [trial, t]  h_t in the first few trials
    fixed_points: Array  # the states that do not move without input, lowest first
    lstm_held: Array  # the same four for the LSTM's cell state c
    lstm_log10_gradient: Array
    lstm_state: Array
    lstm_fixed_points: Array

    def columns(self) -> dict[str, Array]:
        names = ("held", "log10_gradient", "lstm_held", "lstm_log10_gradient")
        return {"t": np.arange(len(self.held))} | {name: getattr(self, name) for name in names}


class Unit(Protocol):
    def step(self, state: Array, x: Array | float) -> tuple[Array, Array]:
        """The next state, and its derivative by this one."""


@dataclass(frozen=True)
class TanhUnit:
    w: float

    def step(self, state: Array, x: Array | float) -> tuple[Array, Array]:
        h = np.tanh(self.w * state + x)
        return h, self.w * (1 - h * h)


@dataclass(frozen=True)
class LstmUnit:
    """An LSTM unit with constant gates: forget f, input 1 − f, output 1."""

    w: float
    forget_bias: float

    @property
    def forget(self) -> float:
        return float(1 / (1 + np.exp(-self.forget_bias)))

    def step(self, state: Array, x: Array | float) -> tuple[Array, Array]:
        f, h = self.forget, np.tanh(state)
        g = np.tanh(self.w * h + x)
        return f * state + (1 - f) * g, f + (1 - f) * (1 - g * g) * self.w * (1 - h * h)


def units(settings: Settings) -> dict[str, Unit]:
    return {"rnn": TanhUnit(settings.w), "lstm": LstmUnit(settings.w, settings.forget_bias)}


def fixed_points(unit: Unit) -> Array:
    """0, and a pair ±s once the slope there is above 1."""
    if unit.step(np.zeros(1), 0)[1] <= 1 + 1e-12:
        return np.zeros(1)
    state = np.ones(1)
    for _ in range(60):  # Newton's method, which closes in from above because the map is concave
        after, slope = unit.step(state, 0)
        if state - after < 1e-16:
            break
        state = state - (state - after) / (1 - slope)
    return np.concatenate([-state, [0], state])


def fades_quietly(w: Array | float, noise: float) -> Array:
    """Whether the state sinks towards 0 with no noise to flip it. Its sign then stays, but that stores nothing."""
    return np.asarray((w <= 1) & (noise < QUIET))


def orbit(unit: Unit, starts: Array, steps: int) -> Array:
    """[t, start]  the states with no input."""
    states = [starts]
    for _ in range(steps):
        states.append(unit.step(states[-1], 0)[0])
    return np.array(states)


def trials(unit: Unit, x: Array) -> Iterator[tuple[Array, Array]]:
    """The state and log10 |∂state/∂first state| of each trial of x[t, trial], for t = 0 … T."""
    state, gradient = np.ones(x.shape[1]), np.zeros(x.shape[1])
    yield state, gradient
    for x_t in x:
        state, slope = unit.step(state, x_t)
        gradient = gradient + log10(slope)
        yield state, gradient


def inputs(settings: Settings) -> Array:
    """[t, trial]  Both units, at every w, hear the same noise."""
    return settings.noise * np.random.default_rng(settings.seed).standard_normal((settings.steps, TRIALS))


def run(settings: Settings) -> Result:
    x, fields = inputs(settings), []
    for unit in units(settings).values():
        state, gradient = np.array(list(trials(unit, x))).swapaxes(0, 1)
        kept = state[:, :TRIALS_KEPT].T.copy()
        fields += [(state > 0).mean(axis=1), np.median(gradient, axis=1), kept, fixed_points(unit)]
    return Result(*fields)


def plan(settings: Settings) -> Plan[Result]:
    inputs_bytes = 8 * TRIALS * settings.steps
    memory = Memory(10 * inputs_bytes, kept=5_000 + 400 * settings.steps)
    return pooled(run, settings, cost=3e-4 * settings.steps, memory=memory)


@dataclass(frozen=True)
class Tradeoff:
    """At step T, for the tanh unit and then the LSTM unit."""

    w: Array
    held: Array  # [unit, w]
    log10_gradient: Array  # [unit, w]


def trade_off(settings: Settings) -> Iterator[tuple[float, Tradeoff]]:
    x, table = inputs(settings), np.empty((2, 2, len(WEIGHTS)))
    for index, w in enumerate(WEIGHTS):
        for row, unit in enumerate(units(settings.but(w=w)).values()):
            state, gradient = deque(trials(unit, x), maxlen=1).pop()
            table[:, row, index] = np.mean(state > 0), np.median(gradient)
        done = index + 1
        if done == len(WEIGHTS) or done % (1 + 500 // settings.steps) == 0:
            yield done / len(WEIGHTS), Tradeoff(WEIGHTS[:done], *table[..., :done])


def tradeoff_plan(settings: Settings) -> Plan[Tradeoff]:
    inputs_bytes = 8 * TRIALS * settings.steps
    memory = Memory(2 * inputs_bytes, kept=5_000, paused=inputs_bytes)
    return pooled(trade_off, settings.but(w=0), cost=3e-3 * settings.steps, memory=memory)


def summary(settings: Settings, result: Result) -> str:
    def fate(held: Array, state: Array) -> str:
        if fades_quietly(settings.w, settings.noise):
            return f"the bit fades to {np.abs(state[:, -1]).max():.2g}"
        return f"holds the bit in {percent(held[-1], 1)} of {TRIALS} trials"

    rows = (
        ("tanh", fate(result.held, result.state), result.log10_gradient, result.fixed_points),
        ("LSTM", fate(result.lstm_held, result.lstm_state), result.lstm_log10_gradient, result.lstm_fixed_points),
    )
    return "\n".join(
        f"{name} unit: {outcome}, median gradient "
        f"{scientific(gradient[-1])}, fixed points {' '.join(f'{point:.4g}' for point in fixed)}"
        for name, outcome, gradient, fixed in rows
    )
