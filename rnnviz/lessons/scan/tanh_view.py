"""Why tanh in the loop forbids the scan."""

import numpy as np

from rnnviz.charts.board import Board, Chart
from rnnviz.charts.equations import equation
from rnnviz.charts.marks import axis, frame, line
from rnnviz.charts.theme import GREY
from rnnviz.charts.veil import given
from rnnviz.core.notation import readable
from rnnviz.lessons.scan.curves import (
    COLOUR,
    LOOP,
    MERGING,
    against_steps,
    dots,
    drawn,
    fitted_axis,
    loop_line,
    thinning_note,
)
from rnnviz.lessons.scan.experiment import Merging, gap


def board(both: dict[str, Merging]) -> Board:
    linear, tanh = both["linear"], both["tanh"]
    steps, bend = len(linear.stepwise), readable(gap(tanh.two_steps, tanh.one_step), 2)
    sentence = (
        f"With <b>tanh</b> in the loop, the scan's states are wrong by up to "
        f"<b>{readable(gap(tanh.scanned, tanh.stepwise), 2)}</b>. Without tanh, they are right."
    )
    if steps == 1:
        sentence = "One step needs no merge, so the scan is right even with tanh. Add a second step."
    curves = [
        line("linear", linear.start, linear.two_steps, COLOUR),
        line("with tanh", tanh.start, tanh.two_steps, LOOP),
        line("nearest line", tanh.start, tanh.one_step, GREY, 2.5, "dot"),
    ]
    layout = frame(axis("starting state", -3, 3), fitted_axis("after two steps", *(each["y"] for each in curves)))
    bending = f"Two linear steps are a straight line. With tanh they are up to {bend} from the nearest line."
    traces = [given(loop_line("loop (correct)", tanh.stepwise)), dots("scan", drawn(steps), tanh.scanned, COLOUR)]
    states = against_steps(
        "tanh", "The states with tanh", sentence, traces, steps, fitted_axis("state h", np.array([-1, 1]))
    )
    return Board(
        [Chart("merge", "Two steps together", bending, curves, layout), states],
        '"merge tanh" 1fr / 1fr 1fr',
        sentence,
        f"The scan merges the steps as if they were linear, and applies tanh at the end.{thinning_note(steps)}",
        MERGING
        + equation(
            r"\textcolor{rnn}{a_2 \tanh(a_1 h + b_1) + b_2}",
            r"\ne a\,h + b",
            caption=f"The nearest line misses by {bend}.",
        ),
    )
