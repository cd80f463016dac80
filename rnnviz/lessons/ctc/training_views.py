"""The two networks of the CTC lesson: one's output as it learns, and the other's as the frames arrive."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, Picture
from rnnviz.charts.curves import over_seeds
from rnnviz.charts.drawing import PEN, patch, svg, text, wire
from rnnviz.charts.equations import equation
from rnnviz.charts.film import filmed
from rnnviz.charts.heatmap import heatmap
from rnnviz.charts.marks import axis, count_axis, frame, label, line, spread
from rnnviz.charts.theme import BLUE, CELL_COLOURS, GREY, INK, faded
from rnnviz.charts.veil import given, veiled
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import counted, percent, readable
from rnnviz.lessons.ctc import experiment
from rnnviz.lessons.ctc.decoding import greedy
from rnnviz.lessons.ctc.experiment import Settings, Streamed
from rnnviz.lessons.ctc.symbols import colours_of, in_quotes, loss_equation, probability
from rnnviz.lessons.ctc.utterances import BLANK, CHANNELS, CLASSES, EXAMPLE, FRAMES, Utterances, example
from rnnviz.training.comparison import Runs, latest, measured

if TYPE_CHECKING:
    from rnnviz.lessons.ctc.transducer import Transduction

COLOURS = colours_of(EXAMPLE + CLASSES)
GRID = '"lattice curve" 1fr / 5fr 2fr'
MARGIN = {"l": 62, "r": 84, "t": 4}  # of both charts over the frames, so that they line up
LEFT, ACROSS, TONE, NODES, DOWN = 96, 27, 15, 134, 37  # of the transducer's picture


def spans(heard: Utterances) -> list[tuple[str, int, int]]:
    """Each letter that was said, with its first and last frame, from 1."""
    frames = (np.flatnonzero(heard.timing[:, 0] == place) + 1 for place in range(1, len(EXAMPLE) + 1))
    return [(letter, int(each[0]), int(each[-1])) for letter, each in zip(EXAMPLE, frames, strict=True)]


def curve_chart(runs: Runs, updates: int, more: list[Json]) -> Chart:
    x, right = measured(runs, "right")
    last = float(median(latest(runs, "right")[0]))
    summary = f"The share of new recordings read right comes to {percent(last)}."
    layout = frame(count_axis("training update", 0, updates), axis("share", 0, 1.04))
    traces = [*spread("words right", x, right[0], CELL_COLOURS["lstm"]), *more]
    return Chart("curve", "New recordings", summary, traces, layout)


def input_chart(heard: Utterances) -> Chart:
    across = axis("", 0.5, FRAMES + 0.5, visible=False)
    down = axis("tone", 0.5, CHANNELS + 0.5, showgrid=False, tickvals=[1, CHANNELS])
    title, summary = f"Input: {in_quotes(EXAMPLE)} in noise", "Each letter is a low tone and then a high one, in noise."
    values = heard.x[:, 0].T.astype(np.float64).round(2)
    chart = heatmap("input", title, summary, values, across, down, "level", limits=(0, 1), first=(1, 1))
    chart.data[0]["colorbar"] |= {"tickvals": [0, 1], "ypad": 6, "ticklabeloverflow": "allow"}
    return replace(chart, data=[given(chart.data[0])], layout=chart.layout | {"margin": MARGIN | {"b": 8}})


def output_chart(heard: Utterances, probs: Array, summary: str) -> Chart:
    x, probs = np.arange(1, FRAMES + 1), probs.astype(np.float64).round(3)
    traces = [line("blank", x, probs[:, BLANK], GREY, 2.5, "dot")]
    traces += [line(letter, x, probs[:, index], COLOURS[letter]) for index, letter in enumerate(CLASSES) if index]
    said = [label(f"<b>{letter}</b>", x=(a + b) / 2, y=1.13, font={"size": 18}) for letter, a, b in spans(heard)]
    bands = [
        {"type": "rect", "layer": "below", "x0": first - 0.42, "x1": last + 0.42, "y0": 0, "y1": 1.25}
        | {"fillcolor": faded(COLOURS[letter], 0.16), "line": {"width": 0}}
        for letter, first, last in spans(heard)
    ]
    across, up = axis("frame", 0.5, FRAMES + 0.5, showgrid=False), axis("probability", 0, 1.25, tickvals=[0, 0.5, 1])
    layout = frame(across, up, notes=map(given, said), shapes=[*map(given, bands)], margin=MARGIN | {"b": 48})
    return Chart("output", "Output at each frame", summary, traces, layout)


def learning_board(settings: Settings, runs: Runs) -> Board:
    heard = example(settings.noise, settings.seed)
    (updates, right), (_, blank) = measured(runs, "right"), measured(runs, "blank")
    curve = curve_chart(runs, settings.updates, spread("blanks during a letter", updates, blank[0], GREY, dash="dot"))
    tones, snapshots, boards = input_chart(heard), runs[0][0].measures, []
    note = f"Bands show when each letter is said. The example is one seed. Shares: {over_seeds(len(runs[0]))}."
    losses = runs[0][0].loss
    worked = equation(
        r"\text{loss} = -\ln \sum_\text{alignments} \prod_t p_t(\text{symbol})",
        f"= {readable(losses[-1])}",
        caption=f"This is the mean for a word of the latest batch. On the first batch it was {readable(losses[0])}.",
    )
    for at, (update, measures) in enumerate(snapshots.items()):
        word = "".join(CLASSES[index] for index in greedy(measures["example"], BLANK))
        sentence = (
            f"After {counted(update, 'update')}, the network reads <b>{in_quotes(word)}</b>. It gets "
            f"<b>{percent(float(median(right[0, :, at])))}</b> of new recordings right."
        )
        cursor = {"type": "line", "x0": update, "x1": update, "y0": 0, "y1": 1.04, "line": {"color": INK, "width": 2}}
        marked = replace(curve, layout=curve.layout | {"shapes": [*curve.layout["shapes"], given(cursor)]})
        panels = [tones, output_chart(heard, measures["example"], sentence), marked]
        boards.append(Board(panels, '"input curve" 1fr "output curve" 2.3fr / 2fr 1fr', sentence, note, worked))
    return filmed(boards, [counted(update, "update") for update in snapshots])


def x_of(t: float) -> float:
    return LEFT + ACROSS * (t + 0.5)


def y_of(written: float) -> float:
    return NODES + DOWN * written


def empty_lattice() -> str:
    nodes, strips = range(len(EXAMPLE) + 1), {"said": 10, "heard": 24 + 2 * TONE, "written": 108}
    blanks = "".join(f"M{x_of(0)},{y_of(u)}H{x_of(FRAMES - (u < len(EXAMPLE)))}" for u in nodes)
    labels = "".join(f"M{x_of(t)},{y_of(0)}V{y_of(len(EXAMPLE))}" for t in range(FRAMES))
    return "".join([
        wire(blanks + labels, faded(GREY, 0.5), 1),
        *(text(LEFT - 10, y_of(u), EXAMPLE[:u] or "“ ”", 20, "end", bold=True) for u in nodes),
        *(text(LEFT - 10, y, name, 18, "end") for name, y in strips.items()),
        *(text(x_of(t - 1), y_of(len(EXAMPLE)) + 22, str(t), 17) for t in range(5, FRAMES, 5)),
        text(LEFT - 10, y_of(len(EXAMPLE)) + 24, "frame", 18, "end"),
    ])  # fmt: skip


def arrival(streamed: Streamed, t: int) -> str:
    """What frame t adds: its tones, and any letters that are written on hearing it."""
    levels = streamed.heard.x[t, 0].clip(0, 1).tolist()
    parts = [patch(x_of(t), 24 + TONE * (CHANNELS - 0.5 - n), ACROSS, TONE, BLUE, v) for n, v in enumerate(levels) if v]
    for letter, first, last in spans(streamed.heard):
        if last == t + 1:
            middle, width = x_of((first + last) / 2 - 1), ACROSS * (last - first + 1) - 4
            parts += [patch(middle, 11, width, 22, COLOURS[letter], 0.3), text(middle, 10, letter, 20, bold=True)]
    if letters := "".join(letter for at, letter in streamed.written if at == t):
        parts.append(veiled(text(x_of(t), 107, letters, 26, bold=True)))
    return "".join(parts)


def route(streamed: Streamed, frames: int) -> str:
    """The decoder's path over the first frames. It ends where a wrong letter takes it off this lattice."""
    corners, written = [(x_of(0), y_of(0))], [each for each in streamed.written if each[0] < frames]
    for u, (t, letter) in enumerate(written):
        corners.append((x_of(t), y_of(u)))
        if letter != EXAMPLE[u : u + 1]:
            return wire(corners, PEN, 3.5) + text(*corners[-1], "×", 36, bold=True)
        corners.append((x_of(t), y_of(u + 1)))
    return wire([*corners, (x_of(frames), y_of(len(written)))], PEN, 3.5)


def all_paths(lattice: "Transduction") -> str:
    """Each move, as wide as its posterior."""
    moves = ((lattice.blank_posterior, 1, 0), (lattice.label_posterior, 0, 1))
    return "".join(
        wire([(x_of(t), y_of(u)), (x_of(t + across), y_of(u + down))], faded(BLUE, 0.55), 20 * shares[t, u])
        for shares, across, down in moves
        for t, u in np.argwhere(shares > 0.02).tolist()
    )


def transducer_board(settings: Settings, runs: Runs) -> Board:
    streamed = experiment.stream(settings, runs[0][0])
    loss, paths = float(streamed.lattice.loss), math.comb(FRAMES + len(EXAMPLE) - 1, len(EXAMPLE))
    paper, arrivals = empty_lattice(), [arrival(streamed, t) for t in range(FRAMES)]
    stills = {}
    for heard in range(1, FRAMES + 1):
        so_far = "".join(letter for t, letter in streamed.written if t < heard)
        now = "".join(letter for t, letter in streamed.written if t == heard - 1)
        move = f"writes <b>{in_quotes(now)}</b>, a step down, and then" if now else "writes no letter, and"
        sentence = (
            f"At frame {heard} it {move} gives a blank, a step right. So far it has <b>{in_quotes(so_far)}</b>, with "
            f"{counted(FRAMES - heard, 'frame')} still to come."
        )
        stills[f"frame {heard}"] = sentence, [*arrivals[:heard], veiled(route(streamed, heard))]
    timing = f", and starts at frame <b>{streamed.written[0][0] + 1}</b> of {FRAMES}" if streamed.written else ""
    sentence = (
        f"The <b>transducer</b> writes <b>{in_quotes(so_far)}</b>{timing}. It gets "
        f"<b>{percent(float(median(latest(runs, 'right')[0])))}</b> of new recordings right."
    )
    stills["all paths"] = sentence, [*arrivals, veiled(all_paths(streamed.lattice), route(streamed, FRAMES))]
    curve = curve_chart(runs, experiment.TRANSDUCER_TIMES * settings.updates, [])
    note = (
        "The thin line is the path that it takes. A wide blue line is a likely move. Curve: "
        f"{over_seeds(len(runs[0]))}."
    )
    worked = "".join([
        equation(
            r"\alpha(t, u) = \alpha(t-1, u)\,p(\text{blank})",
            r"+ \alpha(t, u-1)\,p(\text{letter } u)",
            caption="Here t frames have been heard, and u letters written. Each p is taken at the point that the "
            "move leaves.",
        ),
        equation(r"P = \alpha(T, U)\,p(\text{blank})", f"= {probability(loss)}"),
        loss_equation(loss),
        equation(
            r"\text{paths} = \binom{T + U - 1}{U}",
            rf"= \binom{{{FRAMES + len(EXAMPLE) - 1}}}{{{len(EXAMPLE)}}} = {paths:,}",
        ),
    ])  # fmt: skip
    title, size = "A blank steps right, and a letter steps down", (x_of(FRAMES) + 6, y_of(len(EXAMPLE)) + 38)
    boards = [
        Board([Picture("lattice", title, sentence, svg(*size, paper, *drawing)), curve], GRID, sentence, note, worked)
        for sentence, drawing in stills.values()
    ]
    return filmed(boards, list(stills))
