"""Say what is the result and what is the task, for a link with `predict=1`. The browser then hides the result.

Whatever is not marked is hidden. docs/adding-a-lesson.md lists what stays in view.
"""

from rnnviz.charts.board import Json
from rnnviz.charts.drawing import Point

GIVEN = "given"  # how the name of a shape or an annotation begins, if it stays in view
CURVE = "curve"  # the `meta` of a trace that stays as a ghost when pinned


def _with_meta(trace: Json, **fields: object) -> Json:
    meta = {"unaffected_by": ()} if trace.get("meta") == CURVE else trace.get("meta") or {}
    return trace | {"meta": meta | fields}


def given(mark: Json) -> Json:
    """A plotly trace, shape or annotation that stays in view, such as an input, a target or a baseline."""
    is_trace = "x" in mark and "showarrow" not in mark
    return _with_meta(mark, given=True) if is_trace else mark | {"name": GIVEN}


def veiled_name(trace: Json, name: str = "") -> Json:
    """A trace that has this entry in the legend while the result is hidden. With no name, it has none."""
    return _with_meta(trace, veiled_name=name)


def either_way(low: float, high: float) -> Json:
    """A chart's `veiled_axes`, if its range of powers of ten would show whether the curve rises or falls."""
    reach = max(-low, high)
    return {"yaxis": {"range": [-reach, reach]}}


def veiled(*shapes: str) -> str:
    """Shapes of a drawing that show a result. The rest of the drawing stays in view."""
    return f'<g data-result="">{"".join(shapes)}</g>'


def veiled_label(words: str) -> str:
    """The part of a drawing's label that is a result."""
    return f'<tspan data-result="">{words}</tspan>'


def stand_in(*shapes: str) -> str:
    """Shapes that show only while the result is hidden, such as a plain arrow for one whose width is a result."""
    return f'<g data-stand-in="" display="none">{"".join(shapes)}</g>'


def given_shapes(*shapes: str) -> str:
    """The shapes of a drawing that holds no result at all."""
    return f'<g data-task="">{"".join(shapes)}</g>'


def sketch_axes(origin: Point, along: Point, up: Point, log10_top: float) -> str:
    """Lets a student sketch on a drawing's own axes, and places a predicted number on them.

    `along` leads from the origin to the last bar. `up` leads along a bar, to where the linear scale is 10**log10_top.
    """
    matrix = " ".join(f"{value:g}" for value in (*along, *up, *origin))
    shape = 'x="-0.05" width="1.1" height="1.1" fill="none"'
    return f'<rect data-axes="{log10_top:g}" {shape} transform="matrix({matrix})"/>'


def veiled_html(html: str) -> str:
    """The part of a text, a title or a note that is a result."""
    return f"<span data-result>{html}</span>"
