"""The eigenvalues of a matrix, against the unit circle."""

import numpy as np

from rnnviz.charts.board import Chart, Json
from rnnviz.charts.marks import axis, frame, points, rung
from rnnviz.charts.theme import BLUE, GREY, INK, VERMILION, faded
from rnnviz.charts.veil import given
from rnnviz.core.arrays import Array
from rnnviz.core.notation import against_one

ON_THE_CIRCLE = 1e-6  # wider than the rounding of a float32 orthogonal matrix


def outside(eigenvalues: Array) -> Array:
    return np.asarray(np.abs(eigenvalues) > 1 + ON_THE_CIRCLE)


def dots(name: str, eigenvalues: Array, colour: str, symbol: str, size: int) -> Json:
    marker = {"color": colour, "symbol": symbol, "size": size}
    return points(name, eigenvalues.real, eigenvalues.imag, marker=marker, showlegend=False)


def spectrum_chart(name: str, title: str, eigenvalues: Array) -> Chart:
    """Eigenvalues against the unit circle, which stays round. Those beyond it have another colour and shape."""
    radius, beyond = float(np.abs(eigenvalues).max()), outside(eigenvalues)
    reach, size = rung(1.06 * radius, (1.3, 1.7, 2.4, 3.4, 5, 8)), 11 if len(eigenvalues) <= 64 else 7
    traces = [
        dots("inside or on the circle", eigenvalues[~beyond], BLUE, "circle", size),
        dots("outside the circle", eigenvalues[beyond], VERMILION, "square", size),
    ]
    cross: Json = {"showgrid": False, "zeroline": True, "zerolinecolor": faded(GREY, 0.5), "constrain": "domain"}
    circle = {"type": "circle", "layer": "below", "x0": -1, "x1": 1, "y0": -1, "y1": 1, "fillcolor": faded(GREY, 0.1)}
    layout = frame(
        axis("real part", -reach, reach, **cross),
        axis("imaginary part", -reach, reach, scaleanchor="x", **cross),
        shapes=[given({**circle, "line": {"color": INK, "width": 2}})],
    )
    summary = (
        f"{beyond.sum()} of {len(eigenvalues)} eigenvalues lie outside the unit circle. "
        f"The largest has size {against_one(round(radius, 6))}."
    )
    return Chart(name, title, summary, traces, layout)
