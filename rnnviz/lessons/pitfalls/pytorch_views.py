"""The two bugs in how PyTorch is called: a state that is not detached, and padding that runs through the cell."""

import re
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, Text
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import Rule, axis, bars, count_axis, extent, frame, line, spread
from rnnviz.charts.theme import GREY, ORANGE, swatch
from rnnviz.core.arrays import median
from rnnviz.core.notation import counted, fixed, percent, readable
from rnnviz.core.settings import CELL_LABELS
from rnnviz.lessons.pitfalls.experiment import EACH, SHORTEST, Carrying, Padded, Settings
from rnnviz.lessons.pitfalls.programs import ALSO_FIXED, BROKEN, FALSE_CURE, FIXED, Program, listing

READERS = {
    "broken": Program("Broken", BROKEN, "final = out[-1]; loss = losses.mean()"),
    "packed": Program("Packed", FIXED, "out, state = rnn(pack_padded_sequence(x, lengths))"),
    "masked": Program("Masked", ALSO_FIXED, "final = out[lengths - 1, each]; loss = losses[real].mean()"),
}


def carriers(cell: str) -> dict[str, Program]:
    detach = "state = tuple(each.detach() for each in state)" if cell == "lstm" else "state = state.detach()"
    return {
        "broken": Program("Broken", BROKEN, "out, state = rnn(x, state)"),
        "retained": Program("retain_graph", FALSE_CURE, "loss.backward(retain_graph=True)"),
        "silenced": Program("Error hidden", ORANGE, "weights.data -= lr * weights.grad  # and retain_graph"),
        "detached": Program("Detached", FIXED, detach),
    }


def errors_text(programs: dict[str, Program], runs: dict[str, Carrying]) -> Text:
    """Each error in full, with its first clause in bold."""
    raised = {name: escape(run.error, quote=False) for name, run in runs.items() if run.error}
    paragraphs = [
        f"<p data-result>{swatch(programs[name].colour)}"
        + re.sub(r"(?s)^(\w+: [^:(.]*)(.*)", r"<b>\1</b><small>\2</small>", error)
        + "</p>"
        for name, error in raised.items()
    ]
    return Text("symptom", "Symptom: PyTorch's errors", "".join(paragraphs))


def fate(run: Carrying) -> str:
    if run.error:
        return f"<b>error</b> at window {len(run.graph_size)}"
    first, last = run.graph_size[[0, -1]]
    return f"graph <b>stays</b> at {first:,} nodes" if first == last else f"graph <b>grows</b> to {last:,} nodes"


def detach_board(settings: Settings, runs: dict[str, Carrying]) -> Board:
    programs, silenced, detached = carriers(settings.cell), runs["silenced"].graph_size, runs["detached"].graph_size
    sentence = (
        f"Without <b>detach</b>, PyTorch stops with an error. If you hide the error, the graph grows to "
        f"<b>{silenced[-1]:,}</b> nodes. With detach it stays at <b>{detached[-1]:,}</b>."
    )
    traces = [
        bars(label, 1 + np.arange(len(runs[name].graph_size)), runs[name].graph_size, colour)
        for name, (label, colour, _) in programs.items()
    ]
    x = axis("window", 0.5, settings.windows + 0.5, dtick=1 if settings.windows <= 12 else 2, showgrid=False)
    layout = frame(x, axis("nodes", 0, 1.05 * silenced.max()), barmode="group")
    return Board(
        [
            errors_text(programs, runs),
            Chart("measured", "Test: the size of the graph", sentence, traces, layout),
            listing(programs, {name: fate(run) for name, run in runs.items()}),
        ],
        '"symptom measured" 1fr "programs programs" auto / 4fr 3fr',
        sentence,
        "The graph is the record of all the operations that the backward pass goes through. Each one is a node.",
        equation(
            coloured(r"\text{nodes}", ORANGE),
            rf"= {silenced[0]:,} + {len(silenced) - 1} \times {silenced[1] - silenced[0]:,}",
            f"= {silenced[-1]:,}",
            caption="Without detach, each further window adds as many nodes again. All the backward passes together "
            f"visit {silenced.sum():,} nodes, against {detached.sum():,} with detach.",
        ),
    )


def answers_chart(padded: Padded) -> Chart:
    steps, (least, greatest) = 1 + np.arange(len(padded.answers)), extent([padded.answers])
    traces = []
    for index, answers in enumerate(padded.answers.T):
        for name, colour, part in ("real steps", GREY, slice(SHORTEST)), ("padding", BROKEN, slice(SHORTEST - 1, None)):
            style: Json = {"mode": "lines", "legendgroup": name, "showlegend": not index}
            traces.append(line(name, steps[part], answers[part], colour, 3, **style))
    room = (greatest - least) / 7
    y = axis("answer", least - room / 2, greatest + room / 2)
    layout = frame(count_axis("step", 1, len(steps)), y, [Rule(SHORTEST, "", upright=True)])
    apart = [readable(float(np.ptp(padded.answers[t])), 2) for t in (SHORTEST - 1, -1)]
    summary = f"The answers lie within {apart[0]} of each other at the true end, and {apart[1]} after the padding."
    return Chart("symptom", f"Symptom: {EACH} answers", summary, traces, layout)


def drift_chart(padded: Padded, summary: str) -> Chart:
    styles: dict[str, Json] = {
        "broken": {},
        "packed": {"width": 5, "mode": "lines"},
        "masked": {"mode": "markers", "marker": {"size": 14, "color": ALSO_FIXED}},
    }
    traces = [
        trace
        for name, (label, colour, _) in READERS.items()
        for trace in spread(label, padded.padding, padded.drift[name], colour, showlegend=False, **styles[name])
    ]
    top = 1.05 * padded.drift["broken"].max()
    y = axis("error", -top / 10, top, tickformat=".0%")
    layout = frame(count_axis("steps of padding", 0, int(padded.padding[-1])), y)
    return Chart("measured", "Test: the error of the final state", summary, traces, layout)


def padding_board(settings: Settings, padded: Padded) -> Board:
    drift, loss = {name: median(each) for name, each in padded.drift.items()}, padded.loss
    agreement = f"to within {readable(padded.disagreement, 1)}" if padded.disagreement else "exactly"
    sentence = (
        f"After {counted(settings.padding, 'step')} of <b>padding</b>, the final state is wrong by "
        f"<b>{percent(drift['broken'][-1])}</b>. Both fixes give the true state."
    )
    outcomes = {name: f"error <b>{percent(round(drift[name][-1], 9))}</b>" for name in READERS}
    return Board(
        [answers_chart(padded), drift_chart(padded, sentence), listing(READERS, outcomes)],
        '"symptom measured" 1fr "programs programs" auto / 1fr 1fr',
        sentence,
        f"This {CELL_LABELS[settings.cell]} is untrained. The error is the median and range of {EACH} sequences.",
        equation(
            coloured(r"\text{error}", BROKEN),
            r"= \frac{\lVert h_\text{padded} - h_\text{true} \rVert}{\lVert h_\text{true} \rVert}",
            f"= {readable(drift['broken'][-1])}",
            caption=f"Even one step of padding gives {readable(drift['broken'][1])}.",
        )
        + f"<p>The loss is {fixed(loss['unpadded'], 4)} with no padding, {fixed(loss['broken'], 4)} if the padded "
        f"steps count, and {fixed(loss['masked'], 4)} with the mask. The two fixes agree {agreement} in state, loss "
        "and gradient.</p>",
    )
