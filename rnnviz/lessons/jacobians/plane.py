"""The Jacobians lesson at its smallest, with a state of two numbers, where the product can be drawn as an ellipse."""

from dataclasses import dataclass

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.plan import Plan, pooled
from rnnviz.lessons.jacobians import experiment
from rnnviz.lessons.jacobians.long_product import LongProduct
from rnnviz.models import matrices

MOST_STEPS = 30


@dataclass(frozen=True)
class Plane:
    weights: Array  # [2, 2]
    product: Array  # [t, 2, 2]  ∂h_t/∂h_0, t = 0 … T
    log10_singular_values: Array  # [t, 2]  the half-axes of the ellipse that it makes of the unit circle


def run(matrix: str, gain: float, activation: str, noise: float, steps: int, seed: int) -> Plane:
    weights = gain * matrices.as_real(matrices.draw(matrix, 1 if matrix == "unitary" else 2, seed))
    long, products, values = LongProduct(2), [np.eye(2)], [np.zeros(2)]
    for slope in experiment.slopes(weights, activation, noise, steps, seed):
        long.multiply(slope * weights)
        products.append(slope * weights @ products[-1])
        values.append(long.log10_singular_values())
    return Plane(weights, np.array(products), np.array(values))


def plan(settings: experiment.Settings) -> Plan[Plane]:
    steps = min(settings.steps, MOST_STEPS)
    return pooled(
        run, settings.matrix, settings.gain, settings.activation, settings.noise, steps, settings.seed, cost=0.01
    )
