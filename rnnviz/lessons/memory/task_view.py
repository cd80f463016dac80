"""One sequence of a memory task, with the inputs that matter, the target, and how far back the CNN sees."""

from collections.abc import Sequence

import numpy as np

from rnnviz.charts.board import Picture
from rnnviz.charts.drawing import box, patch, svg, text
from rnnviz.charts.theme import DESIGN_COLOURS, GREY
from rnnviz.charts.veil import given_shapes
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, fixed
from rnnviz.lessons.memory import experiment
from rnnviz.lessons.memory.experiment import Settings

SYMBOLS = "ABCDEFGH·▶"  # the letters, then the copy task's blank and its cue
RULES = {
    "recall": "at the end, name the first symbol",
    "adding": "at the end, add the two marked numbers",
    "copy": "after the cue ▶, repeat the message",
}


def _written(settings: Settings, x: Array, targets: Array) -> tuple[list[str], list[int], str]:
    """The inputs as text, the steps that matter, and the target."""
    if settings.task == "adding":
        return [fixed(value) for value in x[:, 0]], np.flatnonzero(x[:, 1]).tolist(), fixed(targets[-1])
    count = settings.symbols if settings.task == "copy" else 1
    answer = "".join(SYMBOLS[int(target)] for target in targets[-count:])
    return [SYMBOLS[symbol] for symbol in x.argmax(axis=1)], list(range(count)), answer


def shows_cnn(settings: Settings) -> bool:
    return "cnn" in experiment.GROUPS[settings.entrants]


def task_height(settings: Settings) -> str:
    """Of the picture's row in a board's grid."""
    return "5.4em" if shows_cnn(settings) else "3.9em"


def cells(steps: int, needed: Sequence[int], most: int) -> list[range]:
    """The steps in each cell of the strip: one, or several that are left out. The needed steps have their own."""
    for ends in range(most, -1, -1):  # how many steps to write at either end
        written = sorted({*needed, *range(min(ends, steps)), *range(max(steps - ends, 0), steps)})
        edges = sorted({0, steps, *written, *(step + 1 for step in written)})
        if len(edges) - 1 <= most:
            break
    return list(map(range, edges, edges[1:]))


def _strip(settings: Settings, inputs: list[str], sources: list[int], left: float, width: float, size: float) -> str:
    steps, field = len(inputs), experiment.receptive_field(settings)
    cue = [inputs.index("▶")] if "▶" in inputs else []
    shown = cells(steps, [*sources, *cue], int(width / (size * (0.55 + 0.6 * len(inputs[0])))))
    pitch, level = width / len(shown), 0.8 * size
    shapes = [patch(left + width / 2, level, width, 1.45 * size, GREY, 0.14)]
    for place, cell in enumerate(shown):
        x, marked = left + (place + 0.5) * pitch, cell.start in sources
        shapes.append(box(x, level, pitch - 2, 1.45 * size, corner=4) * marked)
        shapes.append(text(x, level, inputs[cell.start] if len(cell) == 1 else "…", size, bold=marked))
    if shows_cnn(settings):
        seen = pitch * sum(np.mean(np.array(cell) >= steps - field) for cell in shown)
        shapes.append(patch(left + width - seen / 2, 2.25 * size, seen, 1.2 * size, DESIGN_COLOURS["cnn"], 0.35))
        shapes.append(text(left + width - 4, 2.25 * size, f"the CNN sees the last {field} steps", size, "end"))
    return "".join(shapes)


def task_picture(settings: Settings) -> Picture:
    inputs, sources, answer = _written(settings, *experiment.example(settings))
    target, width = f"target: {answer}", 985 - 15 * len(answer)
    wide = svg(
        1200,
        58 if shows_cnn(settings) else 34,
        given_shapes(
            text(2, 17, "input", 21, "start", bold=True),
            _strip(settings, inputs, sources, 70, width, 21),
            text(width + 80, 17, f"→ {target}", 21, "start", bold=True),
        ),
    )
    narrow = svg(
        360,
        64,
        given_shapes(_strip(settings, inputs, sources, 1, 358, 14), text(1, 54, target, 14, "start", bold=True)),
    )
    reach = f"{'up to ' * (settings.task == 'adding')}{counted(experiment.distance(settings), 'step')}"
    summary = f"A sequence of {len(inputs)} inputs, whose target is {answer}."
    records: list[Sequence[str | float]] = [("step", "input"), *enumerate(inputs, 1)]
    return Picture("stream", f"Task: {RULES[settings.task]}, from {reach} back", summary, wide, records, narrow=narrow)
