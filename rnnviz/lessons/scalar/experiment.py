"""One weight, many steps: h_t = φ(w·h_{t−1} + x_t) from h_0 = 0, with φ the identity or tanh."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from rnnviz.core.arrays import Array, log10
from rnnviz.core.notation import scientific
from rnnviz.core.plan import Plan, at_once
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import LENGTHS, BaseSettings, seed_setting, setting

WEIGHTS = tuple(twentieths / 20 for twentieths in range(-60, 61))  # few enough that a drag has a board for each
TURN = np.array([[1, -np.sqrt(3)], [np.sqrt(3), 1]]) / 2  # by 60°


class Settings(BaseSettings):
    w: float = setting(0.9, "Weight w", "The one recurrent weight.", -3, 3, stops=WEIGHTS)
    steps: int = setting(50, "Steps T", "How many times the weight is applied.", 1, 10_000, stops=LENGTHS)
    activation: Literal["linear", "tanh"] = setting("linear", "Activation", "The function applied at each step.")
    noise: float = setting(0.1, "Input noise", "The standard deviation of the inputs.", 0, 10, step=0.05)
    seed: int = seed_setting()
    skip: int = setting(0, "Draws to skip", "How many random draws come before the first input.", 0, 100_000)


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    log10_gradient: Array  # [k]  log10 |∂h_T/∂h_{T−k}|, k = 0 … T
    state: Array  # [t]  h_0 … h_T
    factor: Array  # [t]  ∂h_t/∂h_{t−1}, t = 1 … T

    def columns(self) -> dict[str, Array]:
        back = np.arange(len(self.state))
        return {
            "k": back,
            "t": back[::-1],
            "log10_gradient": self.log10_gradient,
            "state": self.state[::-1],
            "factor": np.append(self.factor[::-1], np.nan),
        }


@lru_cache(maxsize=64)  # seeding a generator costs more than the rest of a run
def _draws(seed: int, skip: int, steps: int) -> Array:
    return np.random.RandomState(seed).standard_normal(skip + steps)[skip:].copy()


def inputs(settings: Settings, steps: int) -> Array:
    return settings.noise * _draws(settings.seed, settings.skip, steps)


def unroll(w: Array | float, x: Array, activation: str) -> tuple[Array, Array]:
    """h_0 … h_T and log10 |∂h_t/∂h_{t−1}| for t = 1 … T. An array of weights adds an axis to each."""
    a, h = np.empty((len(x), *np.shape(w))), np.zeros((len(x) + 1, *np.shape(w)))
    with np.errstate(over="ignore"):
        for t in range(len(x)):
            a[t] = w * h[t] + x[t]
            h[t + 1] = np.tanh(a[t]) if activation == "tanh" else a[t]
    if activation == "linear":
        return h, log10(w) + np.zeros_like(a)  # ∂h_t/∂h_{t−1} = w
    # ∂h_t/∂h_{t−1} = w·(1 − h_t²). 1 − tanh² a = (2 / (eᵃ + e⁻ᵃ))² stays above 0 when tanh a rounds to 1.
    return h, log10(w) + 2 * (np.log(2) - np.logaddexp(a, -a)) / np.log(10)


def run(settings: Settings) -> Result:
    state, log10_factor = unroll(settings.w, inputs(settings, settings.steps), settings.activation)
    # The chain rule multiplies the factors from the last step backwards, so their logarithms add.
    log10_gradient = np.concatenate([[0], np.cumsum(log10_factor[::-1])])
    return Result(log10_gradient, state, np.sign(settings.w) * 10**log10_factor)


def plan(settings: Settings) -> Plan[Result]:
    return at_once(lambda: run(settings))


def from_start(settings: Settings, w: Array | float, steps: int) -> Array:
    """log10 |∂h_T/∂h_0| for T = 1 … steps, on the inputs of `settings`."""
    return np.cumsum(unroll(w, inputs(settings, steps), settings.activation)[1], axis=0)


def two_units(settings: Settings, steps: int) -> tuple[Array, Array, Array]:
    """The recurrence with the matrix W_hh = w·TURN. Gives W_hh, φ′ for t = 1 … T, and ‖∂h_T/∂h_t‖ for t = 0 … T."""
    weights, h, slope = settings.w * TURN, np.zeros(2), np.ones((steps, 2))
    if settings.activation == "tanh":
        for t, x in enumerate(inputs(settings, 2 * steps).reshape(steps, 2)):
            a = weights @ h + x
            h, slope[t] = np.tanh(a), np.cosh(a) ** -2  # 1 − h², which stays above 0 when h rounds to 1
    products = [np.eye(2)]
    for each in slope[::-1]:
        products.append(products[-1] @ np.diag(each) @ weights)  # ∂h_T/∂h_{t−1} = ∂h_T/∂h_t · J_t
    return weights, slope, np.linalg.norm(products[::-1], 2, axis=(1, 2))


def summary(settings: Settings, result: Result) -> str:
    return (
        f"|dh_T/dh_0| = {scientific(result.log10_gradient[-1])}  (T factors)\n"
        f"|dh_T/dh_1| = {scientific(result.log10_gradient[-2])}  (T - 1 factors)\n"
        f"h_T = {result.state[-1]:.4g}"
    )
