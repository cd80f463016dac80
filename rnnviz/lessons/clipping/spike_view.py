"""Cause and effect in three charts: a spike of the gradient, the update that it causes, and the loss that follows."""

import math

import numpy as np

from rnnviz.charts.board import Board, Chart
from rnnviz.charts.marks import axis, bars, count_axis, extent, frame, label, line
from rnnviz.charts.theme import GREY, VERMILION
from rnnviz.core.arrays import Array
from rnnviz.core.notation import readable
from rnnviz.lessons.clipping.experiment import Settings
from rnnviz.lessons.clipping.spike import Spike
from rnnviz.lessons.clipping.symbols import CLIPPING_RULE, COLOURS, update_equation, update_size

BARS = {"before": "before", "unclipped": "after, not<br>clipped", "clipped": "after,<br>clipped"}
UPDATES = {"unclipped": "not<br>clipped", "clipped": "clipped"}


def written(value: float) -> str:
    return readable(value, 2) if math.isfinite(value) else "NaN"


def gradient_chart(settings: Settings, norms: Array) -> Chart:
    size = -(-len(norms) // 400)  # of a long run, each block's largest gradient, since the spikes are the point
    blocks = np.pad(norms, (0, -len(norms) % size)).reshape(-1, size)
    kept, at, largest = blocks.argmax(axis=1) + size * np.arange(len(blocks)), int(norms.argmax()), norms.max()
    side = "left" if at < settings.updates / 4 else "right" if at > 3 * settings.updates / 4 else "center"
    font = {"size": 16, "color": VERMILION}
    words = f"{written(largest)} (usually {written(float(np.median(norms)))})"
    note = label(words, x=at + 1, y=largest, xanchor=side, yanchor="bottom", font=font)
    y = axis("norm before clipping", 0, 1.2 * largest, tickformat=",.3~r" if largest < 1e6 else ".1e", nticks=5)
    layout = frame(count_axis("update", 0, settings.updates), y, notes=[note])
    trace = line("gradient norm", kept + 1, norms[kept], VERMILION, 2, showlegend=False)
    summary = f"The largest norm of the gradient is {words}."
    return Chart("gradient", "1. The gradient's largest spike", summary, [trace], layout)


def bar_chart(name: str, title: str, values: dict[str, float], names: dict[str, str]) -> Chart:
    places, heights = np.arange(len(values)), np.array(list(values.values()))
    ticks = [names[key] for key in values]
    trace = bars(name, places, heights, [COLOURS.get(key, GREY) for key in values])
    notes = [
        label(written(value), x=place, y=value if math.isfinite(value) else 0, yanchor="bottom", font={"size": 18})
        for place, value in enumerate(values.values())
    ]
    x = axis("", -0.5, len(values) - 0.5, tickvals=places, ticktext=ticks, showgrid=False, fixedrange=True)
    y = axis(name, 0, 1.2 * extent([heights])[1], visible=False, fixedrange=True)
    summary = "; ".join(f"{names[key]}: {written(value)}".replace("<br>", " ") for key, value in values.items())
    return Chart(name, title, summary, [trace], frame(x, y, notes=notes, margin={"l": 6, "r": 6, "t": 8, "b": 50}))


def spike_board(settings: Settings, spike: Spike) -> Board:
    largest, update = float(spike.grad_norm.max()), int(spike.grad_norm.argmax()) + 1
    clips = {"unclipped": None} | ({"clipped": settings.clip} if settings.clip else {})
    sizes = {name: update_size(settings.lr, largest, clip) for name, clip in clips.items()}
    losses = {name: spike.losses[name] for name in ("before", *clips)}
    sentence = (
        f"Without clipping, one update along the largest gradient{' so far' * (not spike.finished)} takes the loss "
        f"from {written(losses['before'])} to <b>{written(losses['unclipped'])}</b>. "
    ) + (
        f"With clipping, the loss after it is <b>{written(losses['clipped'])}</b>."
        if settings.clip
        else "Move the threshold to turn clipping on."
    )
    charts = [
        gradient_chart(settings, spike.grad_norm),
        bar_chart("update", "2. The update's size", sizes, UPDATES),
        bar_chart("loss", "3. The loss that follows", losses, BARS),
    ]
    worked = CLIPPING_RULE + "".join(
        update_equation(settings.lr, largest, clip, f"At update {update}, {'with' if clip else 'without'} clipping.")
        for clip in clips.values()
    )
    note = f"Both updates start from the same weights. Before any training, the loss is about {settings.steps}."
    return Board(charts, '"gradient update loss" 1fr / 5fr 3fr 4fr', sentence, note, worked)
