"""The bound on memory capacity, for `rnnviz reproduce`."""

from collections.abc import Iterator

import numpy as np

from rnnviz.core.checks import Check, in_band
from rnnviz.lessons.reservoir import experiment


def capacity_checks() -> Iterator[Check]:
    """Memory capacity for independent inputs is at most the number of units (Jaeger 2001), and can come that far."""
    for units in (10, 30, 60):
        networks = [experiment.Reservoir("gaussian", radius, units, 0.1, 0) for radius in experiment.RADII]
        x = np.random.default_rng(0).standard_normal((2, 5000))
        greatest = max(experiment.remember(network, x).recall.sum() for network in networks)
        yield in_band(f"reservoir units={units}, greatest capacity", (1, units), greatest)
    nearly_linear = experiment.Settings(matrix="orthogonal", input_scale=0.001)
    capacity = np.median(experiment.plan(nearly_linear).run().capacity)
    yield in_band("reservoir units=30 orthogonal, capacity", (29.9, 30), capacity)


CHECKS = {40: capacity_checks}
