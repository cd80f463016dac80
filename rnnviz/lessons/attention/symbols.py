"""The colours and symbols that the views of the attention lesson share."""

from collections.abc import Callable, Iterable

import numpy as np

from rnnviz.charts.equations import coloured
from rnnviz.charts.theme import BLUE, DESIGN_COLOURS, GREEN, PURPLE
from rnnviz.core.notation import exact, fixed

QUERY, KEY, VALUE, WEIGHT = BLUE, GREEN, PURPLE, DESIGN_COLOURS["attention"]
Q, K = coloured("q", QUERY), coloured("k", KEY)  # in LaTeX
D_K = "d<sub>k</sub>"  # in HTML


def short(value: float, places: int = 2) -> str:
    """To so many decimal places, or with fewer if that is exact."""
    is_exact = np.isfinite(value) and abs(value - round(value, places)) <= 1e-12 * abs(value)
    return exact(round(value, places) + 0.0) if is_exact else fixed(value, places)


def vector(values: Iterable[float], written: Callable[[float], str] = short) -> str:
    return f"({', '.join(map(written, values))})"
