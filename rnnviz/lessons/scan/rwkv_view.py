"""RWKV's weighted average, as a table and as a loop."""

import math

import numpy as np

from rnnviz.charts.board import Board
from rnnviz.charts.equations import equation
from rnnviz.charts.heatmap import heatmap
from rnnviz.charts.marks import axis
from rnnviz.charts.theme import GREY
from rnnviz.charts.veil import given
from rnnviz.core.notation import against_one, digits_for, exact, readable
from rnnviz.lessons.scan.curves import COLOUR, against_steps, dots, drawn, factor, fitted_axis, loop_line, thinning_note
from rnnviz.lessons.scan.experiment import Average, Settings, gap


def board(settings: Settings, average: Average) -> Board:
    steps, shown, t = settings.steps, len(average.weights), drawn(settings.steps)
    difference = readable(gap(average.parallel, average.recurrent), 1)
    sentence = (
        f"A table of {steps:,} × {steps:,} weights and a loop that keeps <b>three numbers</b> give the "
        f"<b>same averages</b>. They differ by at most {difference}."
    )
    across, down = (axis("token in the average", 0.5, shown + 0.5), axis("step t", shown + 0.5, 0.5))
    whole = {"showgrid": False} | ({"dtick": 1} if shown < 7 else {})
    title = "The table of weights" + f", first {shown} steps" * (shown < steps)
    summary = "Each row weighs the tokens so far, and sums to 1."
    table = heatmap(
        "weights", title, summary, average.weights, across | whole, down | whole, "weight", COLOUR, (0, 1), first=(1, 1)
    )
    traces = [
        given(dots("tokens", t, average.values, GREY, "circle-open")),
        loop_line("loop", average.recurrent),
        dots("table", t, average.parallel, COLOUR),
    ]
    y = fitted_axis("value", average.values[t], average.parallel[t])
    values = average.values[:3]
    weights = average.weights[len(values) - 1, : len(values)]
    digits = digits_for(np.dot, weights, values)
    terms = [rf"{factor(w, digits)} \cdot {factor(v, digits)}" for w, v in zip(weights, values, strict=True)]
    return Board(
        [table, against_steps("averages", "The averages", sentence, traces, steps, y)],
        '"weights averages" 1fr / 2fr 3fr',
        sentence,
        f"The tokens are random numbers, and nothing is trained.{thinning_note(steps)}",
        equation(
            rf"\text{{weight}}_{{ti}} \propto \exp(k_i - (t - 1 - i) \cdot {exact(settings.decay)})",
            caption="Token i has key k and value v. The present token gets exp(k + u) instead, with u = "
            f"{exact(settings.bonus)}.",
        )
        + equation(
            rf"\textcolor{{scan}}{{\text{{average}}_{len(terms)}}}",
            f"= {terms[0]}",
            *(f"{{}} + {term}" for term in terms[1:]),
            f"= {readable(average.parallel[len(terms) - 1])}",
        )
        + equation(
            rf"\textcolor{{rnn}}{{s_t}} = {against_one(math.exp(-settings.decay))}\,\textcolor{{rnn}}{{s_{{t-1}}}} "
            rf"+ \exp(k_t)\,v_t",
            caption="This is the loop, and its factor is exp(−w). A second sum has no v. A third number prevents "
            "overflow.",
        ),
    )
