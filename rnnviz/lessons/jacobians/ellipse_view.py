"""What singular values are: a product of 2 × 2 Jacobians turns the unit circle into an ellipse, step by step."""

import numpy as np

from rnnviz.charts.board import Board, Chart, Json
from rnnviz.charts.equations import equation
from rnnviz.charts.film import filmed
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, line, points, power_axis, rung
from rnnviz.charts.theme import BLUE, GREY, VERMILION, faded
from rnnviz.charts.veil import given
from rnnviz.core.notation import counted, from_log10, readable
from rnnviz.lessons.jacobians.plane import Plane

CIRCLE = np.stack([turn(np.linspace(0, 2 * np.pi, 49)) for turn in (np.cos, np.sin)])
HALF_AXES = (("longest", VERMILION), ("shortest", BLUE))


def ellipse_chart(plane: Plane, t: int, reach: float, summary: str) -> Chart:
    x, y = (plane.product[t] @ CIRCLE).round(3)
    filled: Json = {"fill": "toself", "fillcolor": faded(GREY, 0.25), "showlegend": False}
    traces = [line("where the circle goes", x, y, GREY, 2.5, **filled)]
    directions = np.linalg.svd(plane.product[t])[0]
    for tip, (name, colour) in zip((directions * 10 ** plane.log10_singular_values[t]).T, HALF_AXES, strict=True):
        x, y = np.column_stack([[0, 0], tip]).round(3)
        traces.append(line(name, x, y, colour, 4.5, showlegend=False))
    square: Json = {"showgrid": False, "constrain": "domain"}
    unit = {"type": "circle", "x0": -1, "x1": 1, "y0": -1, "y1": 1, "line": {"color": GREY, "dash": "dot"}}
    layout = frame(
        axis("unit 1", -reach, reach, **square),
        axis("unit 2", -reach, reach, scaleanchor="x", **square),
        shapes=[given(unit)],
    )
    return Chart("ellipse", "A circle of changes to h<sub>0</sub>, at step t", summary, traces, layout)


def lengths_chart(plane: Plane, t: int, summary: str) -> Chart:
    values = plane.log10_singular_values.round(3)
    steps = np.arange(len(values))
    traces = [line(name, steps, row, colour) for row, (name, colour) in zip(values.T, HALF_AXES, strict=True)]
    traces.append(points("now", [t, t], values[t], symbol="circle-open", showlegend=False))
    least, greatest = extent([values, [-2, 1]])
    room = (greatest - least) / 20
    y = power_axis("singular value", least - room, greatest + room) | {"dtick": 1 if room < 0.4 else None}
    layout = frame(count_axis("step t", 0, len(values) - 1), y, [Rule(0, "")])
    return Chart("lengths", "Its half-axes: the singular values", summary, traces, layout)


def ellipse_board(plane: Plane, network: str, equations: str) -> Board:
    reach = rung(min(1.05 * 10 ** plane.log10_singular_values.max(), 6), (1.3, 1.7, 2.2, 2.8, 3.4, 4.2, 5, 6))
    rows = r" \\ ".join(" & ".join(map(readable, row)) for row in plane.weights)
    worked = equations + equation(rf"W = \begin{{pmatrix}} {rows} \end{{pmatrix}}")
    note = f"{network} Going back, a gradient is multiplied by a factor between the two singular values."

    def board(t: int) -> Board:
        longest, shortest = (f"<b>{from_log10(value, 2)}</b>" for value in plane.log10_singular_values[t])
        scaled = (
            f"{longest} in every direction"
            if longest == shortest
            else f"{shortest} to {longest}, depending on its direction"
        )
        sentence = f"After {counted(t, 'step')}, a small change to h<sub>0</sub> is multiplied by {scaled}."
        panels = [ellipse_chart(plane, t, reach, sentence), lengths_chart(plane, t, sentence)]
        return Board(panels, '"ellipse lengths" 1fr / 1fr 1fr', sentence, note, worked)

    steps = range(len(plane.product))
    return filmed([board(t) for t in steps], [f"step {t}" for t in steps], start=min(2, steps[-1]))
