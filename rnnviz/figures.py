"""The app's own charts as plotly Figures, for a notebook or a script."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from rnnviz.inspection.results import GradientFlow, Trace

__all__ = ["gradient_flow", "trace"]


def trace(trace: "Trace", layer: int = 0, sequence: int = 0) -> "Figure":
    """Heatmaps of the gates and states in `trace.layers[layer]`, for one sequence of the batch."""
    from rnnviz.inspection.notebook import trace_figure  # here, so that `import rnnviz` loads no plotly

    return trace_figure(trace, layer, sequence)


def gradient_flow(flow: "GradientFlow") -> "Figure":
    """Gradient against distance, with the limits of floating point drawn across it."""
    from rnnviz.inspection.notebook import gradient_figure

    return gradient_figure(flow)
