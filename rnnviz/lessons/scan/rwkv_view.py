"""RWKV's weighted average, as a table and as a loop."""

import math

import numpy as np

from rnnviz.charts.board import Board
from rnnviz.charts.heatmap import heatmap
from rnnviz.charts.marks import axis
from rnnviz.charts.theme import GREY
from rnnviz.core.notation import against_one, digits_for, exact, readable
from rnnviz.lessons.scan.curves import COLOUR, against_steps, dots, drawn, factor, fitted_axis, loop_line, thinning_note
from rnnviz.lessons.scan.experiment import Average, Settings, gap


def board(settings: Settings, average: Average) -> Board:
    steps, shown, t = settings.steps, len(average.weights), drawn(settings.steps)
    difference = readable(gap(average.parallel, average.recurrent), 1)
    sentence = (
        f"A table of <b>{steps:,} × {steps:,}</b> weights, like attention's, and a loop that carries "
        f"<b>three numbers</b> give the same averages: they differ by at most <b>{difference}</b>."
    )
    across, down = (axis("token averaged, i", 0.5, shown + 0.5), axis("step t", shown + 0.5, 0.5))
    whole = {"showgrid": False} | ({"dtick": 1} if shown < 7 else {})
    title = "The parallel form's weights" + f", first {shown} steps" * (shown < steps)
    summary = "Each row weighs the tokens so far, and sums to 1."
    table = heatmap(
        "weights", title, summary, average.weights, across | whole, down | whole, "weight", COLOUR, (0, 1), first=(1, 1)
    )
    traces = [
        dots("values v", t, average.values, GREY, "circle-open"),
        loop_line("recurrent", average.recurrent),
        dots("parallel", t, average.parallel, COLOUR),
    ]
    y = fitted_axis("weighted average", average.values[t], average.parallel[t])
    values = average.values[:3]
    weights = average.weights[len(values) - 1, : len(values)]
    digits = digits_for(np.dot, weights, values)
    terms = [f"{factor(w, digits)}·{factor(v, digits)}" for w, v in zip(weights, values, strict=True)]
    return Board(
        [table, against_steps("averages", "Both forms", sentence, traces, steps, y)],
        '"weights averages" 1fr / 2fr 3fr',
        sentence,
        f"One channel of RWKV-4's average, with random keys and values and none of its gates.{thinning_note(steps)}",
        "<p>parallel: token i &lt; t weighs exp(k<sub>i</sub> − (t − 1 − i)·w), and token t weighs "
        f"exp(k<sub>t</sub> + u) <small>w = {exact(settings.decay)}, u = {exact(settings.bonus)}; each row is then "
        f"divided by its sum</small></p><p>wkv<sub>{len(terms)}</sub> = "
        f"{' + '.join(terms)} = "
        f"<b>{readable(average.parallel[len(terms) - 1])}</b></p>"
        f"<p>recurrent: sum ← <b>{against_one(math.exp(-settings.decay))}</b>·sum + exp(k<sub>t</sub>)·v<sub>t</sub> "
        "<small>the factor is exp(−w). A second sum has no v, and a third number stops both overflowing</small></p>",
    )
