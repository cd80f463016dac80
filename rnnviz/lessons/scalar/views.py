"""The boards of the one-weight lesson."""

import numpy as np

from rnnviz.charts.board import Board, Chart, View, drawn_from
from rnnviz.charts.limits import FLOATS, ROUNDS_AWAY, gradient_frame, lost_in
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, label, line, points, power_axis, rung
from rnnviz.charts.theme import BLUE, CELL_COLOURS, GATE_COLOURS, GREY, VERMILION, faded
from rnnviz.core.arrays import log10
from rnnviz.core.notation import counted, digits_apart, digits_for, exact, from_log10, percent, readable
from rnnviz.core.plan import Memory, Plan, at_once, pooled
from rnnviz.lessons.scalar import experiment, reference
from rnnviz.lessons.scalar.experiment import Result, Settings

FROM_H0 = "∂h<sub>T</sub>/∂h<sub>0</sub>"
FROM_H1 = "∂h<sub>T</sub>/∂h<sub>1</sub>"
MOST_FACTORS = 6  # that are all written out
MAP_WEIGHTS = 121


def off_one(log10_size: float, least: int) -> int:
    """Enough digits that a size which is not 1 is not printed as 1."""
    return digits_apart(10**log10_size, 1, least=least) if abs(log10_size) < 1 else least


def signed(w: float, result: Result, back: int, digits: int = 4) -> str:
    """∂h_T/∂h_{T−back}. Each of its factors has the sign of w."""
    size = result.log10_gradient[back]
    return from_log10(size, off_one(size, digits), negative=w < 0 and back % 2 == 1)


def gradient_chart(settings: Settings, result: Result) -> Chart:
    gradient, first = result.log10_gradient, signed(settings.w, result, settings.steps)
    least, greatest = extent([gradient])
    low, high = -rung(-least, (11, 56, 380)), rung(greatest, (7, 46, 360))
    low, high = min(low, -high / 3), max(high, -low / 5)  # room for the labels on the side that the curve leaves
    x = count_axis("k, steps back from the last state", 0, settings.steps)
    layout = gradient_frame(x, "|∂h<sub>T</sub>/∂h<sub>T−k</sub>|", low, high, tuple(FLOATS), curve=gradient)
    if np.isfinite(gradient[-1]):
        text = f"<b>|{first}|</b>" if first.startswith("−") else f"<b>{first}</b>"  # the axis holds sizes
        side = "bottom" if gradient[-1] >= 0 else "top"
        near_edge = not 0.08 < (gradient[-1] - low) / (high - low) < 0.92
        place = {"xanchor": "right", "yanchor": "middle" if near_edge else side, "xshift": -60 * near_edge}
        end = label(text, x=settings.steps, y=gradient[-1], font={"size": 22}, borderpad=5, **place)
        middle = gradient[-1] + {"top": -0.05, "middle": 0, "bottom": 0.05}[end["yanchor"]] * (high - low)
        for rule in layout["shapes"]:
            if abs(rule["y0"] - middle) < 0.035 * (high - low):
                rule["x1"] = 0.75  # it stops short of the number
    else:
        end = label("exactly 0 from here on", x=0, y=0, xanchor="left", xshift=12, font={"size": 22})
    layout["annotations"].append(end)
    curve = line("gradient", np.arange(len(gradient)), gradient, CELL_COLOURS["rnn"], 4.5, showlegend=False)
    if not np.isfinite(gradient[-1]):
        curve["mode"] = "markers"
    summary = f"The gradient goes from 1 at the last state to {first} at the first."
    return Chart("gradient", "Gradient against distance", summary, [curve], layout)


def state_chart(settings: Settings, result: Result) -> Chart:
    state = result.state
    largest = extent([np.abs(state)])[1]
    if largest > 1000:
        state = log10(state)
        y = power_axis("|h<sub>t</sub>|", -2, 1.05 * np.log10(largest))
    else:
        reach = 1.1 * rung(largest, (1, 3, 10, 30, 100, 300, 1000))
        y = axis("h<sub>t</sub>", -reach, reach, zeroline=True, zerolinecolor=GREY)
    overflows = "" if np.isfinite(result.state[-1]) else ", until it overflows"
    return Chart(
        "state",
        f"The state{overflows}",
        f"The state reaches a size of {readable(largest)}{overflows}.",
        [line("state", np.arange(len(state)), state, GATE_COLOURS["hidden"], 3, showlegend=False)],
        frame(count_axis("step t", 0, settings.steps), y),
    )


def factor_chart(settings: Settings, result: Result) -> Chart:
    size = np.abs(result.factor)
    y = axis("|∂h<sub>t</sub>/∂h<sub>t−1</sub>|", -0.1, rung(abs(settings.w), (1.25, 2.25, 3.2)) + 0.25, dtick=1)
    return Chart(
        "factor",
        "Each step's factor" + (": |w|·(1 − h<sub>t</sub>²)" if settings.activation == "tanh" else ": |w|"),
        f"Each step multiplies the gradient's size by between {readable(size.min())} and {readable(size.max())}.",
        [line("factor", np.arange(1, len(size) + 1), size, BLUE, 3, showlegend=False)],
        frame(count_axis("step t", 0, settings.steps), y, [Rule(1, "")]),
    )


def sentence(settings: Settings, result: Result) -> str:
    if settings.w == 0:
        return "With w = 0 nothing passes from one step to the next, so the gradient is <b>exactly 0</b>."
    total, flips = result.log10_gradient[-1], settings.w < 0
    verbs = (
        "vanishes to",
        "shrinks to",
        "keeps its size and ends at" if flips else "stays at",
        "grows to",
        "explodes to",
    )
    verb = verbs[int(np.digitize(total, (-3, -1e-12, 1e-12, 3)))]
    opening = (
        f"With w = {exact(settings.w)}, over {counted(settings.steps, 'step')} the gradient "
        f"<b>{verb} {signed(settings.w, result, settings.steps)}</b>"
    )
    ending = " It flips sign at every step." * flips + lost_in(total)
    if settings.activation == "linear":
        return f"{opening}: every step multiplies it by w.{ending}"
    typical = from_log10(total / settings.steps, off_one(total / settings.steps, 2), negative=flips)
    if abs(settings.w) > 1 and total < 0:
        return f"{opening}, although |w| &gt; 1: tanh saturates, and the typical factor is only {typical}.{ending}"
    return f"{opening}. The slope of tanh is at most 1, and the typical factor is {typical}.{ending}"


def product(settings: Settings, result: Result, back: int) -> str:
    """The last `back` factors written out, from the last step back, and what they come to."""
    factors, digits = result.factor[::-1][:back], 4
    if back <= MOST_FACTORS:
        digits = digits_for(
            np.prod, factors, result=lambda value: readable(value, off_one(float(log10(value)), 4)), least=4
        )
    shown = factors if back <= MOST_FACTORS else [*factors[:4], factors[-1]]
    terms = [exact(settings.w) if settings.activation == "linear" else readable(factor, digits) for factor in shown]
    terms = [f"({term})" if settings.w < 0 else term for term in terms]
    if back > MOST_FACTORS:
        terms.insert(-1, "…")
    return " = ".join(filter(None, [" × ".join(terms), f"<b>{signed(settings.w, result, back)}</b>"]))


def worked(settings: Settings, result: Result) -> str:
    update = f"{exact(settings.w)}·h<sub>t−1</sub> + x<sub>t</sub>"
    linear = settings.activation == "linear"
    runs = {steps: experiment.run(settings.but(steps=steps)) for steps in reference.SCALAR_STEPS}
    rows = ""
    for first, name in enumerate((FROM_H0, FROM_H1)):
        cells = [
            f"<td>{signed(settings.w, run, steps - first, 5 if 0 < run.log10_gradient[steps - first] < 1 else 4)}</td>"
            for steps, run in runs.items()
        ]
        rows += f"<tr><th>{name}</th>{''.join(cells)}</tr>"
    return (
        f"<p>h<sub>t</sub> = {update if linear else f'tanh({update})'}, from h<sub>0</sub> = 0</p>"
        f"<p>{FROM_H0} = {'w<sup>T</sup> = ' * linear}{product(settings, result, settings.steps)}"
        f" <small>{counted(settings.steps, 'factor')}, as the lecture notes and their tanh table count</small></p>"
        f"<p>{FROM_H1} = {'w<sup>T−1</sup> = ' * linear}{product(settings, result, settings.steps - 1)}"
        f" <small>{counted(settings.steps - 1, 'factor')}, as the course's linear table counts</small></p>"
        f"<table><tr><td></td>{''.join(f'<th>T = {steps}</th>' for steps in reference.SCALAR_STEPS)}</tr>{rows}</table>"
    )


def distance_board(settings: Settings, result: Result) -> Board:
    return Board(
        [gradient_chart(settings, result), state_chart(settings, result), factor_chart(settings, result)],
        '"gradient state" 1fr "gradient factor" 1fr / 5fr 3fr',
        sentence(settings, result),
        f"Counted from h<sub>0</sub>, with T factors. From h<sub>1</sub>, with T − 1, it is "
        f"{signed(settings.w, result, settings.steps - 1)}.",
        worked(settings, result),
    )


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
        "keep the gradient within seven powers of ten of 1."
    )
    here = points("your w and T", [settings.w], [settings.steps], symbol="circle-open", cliponaxis=False)
    x, y = axis("weight w", -3.025, 3.025, showgrid=False), axis("steps T", 0.5, longest + 0.5, showgrid=False)
    zero = {"type": "rect", "x0": -0.03, "x1": 0.03, "yref": "paper", "y0": 0, "y1": 1}  # 0 has no logarithm
    layout = frame(x, y, shapes=[{**zero, "layer": "below", "fillcolor": BLUE, "line": {"width": 0}}])
    chart = Chart(
        "map", f"|{FROM_H0}| for every w and T", "A map of the gradient over w and T.", [heatmap, here], layout
    )
    note = "At w = 0 the gradient is exactly 0."
    return Board([chart], '"map" 1fr / 1fr', finding, note, worked(settings, experiment.run(settings)))


def map_plan(settings: Settings) -> Plan[Board]:
    if settings.steps <= 1000:
        return at_once(lambda: map_board(settings))
    memory = Memory(6 * 8 * MAP_WEIGHTS * settings.steps, 200_000)  # six arrays [t, w]
    return pooled(map_board, settings, cost=4e-5 * settings.steps, memory=memory)


VIEWS = {
    "distance": View("Gradient against distance", drawn_from(distance_board, experiment.plan)),
    "map": View("Map of w and T", map_plan, pinnable=False),
}
