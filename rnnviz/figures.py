"""Results as boards: plotly figures with a computed sentence. One module a lesson, with `Settings` and `VIEWS`.

Only the names in `__all__` are public.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from rnnviz.experiments.settings import BaseSettings
from rnnviz.figures.board import View

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from rnnviz.inspection.results import GradientFlow, Trace

__all__ = ["gradient_flow", "trace"]


class Figures(Protocol):
    Settings: type[BaseSettings]
    VIEWS: Mapping[str, View]


def load(name: str) -> Figures:
    return cast(Figures, import_module(f"rnnviz.figures.{name}"))


def trace(trace: "Trace", layer: int = 0, sequence: int = 0) -> "Figure":
    """Heatmaps of the gates and states in `trace.layers[layer]`, for one sequence of the batch."""
    from rnnviz.figures.notebook import trace_figure  # here, so that `import rnnviz` loads no plotly

    return trace_figure(trace, layer, sequence)


def gradient_flow(flow: "GradientFlow") -> "Figure":
    """Gradient against distance, with the limits of floating point drawn across it."""
    from rnnviz.figures.notebook import gradient_figure

    return gradient_figure(flow)
