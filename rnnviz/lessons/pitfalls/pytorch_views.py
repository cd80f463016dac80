"""The two bugs in how PyTorch is called: a state that is not detached, and padding that runs through the cell."""

import re
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, Text
from rnnviz.charts.marks import Rule, axis, bars, count_axis, extent, frame, line, spread
from rnnviz.charts.theme import GREY, ORANGE, swatch
from rnnviz.core.arrays import median
from rnnviz.core.notation import counted, fixed, percent, readable
from rnnviz.core.settings import CELL_LABELS
from rnnviz.lessons.pitfalls.experiment import EACH, SHORTEST, Carrying, Padded, Settings
from rnnviz.lessons.pitfalls.programs import ALSO_FIXED, BROKEN, FALSE_CURE, FIXED, Program, listing

READERS = {
    "broken": Program("Broken", BROKEN, "final = out[-1]; loss = error.mean()"),
    "packed": Program("Packed", FIXED, "out, state = rnn(pack_padded_sequence(x, lengths))"),
    "masked": Program("Masked", ALSO_FIXED, "final = out[lengths - 1, each]; loss = error[real].mean()"),
}


def carriers(cell: str) -> dict[str, Program]:
    detach = "state = tuple(each.detach() for each in state)" if cell == "lstm" else "state = state.detach()"
    return {
        "broken": Program("Broken", BROKEN, "out, state = rnn(x, state)"),
        "retained": Program("Retained", FALSE_CURE, "loss.backward(retain_graph=True)"),
        "silenced": Program("Silenced", ORANGE, "weights.data -= lr * weights.grad  # and retain_graph"),
        "detached": Program("Detached", FIXED, detach),
    }


def errors_text(programs: dict[str, Program], runs: dict[str, Carrying]) -> Text:
    """Each error in full, with its first clause in bold."""
    raised = {name: escape(run.error, quote=False) for name, run in runs.items() if run.error}
    paragraphs = [
        f"<p>{swatch(programs[name].colour)}"
        + re.sub(r"(?s)^(\w+: [^:(.]*)(.*)", r"<b>\1</b><small>\2</small>", error)
        + "</p>"
        for name, error in raised.items()
    ]
    return Text("symptom", "Symptom: what PyTorch raised", f'<div style="font-size:1.1em">{"".join(paragraphs)}</div>')


def fate(run: Carrying) -> str:
    if run.error:
        return f"<b>raises</b> at window {len(run.graph_size)}"
    first, last = run.graph_size[[0, -1]]
    return f"graph <b>stays</b> at {first:,} nodes" if first == last else f"graph <b>grows</b> to {last:,} nodes"


def detach_board(settings: Settings, runs: dict[str, Carrying]) -> Board:
    programs, silenced = carriers(settings.cell), runs["silenced"].graph_size
    sentence = (
        f"With no detach the loop {fate(runs['broken'])}. Take the error's advice, and it {fate(runs['retained'])}. "
        f"Silence that too, and the {fate(runs['silenced'])}."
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
            Chart("measured", "Measure: the graph behind each loss", sentence, traces, layout),
            listing(programs, {name: fate(run) for name, run in runs.items()}),
        ],
        '"symptom measured" 1fr "programs programs" auto / 4fr 3fr',
        sentence,
        "Silenced, the gradient is also wrong: it goes back through old windows with today's weights.",
        f"<p>not detached: nodes = first window + (windows − 1) × each further one = {silenced[0]:,} + "
        f"{len(silenced) - 1} × {silenced[1] - silenced[0]:,} = <b>{silenced[-1]:,}</b></p>"
        f"<p>nodes visited in all: <b>{silenced.sum():,}</b>, against <b>{runs['detached'].graph_size.sum():,}</b> "
        "detached</p>",
    )


def answers_chart(padded: Padded) -> Chart:
    steps, (least, greatest) = 1 + np.arange(len(padded.answers)), extent([padded.answers])
    traces = []
    for index, answers in enumerate(padded.answers.T):
        for name, colour, part in ("real steps", GREY, slice(SHORTEST)), ("padding", BROKEN, slice(SHORTEST - 1, None)):
            style: Json = {"mode": "lines", "legendgroup": name, "showlegend": not index}
            traces.append(line(name, steps[part], answers[part], colour, 3, **style))
    room = (greatest - least) / 7
    y = axis("answer", least - room / 2, greatest + room)
    layout = frame(count_axis("step", 1, len(steps)), y, [Rule(SHORTEST, "true end", 1, below=True, upright=True)])
    apart = [readable(float(np.ptp(padded.answers[t])), 2) for t in (SHORTEST - 1, -1)]
    summary = f"The answers lie within {apart[0]} of each other at the true end, and {apart[1]} after the padding."
    return Chart("symptom", f"Symptom: {EACH} sequences' answers", summary, traces, layout)


def drift_chart(padded: Padded, summary: str) -> Chart:
    styles: dict[str, Json] = {
        "broken": {},
        "packed": {"width": 5, "mode": "lines"},
        "masked": {"mode": "markers", "marker": {"size": 14, "color": ALSO_FIXED}},
    }
    traces = [
        trace
        for name, (label, colour, _) in READERS.items()
        for trace in spread(label, padded.padding, padded.drift[name], colour, **styles[name])
    ]
    top = 1.05 * padded.drift["broken"].max()
    y = axis("drift", -top / 20, top, tickformat=".0%")
    layout = frame(count_axis("steps of padding", 0, int(padded.padding[-1])), y)
    return Chart("measured", "Measure: the final state", summary, traces, layout)


def padding_board(settings: Settings, padded: Padded) -> Board:
    drift, loss = {name: median(each) for name, each in padded.drift.items()}, padded.loss
    further = f", and {settings.padding} steps by <b>{percent(drift['broken'][-1])}</b>" * (settings.padding > 1)
    agreement = f"to within <b>{readable(padded.disagreement, 1)}</b>" if padded.disagreement else "<b>exactly</b>"
    sentence = (
        f"One step of padding moves the final state by <b>{percent(drift['broken'][1])}</b>{further}. "
        f"The two fixes agree {agreement} in state, loss and gradient."
    )
    outcomes = {name: f"drift <b>{percent(drift[name][-1])}</b>; loss {fixed(loss[name], 4)}" for name in READERS}
    return Board(
        [answers_chart(padded), drift_chart(padded, sentence), listing(READERS, outcomes)],
        '"symptom measured" 1fr "programs programs" auto / 1fr 1fr',
        sentence,
        f"An untrained {CELL_LABELS[settings.cell]}. Drift is the distance from the state with no padding, over that "
        f"state's size: median and range of {EACH} sequences. "
        f"With no padding the loss is {fixed(loss['unpadded'], 4)}.",
        f"<p>drift = ‖h<sub>padded</sub> − h<sub>true</sub>‖ / ‖h<sub>true</sub>‖ = "
        f"<b>{readable(drift['broken'][-1])}</b> <small>after {counted(settings.padding, 'step')} of zeros</small></p>"
        f"<p>loss over every step = <b>{fixed(loss['broken'], 4)}</b>; "
        f"over the real ones = <b>{fixed(loss['masked'], 4)}</b></p>",
    )
