"""Statistics of a trace and of a gradient's flow, which the findings and the charts share."""

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.inspection.results import GradientFlow, Layer, Trace

FADED = 3  # decades below the strongest gradient: beyond this, an input has little say in an update
KEEPING = ("forget", "update")  # the gate of an LSTM, and of a GRU, that says how much of the state stays


def layer_name(trace: Trace, index: int) -> str:
    layer, both = trace.layers[index], any(each.reverse for each in trace.layers)
    return f"layer {layer.depth}" + (" (reverse)" if layer.reverse else " (forward)") * both


def unpadded(trace: Trace, values: Array) -> Array:
    """The values without padding, as [step of any sequence, unit]."""
    return np.asarray(values[np.arange(len(values))[:, None] < trace.lengths])


def shares_at_the_ends(trace: Trace, layer: Layer) -> dict[str, tuple[Array, Array]]:
    """For each sigmoid gate, every unit's share of steps below 0.1 and above 0.9."""
    gates = {name: unpadded(trace, values) for name, values in layer.gates.items() if name != "candidate"}
    return {name: ((values < 0.1).mean(axis=0), (values > 0.9).mean(axis=0)) for name, values in gates.items()}


def reach(flow: GradientFlow) -> int:
    """The furthest distance at which the gradient is within FADED decades of its strongest."""
    finite = np.where(np.isfinite(flow.log10_gradient), flow.log10_gradient, -np.inf)
    return int(np.flatnonzero(finite > finite.max() - FADED).max(initial=0))


def growth(flow: GradientFlow) -> float:
    """How many decades the gradient grows, from the nearest input that gets any to the input that gets most."""
    finite = flow.log10_gradient[np.isfinite(flow.log10_gradient)]
    return float(finite.max() - finite[0]) if finite.size else 0.0
