"""When each token is computed, in an LSTM and in attention, and the table of scores that attention pays with."""

import numpy as np

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import abridged, arrow, box, patch, svg, text, wire
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.veil import veiled_label
from rnnviz.core.notation import counted
from rnnviz.lessons.cost.experiment import Settings
from rnnviz.lessons.cost.panels import COLOURS, short

SIDE, MOST_RULED = 224, 32  # of the table of scores: its size, and the most rows that get lines between them


def schedule(steps: int, width: int, size: int, most: int) -> str:
    """A box for each token, which holds the step in which it is computed. `size` is that of a label."""
    tokens = abridged(1, steps, most)
    cell = width / max(len(tokens), 4)
    x, wide = cell * (np.arange(len(tokens)) + 0.5), min(cell - 16, 5.5 * size)
    headings = {
        "lstm": "LSTM: " + veiled_label(f"each token waits, so {counted(steps, 'step')}"),
        "attention": "Attention: " + veiled_label("all tokens at once, so 1 step"),
    }
    parts = []
    for top, (design, heading) in zip((0.9 * size, 8.3 * size), headings.items(), strict=True):
        colour, y = COLOURS[design], top + 3.7 * size
        parts.append(text(8, top, heading, round(1.2 * size), "start", bold=True))
        for at, token in zip(x, tokens, strict=True):
            if token is None:
                parts.append(text(at, y, "…", size))
                continue
            parts.append(text(at, top + 1.8 * size, f"token {short(token)}", size))
            step = short(token if design == "lstm" else 1)
            parts.append(box(at, y, wide, 2 * size, f"step {veiled_label(step)}", colour, shade=0.2, size=size))
        if design == "lstm":
            parts += [arrow([(a + wide / 2, y), (b - wide / 2, y)], colour, 2) for a, b in zip(x, x[1:], strict=False)]
    return svg(width, 14 * size, *parts)


def score_table(steps: int, summary: str) -> Picture:
    colour, left, top = COLOURS["attention"], 70, 34
    edges = np.linspace(0, SIDE, 1 + (steps if steps <= MOST_RULED else 1))
    rules = "".join(f"M{left + at:.1f},{top}v{SIDE}M{left},{top + at:.1f}h{SIDE}" for at in edges)
    drawing = svg(
        340,
        300,
        patch(left + SIDE / 2, top + SIDE / 2, SIDE, SIDE, colour, 0.3),
        wire(rules, colour),
        text(left + SIDE / 2, 16, counted(steps, "token"), 21),
        text(left - 8, top + SIDE / 2, short(steps), 21, "end"),
        text(left + SIDE / 2, 282, veiled_label(f"{short(steps)} × {short(steps)} pairs"), 25, bold=True),
    )
    return Picture("pairs", "Attention compares every pair", summary, drawing, [["tokens", "pairs"], [steps, steps**2]])


def board(settings: Settings) -> Board:
    steps = settings.steps
    sentence = (
        f"The LSTM takes <b>{counted(steps, 'serial step')}</b>, one after another. Attention takes only one, but it "
        f"pays with a score for every pair of tokens: <b>{steps**2:,}</b> in all."
    )
    wide = schedule(steps, 840, 21, 8 if steps < 100 else 6)
    serial = Picture("serial", "When is each token computed?", sentence, wide, narrow=schedule(steps, 360, 15, 4))
    worked = equation(f"{coloured('T', 'lstm')} = {steps:,}", caption="the LSTM's serial steps") + equation(
        coloured(r"T \times T", "attention"),
        rf"= {steps:,} \cdot {steps:,}",
        f"= {steps**2:,}",
        caption="attention's scores",
    )
    note = "This is training, where the whole sequence is known, with enough processors to work in parallel."
    return Board([serial, score_table(steps, sentence)], '"serial pairs" 1fr / 840fr 340fr', sentence, note, worked)
