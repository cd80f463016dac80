"""A selective state-space layer against a time-invariant one."""

import numpy as np

from rnnviz.charts.board import Board, Chart, noticed
from rnnviz.charts.curves import over_seeds
from rnnviz.charts.equations import equation
from rnnviz.charts.heatmap import category_axis
from rnnviz.charts.marks import axis, bars, count_axis, frame, line, spread
from rnnviz.charts.theme import DESIGN_COLOURS
from rnnviz.core.notation import counted, fixed, percent, readable
from rnnviz.lessons.scan.experiment import MODELS, Copying
from rnnviz.lessons.scan.selective_copy import ALPHABET, BLANK, CHANCE

NAMES = {"selective": "selective", "invariant": "fixed gate"}
COLOURS = {"selective": DESIGN_COLOURS["scan"], "invariant": DESIGN_COLOURS["cnn"]}  # which it equals


def gate_chart(copying: Copying) -> Chart:
    selective, invariant = (copying.readings[model].forget_gate for model in MODELS)
    t, symbols = np.arange(len(selective)), category_axis("input symbol", list(copying.sequence))
    traces = [
        bars(NAMES["selective"], t, selective, COLOURS["selective"], showlegend=True),
        line(NAMES["invariant"], t, invariant, COLOURS["invariant"]),
    ]
    summary = f"The selective layer's forget gate goes from {fixed(selective.min())} to {fixed(selective.max())}."
    layout = frame(symbols, axis("share of the state kept", 0, 1.03))
    return Chart("forget_gate", "The forget gate at each symbol", summary, traces, layout)


def accuracy_chart(copying: Copying, summary: str) -> Chart:
    traces = [
        trace
        for model, runs in zip(MODELS, copying.accuracy, strict=True)
        for trace in spread(NAMES[model], copying.measured_at, runs, COLOURS[model])
    ]
    x, y = (
        count_axis("training update", 0, max(1, int(copying.measured_at[-1]))),
        axis("share copied right", -0.02, 1.03),
    )
    return Chart("accuracy", "New sequences", summary, traces, frame(x, y))


def worked(copying: Copying) -> str:
    step, gate, _ = copying.readings["selective"]
    blank, forget = np.array(list(copying.sequence)) == ALPHABET[BLANK], r"\textcolor{scan}{\exp(\Delta_t A)}"
    lines = [
        equation(
            rf"h_t = {forget}\,h_{{t-1}} + \Delta_t B_t x_t,",
            r"\quad y_t = C_t h_t",
            caption="A is negative. A selective layer computes Δ, B and C from the input.",
        )
    ]
    for kind, where in {"dot": blank, "letter": ~blank}.items():
        if where.any():
            means = rf"\Delta_t = {readable(step[where].mean(), 2)},", rf"\quad {forget} = {fixed(gate[where].mean())}"
            lines.append(
                equation(rf"\text{{At a {kind}:}}", *means, caption="These are means over the selective layer.")
            )
    return "".join(lines) + (
        f"<p>Your sequence is copied right on {copying.right['selective']} of "
        f"{counted(copying.accuracy.shape[1], 'seed')} by the selective layer, and on "
        f"{copying.right['invariant']} with a "
        f"fixed gate. Guessing would copy {percent(CHANCE, 1)} of sequences.</p>"
    )


def board(copying: Copying) -> Board:
    selective, invariant = (copying.readings[model].answer for model in MODELS)
    answers = f"both answer “{selective}”" if selective == invariant else f"they answer “{selective}” and “{invariant}”"
    shares = np.median(copying.latest_accuracy, axis=1)
    sentence = (
        f"The <b>selective</b> layer copies <b>{percent(shares[0])}</b> of new sequences, and the layer with a "
        "fixed gate "
        f"copies <b>{percent(shares[1])}</b>. Here {answers}."
    )
    note = (
        f"Gates are means over the layer, for the first seed. Curves: {over_seeds(copying.accuracy.shape[1])}, "
        f"after {counted(copying.updates, 'update')}."
    )
    charts = [gate_chart(copying), accuracy_chart(copying, sentence)]
    return Board(
        charts, '"forget_gate accuracy" 1fr / 3fr 2fr', noticed(copying.notice, sentence), note, worked(copying)
    )
