"""The workbench's training boards: held-out loss beside its baseline, and the predictions behind that loss."""

from dataclasses import replace
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, File, Text
from rnnviz.charts.coloured_text import SHOWN, SURPRISE, UNKNOWN, spans
from rnnviz.charts.curves import in_blocks
from rnnviz.charts.equations import equation
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, line, log_axis, spread
from rnnviz.charts.theme import CELL_COLOURS, GREY, INK
from rnnviz.charts.veil import given, veiled_html
from rnnviz.core.arrays import median
from rnnviz.core.notation import counted, readable
from rnnviz.inspection.report import marked
from rnnviz.lessons.workbench.experiment import Examined
from rnnviz.prediction import fitting
from rnnviz.prediction.datasets import Dataset
from rnnviz.prediction.fitting import Result
from rnnviz.prediction.streams import Alphabet, Scaling

FORECAST_STEPS, CONTEXT_STEPS = 80, 25  # held out, and before the split
CHARACTERS = 200
FEW_POINTS = 10  # below this, the held-out curve shows where it was measured


def loss_chart(result: Result, colour: str, summary: str) -> Chart:
    updates = result.loss.shape[1]
    x, smooth = in_blocks(result.loss, 40)
    dots = "+markers" * (len(result.measured_at) < FEW_POINTS)
    validation = [median(result.validation)] if fitting.is_validated(result) else []
    traces = [
        line("training", x, median(smooth), GREY, 2, mode="lines", meta=None),
        *(line("validation", result.measured_at, each, colour, 2, "dot", meta=None) for each in validation),
        *spread("held out", result.measured_at, result.held_out, colour, width=4.5, mode=f"lines{dots}"),
    ]
    low, high = extent([result.held_out, median(smooth), [result.baseline], *validation])
    high = high or 1.0
    low = max(low, min(high, result.baseline or high) / 1000)
    level = np.full(2, max(low, result.baseline))
    traces.insert(1, given(line("baseline", np.array([0, updates]), level, INK, 1.5, "dash", meta=None)))
    y = log_axis(result.unit.replace("root mean squared", "RMS"), low / 1.25, high * 1.25) | {"nticks": 5}
    layout = frame(count_axis("update", 0, updates), y)
    return Chart("loss", "The error during training", summary, traces, layout)


def forecast_chart(data: Dataset, first: Examined, scaling: Scaling, colour: str, alone: bool) -> Chart:
    """A chart that stands alone has room for the baseline's predictions too."""
    split, shown = data.stream.split, first.run.measures[max(first.run.measures)].shown[:FORECAST_STEPS]
    steps = np.arange(max(0, split - CONTEXT_STEPS), split + len(shown))
    truth = np.where(np.isin(steps - split, data.unscored), np.nan, data.stream.values[steps])
    repeated = data.stream.values[steps[-len(shown) :] - 1]
    predicted = scaling.decode(shown, repeated)
    traces = [
        given(line("true", steps + 1, truth, INK, 2, meta=None)),
        line("predicted", steps[-len(shown) :] + 1, predicted, colour),
    ]
    if alone:
        traces.append(given(line("baseline: the last value", traces[1]["x"], repeated, GREY, 2, "dot", meta=None)))
    low, high = extent([truth, predicted])
    room = (high - low or abs(high) or 1) / 12
    y = axis(escape(data.name[:40], quote=False), low - room, high + 3 * room)
    layout = frame(
        count_axis("step", steps[0] + 1, steps[-1] + 1),
        y,
        [Rule(split + 0.5, "held out →", 1, below=True, upright=True)],
    )
    summary = f"The first {counted(len(shown), 'held-out step')}, each predicted from the true values before it."
    return Chart("predictions", "Each value, predicted from those before", summary, traces, layout)


def surprise_panel(data: Dataset, first: Examined, alphabet: Alphabet, alone: bool) -> Text:
    bits = first.run.measures[max(first.run.measures)].shown[:CHARACTERS]
    ids = data.stream.steps[data.stream.split :][: len(bits)]
    characters = "".join((alphabet.characters + "�")[each] for each in ids)
    coloured = spans(characters.replace("\n", "↵"), bits, SURPRISE, {UNKNOWN: np.flatnonzero(ids == alphabet.unknown)})
    html = f'<p class="typed" data-shaded>{coloured}</p>'
    if first.written:
        written = veiled_html(escape(first.written.translate(SHOWN)))
        html += f'<p style="margin-top:0.6em"><b>What it writes by itself</b></p><p class="typed">{written}</p>'
    records = [("character", "bits"), *zip(characters, bits.tolist(), strict=True)]
    title = f"Surprise at the held-out text {SURPRISE.key()}"
    size = "clamp(1.35em,2.1vw,1.7em)" if alone else "1.35em"
    return Text("predictions", title, f'<div style="font-size:{size}">{html}</div>', records)


def sentence(result: Result, first: Examined) -> str:
    final = fitting.latest(result)
    shown = float(np.median(final) if first.finished else final[0])
    wins = fitting.wins(result)
    level = fitting.is_validated(result) and not wins and shown <= (1 + fitting.LEVEL) * result.baseline
    differing = (each for each in range(3, 7) if readable(shown, each) != readable(result.baseline, each))
    digits = 3 if level else next(differing, 3)
    what = "surprise" if "bits" in result.unit else "error"
    loss = f"<b>{readable(shown, digits)}</b>" + " bits" * (what == "surprise")
    method = "which repeats the last value" if what == "error" else f"a {result.baseline_name}"
    baseline = f"The baseline, {method}, has <b>{readable(result.baseline, digits)}</b>."
    if not first.finished:
        return f"After {counted(max(first.run.measures), 'update')}, the held-out {what} is {loss}. {baseline}"
    verdict = f"The network is <b>{'better' if wins else 'level with it' if level else 'no better'}</b>"
    verdict += f" in {wins} of {len(final)} runs" * (0 < wins < len(final))
    advice = fitting.advice(result, first.recipe.lr)
    return f"The network's held-out {what} is {loss}. {baseline} {verdict}. {advice}".strip()


def worked(data: Dataset, result: Result, cell: str) -> str:
    coding, count = data.stream.coding, len(data.stream.steps) - data.stream.split - len(data.unscored)
    first = f"= {readable(fitting.latest(result)[0])}"
    average = rf"\frac{{1}}{{{count:,}}} \sum_t"
    if isinstance(coding, Alphabet):
        return equation(rf"\text{{bits in run 1}} = -{average} \log_2 p(x_t \mid x_1, \dots, x_{{t-1}})", first)
    if coding.changes:
        how = "The network reads each change, divided by the size of a typical change. It predicts the next change."
        given = equation(rf"\text{{input}} = \frac{{x_t - x_{{t-1}}}}{{{readable(coding.deviation)}}}", caption=how)
    else:
        given = equation(r"\text{input} = x_t", caption="The input is not scaled.")
    error = rf"\text{{error in run 1}} = \sqrt{{{average} (\textcolor{{{cell}}}{{\hat x_t}} - x_t)^2}}"
    return given + equation(error, first)


def model_file(first: Examined) -> File:
    label = f"The model after {counted(fitting.kept_at(first.run), 'update')}, as safetensors"
    return File(label, "rnnviz-model.safetensors", first.saved)


def _board(data: Dataset, result: Result, first: Examined, alone: bool) -> Board:
    """The predictions, as a board's only panel."""
    cell, coding = first.recipe.cell, data.stream.coding
    if isinstance(coding, Alphabet):
        predictions: Text | Chart = surprise_panel(data, first, coding, alone)
    else:
        predictions = forecast_chart(data, first, coding, CELL_COLOURS[cell], alone)
    runs = f" The error is the median of {len(result.loss)} runs, and the predictions are from the first."
    kept = veiled_html(" No trained model was clearly better in validation, so the untrained one is kept.")
    kept *= bool(first.finished and fitting.is_validated(result) and not result.kept_at.any())
    note = f"{fitting.parts(data)}{kept}{runs * (len(result.loss) > 1)} {marked(' '.join(data.notes))}".strip()
    grid = '"predictions" 1fr / 1fr'
    return Board([predictions], grid, sentence(result, first), note, worked(data, result, cell), [model_file(first)])


def predictions_board(data: Dataset, result: Result, first: Examined) -> Board:
    return _board(data, result, first, alone=True)


def training_board(data: Dataset, result: Result, first: Examined) -> Board:
    board = _board(data, result, first, alone=False)
    loss = loss_chart(result, CELL_COLOURS[first.recipe.cell], board.sentence)
    return replace(board, panels=[loss, *board.panels], grid='"loss predictions" 1fr / 1fr 1fr')
