"""Every gate and state of a PyTorch recurrent module, at every step."""

from typing import Any

import numpy as np
from torch import nn

from rnnviz.core.arrays import Array
from rnnviz.inspection.passes import Pass, Unrolled, reordered, unrolled
from rnnviz.inspection.results import Layer, Trace


def _layer(one: Pass, depth: int, lengths: Array) -> Layer:
    real = (np.arange(len(one.x))[:, None] < lengths)[:, :, None]

    def shown(values: Array) -> Array:
        return reordered(values if real.all() else np.where(real, values, 0), lengths, one.reverse)

    cell = shown(one.cell_states()[1:]) if one.cell == "lstm" else None
    return Layer(shown(one.h[1:]), cell, {name: shown(gate) for name, gate in one.gates.items()}, depth, one.reverse)


@np.errstate(all="ignore")  # a network that has diverged is traced too
def trace_of(run: Unrolled) -> Trace:
    layers = [_layer(one, depth, run.lengths) for depth, directions in enumerate(run.passes) for one in directions]
    return Trace(run.output, layers, run.lengths)


def trace(module: nn.RNNBase, x: Any, state: Any = None) -> Trace:
    """Every gate and state of the module on this input. See `rnnviz.trace`."""
    return trace_of(unrolled(module, x, state))
