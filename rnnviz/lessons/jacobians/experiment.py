"""Many units: h_t = φ(W·h_{t−1} + x_t) from h_0 = 0. One step's Jacobian is diag(φ′)·W, and ∂h_t/∂h_0 their product."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rnnviz.core.arrays import Array, log10
from rnnviz.core.notation import scientific
from rnnviz.core.plan import Memory, Plan, pooled, together
from rnnviz.core.results import BaseResult
from rnnviz.core.settings import BaseSettings, seed_setting, setting
from rnnviz.lessons.jacobians.long_product import LongProduct
from rnnviz.models import matrices

ACTIVATION_LABELS = {"linear": "Linear", "tanh": "tanh", "relu": "ReLU"}
GAINS = tuple(tenths / 10 for tenths in range(1, 31))
SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32)
STEPS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 300, 500)


class Settings(BaseSettings):
    gain: float = setting(1.0, "Gain", "W is scaled so that its largest eigenvalue has this size.", 0.1, 3, step=0.05)
    matrix: Literal["gaussian", "orthogonal", "identity", "unitary", "nonnormal"] = setting(
        "gaussian", "Matrix W", "The kind of recurrent matrix.", choices=matrices.MATRIX_LABELS
    )
    activation: Literal["linear", "tanh", "relu"] = setting(
        "tanh", "Activation", "The function applied at each step.", choices=ACTIVATION_LABELS
    )
    steps: int = setting(50, "Steps T", "How many Jacobians are multiplied.", 1, 1000, stops=STEPS)
    hidden: int = setting(12, "Units", "The size of W. A unitary W has this many complex units.", 2, 64, stops=SIZES)
    noise: float = setting(0.3, "Input noise", "The standard deviation of each unit's input.", 0, 3, step=0.05)
    seed: int = seed_setting()


@dataclass(frozen=True, eq=False)
class Result(BaseResult):
    log10_singular_values: Array  # [t, i]  of ∂h_t/∂h_0, t = 0 … T, largest first; −inf for an exact 0
    log10_bound: Array  # [t]  t · log10 ‖W‖, where ‖W‖ is W's largest singular value
    eigenvalues: Array  # [i, 2]  of W: real part, imaginary part
    weights: Array  # [i, j]  W; a unitary one as it acts on [real parts; imaginary parts]
    slope: Array  # [t, i]  φ′ at t = 1 … T, so that ∂h_t/∂h_{t−1} = diag(slope[t − 1]) · W

    def columns(self) -> dict[str, Array]:
        t, rank = (index.ravel() for index in np.indices(self.log10_singular_values.shape))
        values = self.log10_singular_values.ravel()
        return {"t": t, "rank": rank + 1, "log10_singular_value": values, "log10_bound": self.log10_bound[t]}


def slopes(weights: Array, activation: str, noise: float, steps: int, seed: int) -> Iterator[Array]:
    """Run weights[…, n, n] forward, and yield each step's φ′ as […, n, 1]."""
    h = np.zeros((*weights.shape[:-1], 1))
    for x in noise * np.random.default_rng([seed, 1]).standard_normal((steps, weights.shape[-1], 1)):
        a = weights @ h + x
        if activation == "tanh":
            h = np.tanh(a)
            yield np.cosh(np.clip(a, -150, 150)) ** -2  # 1 − h², which stays above 0 when h rounds to 1
        elif activation == "relu":
            h = np.maximum(a, 0)
            h /= np.maximum(h.max(axis=-2, keepdims=True) / 1e100, 1)  # by then only its direction decides φ′
            yield np.asarray(a > 0, float)
        else:
            yield np.ones_like(a)  # whatever the state


def trace_product(settings: Settings) -> Iterator[tuple[float, Result]]:
    drawn = settings.gain * matrices.draw(settings.matrix, settings.hidden, settings.seed)
    weights, eigenvalues, steps = matrices.as_real(drawn), np.linalg.eigvals(drawn), settings.steps
    bound = np.arange(steps + 1) * log10(float(np.linalg.norm(weights, 2)))
    spectrum = np.column_stack([eigenvalues.real, eigenvalues.imag])
    slope = np.stack(list(slopes(weights, settings.activation, settings.noise, steps, settings.seed)))
    product, values = LongProduct(len(weights)), np.zeros((steps + 1, len(weights)))
    chunk = min(100, 1 + 30_000 // len(weights) ** 2)
    for t in range(1, steps + 1):
        product.multiply(slope[t - 1] * weights)  # ∂h_t/∂h_0 = diag(φ′_t) · W · ∂h_{t−1}/∂h_0
        values[t] = product.log10_singular_values()
        if t % chunk == 0 or t == steps:
            yield t / steps, Result(values[: t + 1], bound[: t + 1], spectrum, weights, slope[:t, :, 0])


def plan(settings: Settings) -> Plan[Result]:
    n = settings.hidden * (2 if settings.matrix == "unitary" else 1)
    table = 8 * (settings.steps + n) * n
    memory = Memory(4 * table, 2 * table, 2 * table)
    return pooled(trace_product, settings, cost=settings.steps * (2e-4 + 8e-7 * n**2), memory=memory)


def plain_products(
    weights: Array, activation: str, noise: float, steps: int, seed: int
) -> Iterator[tuple[Array, Array]]:
    """∂h_t/∂h_0 for t = 1 … T, multiplied out, as a matrix and a log10 scale. Enough for its largest singular value."""
    product, scale = np.eye(weights.shape[-1]), np.zeros(weights.shape[:-2])
    for slope in slopes(weights, activation, noise, steps, seed):
        product = slope * (weights @ product)
        largest = np.abs(product).max(axis=(-2, -1))
        product, scale = product / np.where(largest, largest, 1)[..., None, None], scale + log10(largest)
        yield product, scale


@dataclass(frozen=True)
class Growth:
    """The largest singular value of ∂h_t/∂h_0, for one kind of matrix at several gains."""

    t: Array
    log10_largest: Array  # [gain, t]
    norm: Array  # [gain]  ‖W‖


def growth(settings: Settings, gains: Sequence[float], points: int) -> Iterator[tuple[float, Growth]]:
    """At about `points` evenly spaced steps, of which T is the last."""
    unit = matrices.as_real(matrices.draw(settings.matrix, settings.hidden, settings.seed))
    t = np.unique(np.linspace(0, settings.steps, points + 1).round().astype(int))
    column = {step: index for index, step in enumerate(t.tolist())}
    largest, norm = np.zeros((len(gains), len(t))), np.multiply(gains, np.linalg.norm(unit, 2))
    weights, chunk = np.multiply.outer(gains, unit), 1 + 3_000_000 // (len(gains) * unit.size + 3000)
    products = plain_products(weights, settings.activation, settings.noise, settings.steps, settings.seed)
    for step, (product, scale) in enumerate(products, 1):
        if step in column:
            largest[:, column[step]] = scale + log10(np.linalg.norm(product, 2, axis=(1, 2)))
        if step % chunk == 0 or step == settings.steps:
            yield step / settings.steps, Growth(t[t <= step], largest[:, t <= step], norm)


def growth_plan(settings: Settings, gains: Sequence[float], points: int) -> Plan[Growth]:
    cost = settings.steps * (5e-5 + 2e-8 * len(gains) * settings.hidden**2)
    products = 8 * len(gains) * (2 * settings.hidden) ** 2
    memory = Memory(6 * products, 10_000, paused=3 * products)
    return pooled(growth, settings.but(gain=1), tuple(gains), points, cost=cost, memory=memory)


def by_matrix(settings: Settings) -> Plan[dict[str, Growth]]:
    kinds = matrices.MATRIX_LABELS
    return together({kind: growth_plan(settings.but(matrix=kind), [settings.gain], 100) for kind in kinds})


def by_gain(settings: Settings) -> Plan[dict[str, Growth]]:
    """Each activation, at T alone, for every one of GAINS."""
    return together({name: growth_plan(settings.but(activation=name), GAINS, 1) for name in ACTIVATION_LABELS})


def summary(settings: Settings, result: Result) -> str:
    last = result.log10_singular_values[-1]
    return (
        f"W: spectral radius {np.hypot(*result.eigenvalues.T).max():.4g}, "
        f"largest singular value {10 ** result.log10_bound[1]:.4g}\n"
        f"Singular values of dh_T/dh_0: largest {scientific(last[0])}, smallest {scientific(last[-1])}\n"
        f"Bound on the largest: {scientific(result.log10_bound[-1])}"
    )
