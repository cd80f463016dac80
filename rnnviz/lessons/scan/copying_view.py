"""A selective state-space layer against a time-invariant one."""

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, noticed
from rnnviz.charts.curves import over_seeds
from rnnviz.charts.heatmap import category_axis
from rnnviz.charts.marks import Rule, axis, bars, count_axis, frame, line, rung, spread
from rnnviz.charts.theme import DESIGN_COLOURS
from rnnviz.core.notation import counted, fixed, percent, readable
from rnnviz.lessons.scan.experiment import MODELS, Copying
from rnnviz.lessons.scan.selective_copy import ALPHABET, BLANK, CHANCE, LENGTH

NAMES = {"selective": "selective", "invariant": "time-invariant"}
COLOURS = {"selective": DESIGN_COLOURS["scan"], "invariant": DESIGN_COLOURS["cnn"]}  # which it equals


def along_sequence(copying: Copying, field: str, title: str, y: Json, legend: bool = False) -> Chart:
    selective, invariant = (getattr(copying.readings[model], field) for model in MODELS)
    t, symbols = np.arange(len(selective)), category_axis("symbol read", list(copying.sequence))
    level = line(NAMES["invariant"], t, invariant, COLOURS["invariant"], showlegend=legend)
    traces = [bars(NAMES["selective"], t, selective, COLOURS["selective"], showlegend=legend), level]
    summary = f"{title}. The selective layer's goes from {fixed(selective.min())} to {fixed(selective.max())}."
    return Chart(field, title, summary, traces, frame(symbols, y))


def accuracy_chart(copying: Copying) -> Chart:
    traces, ends = [], []
    for model, runs, latest in zip(MODELS, copying.accuracy, copying.latest_accuracy, strict=True):
        traces += spread(NAMES[model], copying.measured_at, runs, COLOURS[model])
        ends.append(f"the {NAMES[model]} layer copies {percent(np.median(latest))}")
    x, y = count_axis("update", 0, max(1, int(copying.measured_at[-1]))), axis("share copied whole", -0.02, 1.03)
    summary = f"Of held-out sequences, {' and '.join(ends)}."
    return Chart("accuracy", "Held-out sequences", summary, traces, frame(x, y, [Rule(CHANCE, "guessing")]))


def worked(copying: Copying) -> str:
    step, gate, _ = copying.readings["selective"]
    blank = np.array(list(copying.sequence)) == ALPHABET[BLANK]
    means = "".join(
        f"<p>at {kind}: Δ = {readable(step[where].mean(), 2)}, and exp(Δ·A) = <b>{fixed(gate[where].mean())}</b> "
        "<small>means over the selective layer</small></p>"
        for kind, where in {"a blank": blank, "a letter": ~blank}.items()
        if where.any()
    )
    return (
        "<p>h<sub>t</sub> = exp(Δ<sub>t</sub>·A)·h<sub>t−1</sub> + Δ<sub>t</sub>·B<sub>t</sub>·x<sub>t</sub>, and "
        "y<sub>t</sub> = C<sub>t</sub>·h<sub>t</sub> <small>A &lt; 0; a selective layer takes Δ, B and C from "
        f"x<sub>t</sub></small></p>{means}"
    )


def board(copying: Copying) -> Board:
    selective, invariant = (copying.readings[model] for model in MODELS)
    longest = rung(max(selective.step.max(), invariant.step.max()), (0.5, 1, 1.5, 2, 3, 5))
    seeds, shares = copying.accuracy.shape[1], np.median(copying.latest_accuracy, axis=1)
    sentence = (
        f"The selective layer copies <b>{percent(shares[0])}</b> of held-out sequences, and the time-invariant one "
        f"<b>{percent(shares[1])}</b>. "
        f"To yours they answer <b>{selective.answer}</b> and <b>{invariant.answer}</b>, "
        f"and are right on <b>{copying.right['selective']}</b> and <b>{copying.right['invariant']}</b> "
        f"of {counted(seeds, 'seed')}."
    )
    return Board(
        [
            along_sequence(copying, "step", "The step Δ that each symbol gets", axis("mean Δ", 0, longest), True),
            along_sequence(copying, "forget_gate", "…acts as a forget gate, exp(Δ·A)", axis("mean kept", 0, 1.03)),
            accuracy_chart(copying),
        ],
        '"step accuracy" 1fr "forget_gate accuracy" 1fr / 3fr 2fr',
        noticed(copying.notice, sentence),
        f"Trained for {counted(copying.updates, 'update')} on {LENGTH} symbols; "
        f"{over_seeds(seeds)}. Gates and answers are the first seed's. "
        "One bare layer, without Mamba's convolution and gated branch.",
        worked(copying),
    )
