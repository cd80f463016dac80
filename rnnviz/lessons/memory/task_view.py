"""One sequence of a memory task, with the inputs that matter, the answer, and how far back the CNN sees."""

import numpy as np

from rnnviz.charts.board import Chart, Json
from rnnviz.charts.marks import bars, label
from rnnviz.charts.theme import DESIGN_COLOURS, GREY, faded
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, fixed
from rnnviz.lessons.memory import experiment
from rnnviz.lessons.memory.experiment import Settings

SYMBOLS = "ABCDEFGH·▶"  # the letters, then the copy task's blank and its cue
RULES = {
    "recall": "Name the first symbol",
    "adding": "Add the two marked numbers",
    "copy": "After the cue ▶, repeat the message",
}


def _written(settings: Settings, x: Array, targets: Array) -> tuple[list[str], Array, str]:
    """The inputs as text, the steps that matter, and the answer."""
    if settings.task == "adding":
        return [fixed(value) for value in x[:, 0]], np.flatnonzero(x[:, 1]), fixed(targets[-1])
    count = settings.symbols if settings.task == "copy" else 1
    answer = "".join(SYMBOLS[int(target)] for target in targets[-count:])
    return [SYMBOLS[symbol] for symbol in x.argmax(axis=1)], np.arange(count), answer


def _box(first: float, last: float, low: float, high: float, colour: str) -> Json:
    corners = {"x0": first - 0.5, "x1": last + 0.5, "y0": low, "y1": high}
    return {"type": "rect", "layer": "below", "line": {"width": 0}, "fillcolor": colour, **corners}


def task_chart(settings: Settings) -> Chart:
    x, targets = experiment.example(settings)
    inputs, sources, answer = _written(settings, x, targets)
    steps, field = len(inputs), experiment.receptive_field(settings)
    adding = settings.task == "adding"
    shown = sources if adding or steps > 64 else np.arange(steps)
    texts = [f"<b>{inputs[t]}</b>" if t in sources else inputs[t] for t in shown]
    trace = {"type": "scatter", "mode": "text", "name": "input", "x": shown, "y": np.zeros(len(shown)), "text": texts}
    shapes = [_box(0, steps - 1, -1, 1, faded(GREY, 0.12)), *(_box(t, t, -1, 1, faded(GREY, 0.4)) for t in sources)]
    notes = [label(f"→ <b>{answer}</b>", x=1, xref="paper", y=0, xanchor="left", font={"size": 18})]
    if "cnn" in experiment.GROUPS[settings.entrants]:
        shapes.append(_box(max(0, steps - field), steps - 1, -2.7, -1.1, faded(DESIGN_COLOURS["cnn"], 0.35)))
        place = {"x": steps - 0.5, "y": -1.9, "xanchor": "right", "font": {"size": 15}}
        notes.append(label(f"the CNN's receptive field: {field} steps", **place))
    layout = {
        "xaxis": {"range": [-0.5, steps - 0.5], "visible": False, "fixedrange": True},
        "yaxis": {"range": [-2.7 if len(notes) > 1 else -1.5, 1], "visible": False, "fixedrange": True},
        "shapes": shapes,
        "annotations": notes,
        "margin": {"l": 2, "r": 36 + 13 * len(answer), "t": 0, "b": 0},
    }
    reach = counted(experiment.distance(settings), "step")
    title = f"{RULES[settings.task]}: {'up to ' * adding}{reach} back"
    data = [{**trace, "showlegend": False, "hoverinfo": "skip", "cliponaxis": False}]
    if adding:  # the other numbers are too wide to write, so each is a bar
        others = np.where(x[:, 1], np.nan, 2 * x[:, 0]).round(2)
        data.append(bars("unmarked input × 2", np.arange(steps), others, faded(GREY, 0.3), base=-1, hoverinfo="skip"))
    return Chart("stream", title, f"A sequence of {steps} inputs, whose answer is {answer}.", data, layout)
