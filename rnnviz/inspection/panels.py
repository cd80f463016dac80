"""Panels for the inside of any recurrent module: its gates and states, and how far its gradient reaches."""

from collections.abc import Mapping
from html import escape

import numpy as np

from rnnviz.charts.board import Chart, Json
from rnnviz.charts.coloured_text import SHOWN
from rnnviz.charts.heatmap import heatmap
from rnnviz.charts.limits import gradient_frame
from rnnviz.charts.marks import axis, bars, count_axis, extent, frame, line
from rnnviz.charts.theme import BLUE, CELL_COLOURS, GATE_COLOURS, ORANGE
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, from_log10, percent
from rnnviz.inspection.measures import layer_name, reach, shares_at_the_ends
from rnnviz.inspection.results import GradientFlow, Layer, Trace

MOST_POINTS = 1000  # on a line
BOUNDS = {"cell": None, "hidden": None, "candidate": (-1.0, 1.0)}  # every other signal is a sigmoid's
TITLES = {"cell": "cell state", "hidden": "hidden state", "candidate": "candidate"}


def signals(layer: Layer) -> dict[str, Array]:
    return {**layer.gates, **({} if layer.cell is None else {"cell": layer.cell}), "hidden": layer.hidden}


def cell_colour(trace: Trace) -> str:
    return CELL_COLOURS[{0: "rnn", 3: "gru", 4: "lstm"}[len(trace.layers[0].gates)]]


def checked_layer(trace: Trace, index: int) -> Layer:
    if not -len(trace.layers) <= index < len(trace.layers):
        raise ValueError(f"There is no layer {index}. Set layer from 0 to {len(trace.layers) - 1}.")
    return trace.layers[index]


def _whole_numbers(title: str, first: int, count: int) -> Json:
    ticks: Json = {"dtick": 1} if count < 4 else {"nticks": 6, "tickformat": "d"}
    return axis(title, first - 0.5, first + count - 0.5, showgrid=False, **ticks)


def signal_chart(name: str, values: Array, start: int = 0, digits: int = 2, characters: str = "") -> Chart:
    """A heatmap of values[step, unit], whose first step is `start`, counted from 0. `characters` name the steps."""
    shown = np.where(np.isfinite(values), values, np.nan).T.astype(float)
    largest = float(np.abs(np.nan_to_num(shown)).max()) or 1.0
    low, high = BOUNDS.get(name, (0.0, 1.0)) or (-largest * bool((shown < 0).any()), largest)
    shown = shown.round(min(300, digits - min(0, round(np.log10(high)))))  # it is sent as text
    title, (units, steps) = TITLES.get(name, f"{name} gate"), shown.shape
    summary = f"The {title} of {counted(units, 'unit')} over {counted(steps, 'step')}."
    across, down = _whole_numbers("step", start + 1, steps), _whole_numbers("unit", 0, units)
    if characters:
        ticks = [escape(each, quote=False) for each in characters.translate(SHOWN)]
        places = list(range(start + 1, start + steps + 1))
        across = axis("character read", *across["range"], showgrid=False, tickvals=places, ticktext=ticks)
    chart = heatmap(
        name, title, summary, shown, across, down, "value", GATE_COLOURS[name], (low, high), first=(0, start + 1)
    )
    chart.layout["margin"] |= {"l": 56, "b": 54}
    return chart


def shares_chart(trace: Trace, index: int) -> Chart:
    """Each gate's share of values below 0.1 and above 0.9, over all its units and steps."""
    shares = {name: np.mean(ends, axis=1) for name, ends in shares_at_the_ends(trace, trace.layers[index]).items()}
    x, (shut, wide) = np.arange(len(shares)), np.transpose(list(shares.values()))
    traces = [
        bars(name, x, y, colour, showlegend=True, text=list(map(percent, y)), textposition="outside")
        for name, y, colour in [("shut: below 0.1", shut, BLUE), ("open: above 0.9", wide, ORANGE)]
    ]
    across = axis("gate", -0.5, len(x) - 0.5, showgrid=False, tickvals=x, ticktext=list(shares))
    summary = "; ".join(
        f"{name}: {percent(low)} below 0.1, {percent(high)} above 0.9" for name, (low, high) in shares.items()
    )
    layout = frame(across, axis("share of values", 0, 1.18, tickformat=".0%"))
    return Chart("shares", f"The gates of {layer_name(trace, index)}", summary, traces, layout)


def gradient_chart(flows: Mapping[str, GradientFlow], colour: str = BLUE) -> Chart:
    """Gradient against distance, "back" from the last output and perhaps "forward" from the first."""
    curves = [flow.log10_gradient for flow in flows.values()]
    furthest = len(curves[0]) - 1
    k = np.unique(
        np.r_[: MOST_POINTS // 4, np.linspace(0, furthest, MOST_POINTS * 3 // 4)].clip(0, furthest).astype(int)
    )
    names = {"back": "back from the last output", "forward": "forward from the first output"}
    traces = [
        line(names[way], k, curve[k], colour, dash="solid" if way == "back" else "dot", showlegend=len(flows) > 1)
        for way, curve in zip(flows, curves, strict=True)
    ]
    least, greatest = extent([*curves, [-3, 0]])
    room = (greatest - least) / 10
    x = count_axis("distance from the output, in steps", 0, max(1, furthest))
    layout = gradient_frame(x, "gradient ‖∂loss/∂x‖", least - room, greatest + room, traces=traces)
    summary = " ".join(
        f"{counted(furthest, 'step')} {way} it is {from_log10(flow.log10_gradient[-1], 3)}, and it stays within a "
        f"thousandth of its peak for {counted(reach(flow), 'step')}."
        for way, flow in flows.items()
    )
    return Chart("gradient", "Gradient against distance", summary, traces, layout)
