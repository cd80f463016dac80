"""The boards of the one-weight lesson."""

import numpy as np

from rnnviz.charts.board import Board, Chart, View, drawn_from
from rnnviz.charts.limits import ROUNDS_AWAY, gradient_frame
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, line, points, rung
from rnnviz.charts.reach import with_end_labels
from rnnviz.charts.theme import BLUE, GATE_COLOURS, GREY, VERMILION, faded
from rnnviz.charts.veil import either_way, given
from rnnviz.core.notation import counted, percent, readable
from rnnviz.core.plan import Memory, Plan, at_once, pooled
from rnnviz.lessons.scalar import experiment
from rnnviz.lessons.scalar.chain_views import chain_board, matrix_board
from rnnviz.lessons.scalar.experiment import Result, Settings
from rnnviz.lessons.scalar.wording import both_counts, derivative, sentence, signed, verdict, worked

MAP_WEIGHTS = 121


def gradient_chart(settings: Settings, result: Result) -> Chart:
    gradient, first = result.log10_gradient, signed(settings.w, result, settings.steps)
    least, greatest = extent([gradient])
    low, high = -rung(-least, (11, 22, 56, 380)), rung(greatest, (7, 20, 46, 360))
    low, high = min(low, -high / 3), max(high, -low / 5)  # room for the labels on the side that the curve leaves
    curve = line("gradient", np.arange(len(gradient)), gradient, VERMILION, 4.5, showlegend=False)
    x = count_axis("steps back from the last state", 0, settings.steps)
    layout = gradient_frame(x, "gradient size (log axis)", low, high, traces=[curve])
    if np.isfinite(gradient[-1]):
        ending = {f"<b>{first}</b><br>{verdict(gradient[-1])}": gradient[-1]}
    else:
        curve["mode"], ending = "markers", {"<b>exactly 0</b>": low}
    summary = f"The gradient goes from 1 at the last state to {first} at the first."
    layout = with_end_labels(layout, ending)
    title = "The gradient that reaches each earlier state"
    return Chart("gradient", title, summary, [curve], layout, veiled_axes=either_way(low, high))


def state_chart(settings: Settings, result: Result) -> Chart:
    state = result.state
    return Chart(
        "state",
        "The state, between −1 and 1",
        f"The state reaches a size of {readable(np.abs(state).max())}.",
        [line("state", np.arange(len(state)), state, GATE_COLOURS["hidden"], 3, showlegend=False)],
        frame(count_axis("step t", 0, settings.steps), axis("state h", -1.15, 1.15, dtick=1)),
    )


def factor_chart(settings: Settings, result: Result) -> Chart:
    size = np.abs(result.factor)
    y = axis("factor", -0.1, rung(abs(settings.w), (1.25, 2.25, 3.2)) + 0.25, dtick=1)
    return Chart(
        "factor",
        "Each step's factor, |w|·(1 − h²)",
        f"Each step multiplies the gradient's size by between {readable(size.min())} and {readable(size.max())}.",
        [line("factor", np.arange(1, len(size) + 1), size, BLUE, 3, showlegend=False)],
        frame(count_axis("step t", 0, settings.steps), y, [Rule(1, "")]),
    )


def distance_board(settings: Settings, result: Result) -> Board:
    charts, grid = [gradient_chart(settings, result)], '"gradient" 1fr / 1fr'
    if settings.activation == "tanh":  # only then does the state matter to the gradient
        charts += [state_chart(settings, result), factor_chart(settings, result)]
        grid = '"gradient state" 1fr "gradient factor" 1fr / 5fr 3fr'
    return Board(charts, grid, sentence(settings, result), both_counts(settings, result), worked(settings, result))


def map_board(settings: Settings) -> Board:
    weights, longest = np.linspace(-3, 3, MAP_WEIGHTS).round(2), max(settings.steps, 50)
    lengths = np.unique(np.linspace(1, longest, 100).round().astype(int))
    gradient = experiment.from_start(settings, weights, longest)[lengths - 1]
    powers = [-14, -7, 0, 7, 14]
    heatmap = {
        "type": "heatmap",
        "name": "log10 gradient",
        "x": weights,
        "y": lengths,
        "z": np.nan_to_num(gradient, neginf=np.nan),
        "zmin": powers[0],
        "zmax": powers[-1],
        "colorscale": [
            [0, BLUE],
            [0.4, faded(BLUE, 0.45)],
            [0.5, faded(GREY, 0)],
            [0.6, faded(VERMILION, 0.45)],
            [1, VERMILION],
        ],
        "colorbar": {
            "tickvals": powers,
            "ticktext": ["≤ 10⁻¹⁴ vanished", "10⁻⁷", "1", "10⁷", "≥ 10¹⁴ exploded"],
            "outlinewidth": 0,
        },
        "hovertemplate": "w = %{x}, T = %{y}: 10<sup>%{z:.2f}</sup><extra></extra>",
    }
    usable = np.abs(experiment.from_start(settings, weights, settings.steps)[-1]) < -ROUNDS_AWAY
    finding = (
        f"After {counted(settings.steps, 'step')}, <b>{percent(usable.mean())}</b> of the weights from −3 to 3 "
        "give a usable gradient."
    )
    here = points("your w and T", [settings.w], [settings.steps], symbol="circle-open", cliponaxis=False)
    x, y = axis("weight w", -3.025, 3.025, showgrid=False), axis("steps T", 0.5, longest + 0.5, showgrid=False)
    zero = {"type": "rect", "x0": -0.03, "x1": 0.03, "yref": "paper", "y0": 0, "y1": 1}  # 0 has no logarithm
    layout = frame(x, y, shapes=[{**zero, "layer": "below", "fillcolor": BLUE, "line": {"width": 0}}])
    chart = Chart(
        "map",
        f"The size of the gradient {derivative('T', 0)}, for every w and T",
        "A map of the gradient over w and T.",
        [heatmap, given(here)],
        layout,
    )
    note = "Usable means between about 10⁻⁷ and 10⁷. The gradient is counted from h<sub>0</sub>, with T factors."
    return Board([chart], '"map" 1fr / 1fr', finding, note, worked(settings, experiment.run(settings)))


def map_plan(settings: Settings) -> Plan[Board]:
    if settings.steps <= 1000:
        return at_once(lambda: map_board(settings))
    memory = Memory(6 * 8 * MAP_WEIGHTS * settings.steps, 200_000)  # six arrays [t, w]
    return pooled(map_board, settings, cost=4e-5 * settings.steps, memory=memory)


VIEWS = {
    "distance": View("Log axis", drawn_from(distance_board, experiment.plan)),
    "map": View("Map of w and T", map_plan, pinnable=False),
    "chain": View("The chain", drawn_from(chain_board, experiment.plan), pinnable=False),
    "matrix": View(
        "With a matrix",
        lambda settings: at_once(lambda: matrix_board(settings)),
        pinnable=False,
        task="With two units, the weight is a matrix, and so is each step's factor: the Jacobian. "
        "How large is the product of the Jacobians?",
    ),
}
