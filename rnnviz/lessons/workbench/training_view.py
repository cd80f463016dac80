"""The workbench's training board: held-out loss beside its baseline, and the predictions behind that loss."""

import math
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, File, Text
from rnnviz.charts.coloured_text import SHOWN, SURPRISE, UNKNOWN, spans
from rnnviz.charts.curves import in_blocks, over_seeds
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, line, log_axis, spread
from rnnviz.charts.theme import CELL_COLOURS, GREY, INK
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
    traces = [
        line("training part", x, median(smooth), GREY, 2, mode="lines", meta=None),
        *spread("held out", result.measured_at, result.held_out, colour, width=4.5, mode=f"lines{dots}"),
    ]
    low, high = extent([result.held_out, median(smooth), [result.baseline]])
    high = high or 1.0
    low = max(low, min(high, result.baseline or high) / 1000)
    rules = [Rule(max(low, result.baseline), f"{result.baseline_name}: {readable(result.baseline)}")]
    y = log_axis(result.unit, low / 1.25, high * 1.25) | {"nticks": 5}
    layout = frame(count_axis("update", 0, updates), y, rules)
    return Chart("loss", "Loss", summary, traces, layout)


def forecast_chart(data: Dataset, first: Examined, scaling: Scaling, colour: str) -> Chart:
    split, shown = data.stream.split, first.run.measures[max(first.run.measures)].shown[:FORECAST_STEPS]
    steps = np.arange(max(0, split - CONTEXT_STEPS), split + len(shown))
    truth = np.where(np.isin(steps - split, data.unscored), np.nan, scaling.decode(data.stream.steps[steps]))
    predicted = scaling.decode(shown)
    traces = [
        line("true", steps + 1, truth, INK, 2, meta=None),
        line("predicted one step ahead", steps[-len(shown) :] + 1, predicted, colour),
    ]
    low, high = extent([truth, predicted])
    room = (high - low or abs(high) or 1) / 12
    y = axis(escape(data.name[:40], quote=False), low - room, high + 2 * room)
    layout = frame(
        count_axis("step", steps[0] + 1, steps[-1] + 1), y, [Rule(split + 0.5, "held out →", 0.93, upright=True)]
    )
    summary = f"The first {counted(len(shown), 'held-out step')}, each predicted from the true values before it."
    return Chart("predictions", "Forecast", summary, traces, layout)


def surprise_panel(data: Dataset, first: Examined, alphabet: Alphabet) -> Text:
    bits = first.run.measures[max(first.run.measures)].shown[:CHARACTERS]
    ids = data.stream.steps[data.stream.split :][: len(bits)]
    characters = "".join((alphabet.characters + "�")[each] for each in ids)
    coloured = spans(characters.replace("\n", "↵"), bits, SURPRISE, {UNKNOWN: np.flatnonzero(ids == alphabet.unknown)})
    html = f'<p class="typed">{coloured}</p>'
    if first.written:
        written = escape(first.written.translate(SHOWN))
        html += f'<p style="margin-top:0.6em"><b>What it writes by itself</b></p><p class="typed">{written}</p>'
    records = [("character", "bits"), *zip(characters, bits.tolist(), strict=True)]
    title = f"Surprise at the held-out text {SURPRISE.key()}"
    return Text("predictions", title, f'<div style="font-size:1.35em">{html}</div>', records)


def sentence(result: Result, first: Examined) -> str:
    final = fitting.latest(result)
    shown = float(np.median(final) if first.finished else final[0])
    digits = next((each for each in range(3, 7) if readable(shown, each) != readable(result.baseline, each)), 3)
    loss, baseline = readable(shown, digits), f"the {result.baseline_name}'s <b>{readable(result.baseline, digits)}</b>"
    what = "bits per character" if "bits" in result.unit else "error"
    if not first.finished:
        so_far = counted(max(first.run.measures), "update")
        return f"Held-out {what} after {so_far}: <b>{loss}</b>, against {baseline}."
    wins = int((final < result.baseline).sum())
    verdict = "It is better" if wins else "It is no better"
    if len(final) > 1:
        verdict += f" on {wins} of {len(final)} seeds" if wins else f" on any of {len(final)} seeds"
    return f"Held-out {what}: <b>{loss}</b>, against {baseline}. {verdict}. {fitting.advice(result)}".strip()


def worked(data: Dataset, result: Result) -> str:
    coding, count = data.stream.coding, len(data.stream.steps) - data.stream.split - len(data.unscored)
    first = f"<b>{readable(fitting.latest(result)[0])}</b> <small>for the first seed</small>"
    if isinstance(coding, Alphabet):
        return f"<p>bits per character = −Σ log₂ P(x<sub>t</sub> | x<sub>&lt;t</sub>) / {count:,} = {first}</p>"
    digits = 3 + max(0, math.ceil(math.log10(abs(coding.mean) / coding.deviation or 1)))  # as fine as the deviation
    mean = f"{'+' if coding.mean < 0 else '−'} {readable(abs(coding.mean), digits)}"
    deviation = readable(coding.deviation)
    how = "as the student fed it" if coding == Scaling(0, 1) else "the mean and deviation of the training part alone"
    return (
        f"<p>input = (x<sub>t</sub> {mean}) / {deviation} <small>{how}</small></p>"
        f"<p>error = √(Σ (x̂<sub>t</sub> − x<sub>t</sub>)² / {count:,}) = {first}</p>"
    )


def model_file(first: Examined) -> File:
    label = f"The model after {counted(max(first.run.measures), 'update')}, as safetensors"
    return File(label, "rnnviz-model.safetensors", first.saved)


def training_board(data: Dataset, result: Result, first: Examined) -> Board:
    colour, coding, split = CELL_COLOURS[first.recipe.cell], data.stream.coding, data.stream.split
    said = sentence(result, first)
    if isinstance(coding, Alphabet):
        predictions: Text | Chart = surprise_panel(data, first, coding)
    else:
        predictions = forecast_chart(data, first, coding, colour)
    note = (
        f"The last {len(data.stream.steps) - split:,} of {counted(len(data.stream.steps), data.noun)} are held out. "
        f"Loss: {over_seeds(len(result.loss))}. Predictions, and the model under <b>Save</b>: the first seed's. "
        + marked(" ".join(data.notes))
    )
    panels = [loss_chart(result, colour, said), predictions]
    return Board(panels, '"loss predictions" 1fr / 1fr 1.15fr', said, note, worked(data, result), [model_file(first)])
