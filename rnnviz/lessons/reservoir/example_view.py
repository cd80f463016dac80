"""The reservoir as a diagram, and one read-out at work."""

import numpy as np

from rnnviz.charts.board import Board, Chart, Picture
from rnnviz.charts.drawing import arrow, box, svg, text
from rnnviz.charts.equations import equation
from rnnviz.charts.marks import axis, count_axis, frame, line
from rnnviz.charts.theme import CELL_COLOURS, GREY, faded
from rnnviz.charts.veil import given, given_shapes, veiled_html
from rnnviz.core.notation import counted, exact, fixed, percent
from rnnviz.lessons.reservoir.experiment import Result, Settings

COLOUR = CELL_COLOURS["rnn"]
WELL, PARTLY = 0.8, 0.2  # the least recall that counts as remembered well, and in part


def state_equation(settings: Settings) -> str:
    caption = (
        f"Both are random: W has spectral radius {exact(settings.radius)}, "
        f"and the input weights are normal draws times {exact(settings.input_scale)}."
    )
    return equation(r"h_t = \tanh(W h_{t-1} + w_\text{in}\,x_t)", caption=caption)


def worked(settings: Settings, result: Result) -> str:
    k = settings.delay
    error = rf"\operatorname{{mean}}\,(\textcolor{{rnn}}{{v \cdot h_t}} - \textcolor{{grey}}{{x_{{t-{k}}}}})^2"
    return state_equation(settings) + equation(
        rf"\text{{recall}}_{{{k}}} = 1 - {error}",
        f"= {fixed(result.recall[0, k])}",
        caption="This is the first seed. The read-out v comes from least squares, and a score below 0 counts as 0.",
    )


def diagram(settings: Settings) -> Picture:
    x, units = 176, counted(settings.hidden, "unit")
    parts = [
        text(x, 14, "input: a random number", 22),
        arrow([(x, 30), (x, 56)], width=3),
        box(x, 94, 310, 72, colour=GREY, shade=0.15),
        text(x, 79, f"Reservoir: an RNN of {units}", 22, bold=True),
        text(x, 108, "random, never trained", 22),
        arrow([(331, 112), (364, 112), (364, 76), (333, 76)], width=3),
        arrow([(x, 131), (x, 162)], width=3),
        box(x, 200, 310, 72, colour=COLOUR, shade=0.2),
        text(x, 185, "Read-out: a linear layer", 22, bold=True),
        text(x, 214, "trained", 22),
        arrow([(x, 237), (x, 266)], width=3),
        text(x, 284, f"target: the input {counted(settings.delay, 'step')} ago", 22),
    ]
    summary = f"A random number goes into an untrained RNN of {units}. A trained linear layer reads its state."
    return Picture("network", "The network", summary, svg(372, 300, given_shapes(*parts)))


def example_chart(settings: Settings, result: Result) -> Chart:
    t, ago = np.arange(len(result.wanted)), counted(settings.delay, "step")
    traces = [
        given(line("target", t, result.wanted, faded(GREY, 0.55), 9, meta=None)),
        line("output", t, result.recalled, COLOUR, 3),
    ]
    layout = frame(count_axis("time step", 0, t[-1]), axis("value", -3.3, 3.3))
    recall = result.recall[0, settings.delay]
    verdict = "remembered" if recall >= WELL else "partly remembered" if recall >= PARTLY else "forgotten"
    summary = f"The first seed's read-out explains {percent(recall)} of the input of {ago} ago."
    return Chart("example", f"The input of {ago} ago{veiled_html(f' is {verdict}')}", summary, traces, layout)


def board(settings: Settings, result: Result) -> Board:
    sentence = (
        f"From the state of the untrained <b>reservoir</b>, the read-out recovers "
        f"<b>{percent(result.recall[0, settings.delay])}</b> of the input of {counted(settings.delay, 'step')} ago."
    )
    note = "The score is the share of the target's variance that the output explains, on a new sequence."
    panels = [diagram(settings), example_chart(settings, result)]
    return Board(panels, '"network example" 1fr / 1fr 2fr', sentence, note, worked(settings, result))
