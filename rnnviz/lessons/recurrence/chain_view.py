"""The whole sequence at once: the chain of states, and the one set of weights that every step uses."""

import numpy as np

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import abridged, arrow, box, part, sub, svg, text, wire
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.veil import veiled_label
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, fixed
from rnnviz.lessons.recurrence.experiment import EMBEDDING_SIZE, Reading, Settings, read
from rnnviz.lessons.recurrence.pieces import INPUT, ROW, STATE, WEIGHT, about_the_text, vector, visible, worked

STEPS_SHOWN = 5


def slots(letters: str) -> list[tuple[int, str]]:
    """The step at which each cell of the drawing ends, and what it reads. One cell may stand for the middle steps."""
    shown = abridged(1, len(letters), STEPS_SHOWN)
    ends = [t or len(letters) - STEPS_SHOWN // 2 for t in shown]
    return [(end, letters[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def wide_chain(states: Array, letters: str) -> str:
    """From states[t, unit], which start with h_0."""
    pitch, middle, size = 196, 132, 21
    half, cells = ROW * size * states.shape[1] / 2, slots(letters)
    left = 174 + pitch * (STEPS_SHOWN - len(cells)) / 2
    parts = [
        text(left - 52, middle - 24, "hidden state", 22, "end", STATE, bold=True),
        text(left - 52, middle + 3, "(the memory)", 20, "end"),
        text(left - 52, 252, "input", 22, "end", INPUT, bold=True),
        text(left, middle - half - 22, f"{sub('h', 0)}: empty", 21)
        + vector(left, middle, states[0], size, STATE, True),
    ]
    for at, (t, read_here) in enumerate(cells, 1):
        x = left + pitch * at
        cell, last, several = x - pitch / 2, t == len(letters), len(read_here) > 1
        parts += [
            arrow([(x - pitch + 34, middle), (cell - 31, middle)], STATE, 3),
            arrow([(cell + 30, middle), (x - 35, middle)], STATE, 3),
            arrow([(cell, 228), (cell, middle + 29)], INPUT, 3),
            box(cell, middle, 58, 54, "⋯" if several else "RNN", WEIGHT, shade=0.22, size=21),
            text(cell, 252, visible(read_here), 21)
            if several
            else box(cell, 252, 46, 46, visible(read_here), INPUT, shade=0.22, size=30),
            text(cell, 290, "more steps" if several else f"step {t}", 20),
            part(
                "states",
                text(x, middle - half - 22, sub("h", t), 22, bold=last),
                vector(x, middle, states[t], size, STATE, shaded=True, is_result=True),
            ),
        ]
    verdict = f"all that it remembers of “{visible(letters)}”"
    end = left + pitch * len(cells)
    parts += [text(end + 34, 12, verdict, 21, "end", bold=True), arrow([(end + 24, 27), (end + 24, middle - half - 4)])]
    return svg(1200, 304, *parts)


def narrow_chain(states: Array, letters: str) -> str:
    """The same chain, from top to bottom, with each state as a row."""
    pitch, middle, wide = 104, 210, 48

    def state(t: int, y: float) -> str:
        left = middle - wide * (states.shape[1] - 1) / 2
        numbers = [
            vector(left + wide * unit, y, states[t, [unit]], 15, STATE, True, is_result=t > 0)
            for unit in range(states.shape[1])
        ]
        return part("states", text(left - 32, y, sub("h", t), 18, "end"), *numbers)

    parts = [text(60, 12, "input", 16, colour=INPUT, bold=True), state(0, 42)]
    parts.append(text(middle, 12, "hidden state (the memory)", 16, colour=STATE, bold=True))
    cells = slots(letters)
    for at, (t, read_here) in enumerate(cells, 1):
        y, several = 42 + pitch * at, len(read_here) > 1
        cell = y - pitch / 2
        parts += [
            arrow([(middle, y - pitch + 12), (middle, cell - 16)], STATE),
            arrow([(middle, cell + 15), (middle, y - 13)], STATE),
            arrow([(78, cell), (middle - 30, cell)], INPUT),
            box(60, cell, 34, 34, "⋯" if several else visible(read_here), INPUT, shade=0.22, size=22),
            box(middle, cell, 56, 30, "⋯" if several else "RNN", WEIGHT, shade=0.22, size=16),
            text(middle + 40, cell, "more steps" if several else f"step {t}", 15, "start"),
            state(t, y),
        ]
    foot = 42 + pitch * len(cells) + 30
    return svg(360, foot + 14, *parts, text(middle, foot, "all that it remembers", 16, bold=True))


def chain_sentence(reading: Reading, letters: str) -> str:
    *earlier_rows, row = reading.rows
    states = reading.hidden[0]
    if row in earlier_rows:
        earlier = max(t for t, each in enumerate(earlier_rows, 1) if each == row)
        gap = np.abs(states[-1] - states[earlier - 1]).max()
        same = f"Steps {earlier} and {len(letters)} read the same input"
        if gap < 0.02:
            return f"{same}, and their <b>hidden states</b> are almost the same. What came earlier has faded."
        return (
            f"{same}, but their <b>hidden states</b> differ by up to <b>{fixed(gap)}</b>. A state also holds the past."
        )
    kept = counted(states.shape[1], "number")
    return f"The RNN has read “{visible(letters)}”. All that it remembers is its last <b>hidden state</b>: {kept}."


def chain_board(settings: Settings) -> Board:
    reading, letters = read(settings.but(layers=1)), settings.text
    states, sentence = np.pad(reading.hidden[0], [(1, 0), (0, 0)]), chain_sentence(reading, letters)
    header = ["step", *(f"unit {unit + 1}" for unit in range(settings.units))]
    picture = Picture(
        "chain",
        "Each step makes a new hidden state from the old state and one letter",
        sentence,
        wide_chain(states, letters),
        [header, *([t, *state] for t, state in enumerate(states.tolist()))],
        narrow=narrow_chain(states, letters),
    )
    note = "This RNN is not trained yet, so a single number has no meaning. Blue is above 0, and orange is below 0."
    last_step = worked(reading.layers[0], reading.steps[0][-1], len(letters))
    return Board([picture], '"chain" 1fr / 1fr', sentence, about_the_text(settings, note), last_step)


def sharing_drawing(letters: str, units: int, count: int, narrow: bool) -> str:
    """One box of weights, wired to every step."""
    width, size, most = (360, 14, 6) if narrow else (1200, 22, 16)
    shown = abridged(1, len(letters), most)
    pitch, middle = min(150, (width - 10) / len(shown)), width / 2
    cell, apart = min(76, 0.68 * pitch), 116 if narrow else 230
    parts = [box(middle, 58, 3 * apart + 6, 112, colour=WEIGHT, shade=0.16, outline=3)]
    sizes = f"{units} × {units}", f"{units} × {EMBEDDING_SIZE}", str(units)
    for side, name, numbers in zip((-1, 0, 1), (sub("W", "hh"), sub("W", "xh"), "b"), sizes, strict=True):
        parts += [text(middle + side * apart, 24, name, size + 4), text(middle + side * apart, 58, numbers, size)]
    parts += [text(middle + side * apart / 2, 58, "+", size) for side in (-1, 1)]
    parts.append(text(middle, 92, f"= {veiled_label(f'{count} parameters, for any length')}", size + 2, bold=True))
    for at, t in enumerate(shown):
        x = middle + pitch * (at - (len(shown) - 1) / 2)
        parts += [
            wire([(middle + (x - middle) / 4, 115), (x, 186)], WEIGHT, 2, dashed=True),
            arrow([(x - pitch + cell / 2, 210), (x - cell / 2 - 1, 210)], STATE, 3) if at else "",
            box(x, 210, cell, 46, "RNN" if t else "⋯", WEIGHT, shade=0.22, size=size - 2 * (not narrow)),
            arrow([(x, 260), (x, 235)], INPUT, 2.5),
            box(x, 280, 38, 38, visible(letters[t - 1]) if t else "⋯", INPUT, shade=0.22, size=size + 4),
        ]
    return svg(width, 302, part("weights", *parts))


def sharing_board(settings: Settings) -> Board:
    letters, units = settings.text, settings.units
    count = sum(weights.size for weights in read(settings).layers[0])
    sentence = (
        f"With <b>weight sharing</b>, the RNN reads {counted(len(letters), 'step')} with <b>{count}</b> parameters. "
        f"With separate weights for each step, it would need {count * len(letters)}."
    )
    picture = Picture(
        "sharing",
        "One set of weights, used at every step",
        sentence,
        sharing_drawing(letters, units, count, narrow=False),
        [["steps", "shared", "separate"], [len(letters), count, count * len(letters)]],
        narrow=sharing_drawing(letters, units, count, narrow=True),
    )
    shapes = (
        "W<sub>hh</sub> is units × units. W<sub>xh</sub> is units × input size, and an input here has "
        f"{EMBEDDING_SIZE} numbers. The bias b has one number for each unit."
    )
    terms = (rf"{units} \times {units}", rf"{units} \times {EMBEDDING_SIZE}", str(units))
    return Board(
        [picture],
        '"sharing" 1fr / 1fr',
        sentence,
        about_the_text(settings, shapes),
        equation(
            r"\text{parameters}",
            r"= \text{units} \times \text{units}",
            r"{} + \text{units} \times \text{inputs}",
            r"{} + \text{units}",
        )
        + equation(" + ".join(coloured(term, WEIGHT) for term in terms), f"= {count}", caption="with one bias vector"),
    )
