"""The language lesson's two boards about one unit: the search that finds it, and its gates."""

from collections.abc import Callable
from html import escape
from typing import Any

import numpy as np

from rnnviz.charts import coloured_text
from rnnviz.charts.board import Board, Chart, Picture, Table, Text
from rnnviz.charts.coloured_text import UNDERLINED, UNKNOWN, Scale, named, spans
from rnnviz.charts.drawing import group, patch, svg, text, wire
from rnnviz.charts.equations import equation, folded
from rnnviz.charts.marks import axis, frame, picks, points
from rnnviz.charts.theme import BLUE, GATE_COLOURS, GREY, ORANGE, swatch
from rnnviz.charts.veil import veiled
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, fixed, percent
from rnnviz.lessons.language.experiment import Settings
from rnnviz.lessons.language.probes import Reading
from rnnviz.lessons.language.text_features import correlations
from rnnviz.lessons.language.units import UNITS, Ranking, probe_text

LISTED = 5  # units in the ranking
STRENGTHS = {0.8: "closely", 0.5: "in part", 0.25: "only weakly", 0.0: "hardly at all"}  # by the least |r|
SIGMOIDS = ("forget", "input", "output")
SIGNALS = {"candidate": "candidate", "cell": "cell state", "hidden": "hidden state"} | {
    gate: f"{gate} gate" for gate in SIGMOIDS
}
CELL_UPDATE = r"\textcolor{cell}{c_t} = \textcolor{forget}{f_t} \textcolor{cell}{c_{t-1}} + \textcolor{input}{i_t} g_t"
OUTPUT = r"\textcolor{hidden}{h_t} = \textcolor{output}{o_t} \tanh(\textcolor{cell}{c_t})"


def sought(ranking: Ranking) -> str:
    search = ranking.search
    return f"the pattern <code><bdi>{escape(search.pattern)}</bdi></code>" if search.pattern else f"“{search.name}”"


def problem(ranking: Ranking) -> str:
    return f"<b>{escape(ranking.problem)}</b> " * bool(ranking.problem)


def unknown_note(known: Array) -> str:
    count = int((~known).sum())
    marked = f'<span style="{UNKNOWN}">{counted(count, "character")}</span>'
    return f" The model does not know {marked}, and reads all such as one symbol." * bool(count)


def signal_text(passage: str, read: Reading, signal: str, underlined: Array, rows: float) -> Text:
    values, label = read.signals[signal], SIGNALS[signal]
    if signal in SIGMOIDS:
        scale = Scale(label, GATE_COLOURS[signal], 1)
    else:
        high = max(1, float(np.abs(values).max())) if signal == "cell" else 1
        scale = Scale(label, GATE_COLOURS[signal], high, ORANGE if signal == "cell" else BLUE)
    body = spans(passage, values, scale, {UNDERLINED: underlined, UNKNOWN: np.flatnonzero(~read.known)})
    return coloured_text.panel(
        "text", f"Unit {read.unit} as it reads the text", passage, values, scale, body, (rows, 80)
    )


def ranking_picture(ranking: Ranking, unit: int, untrained: float) -> Picture:
    listed = ranking.order[:LISTED].tolist()
    listed[-1] = listed[-1] if unit in listed else unit
    left, width, bottom = 118, 225, 38 * (LISTED + 1)

    def row(index: int, label: str, r: float, colour: str, chosen: bool = False) -> list[str]:
        y, length = 38 * index + 19, width * abs(r)
        return [
            patch(200, y, 400, 36, GREY, 0.2 * chosen + 0.001, 6),
            text(left - 10, y, label, 22, "end", bold=chosen),
            patch(left + length / 2, y, length, 24, colour),
            text(left + length + 7, y, fixed(r), 21, "start", bold=chosen),
        ]

    parts = [
        group(
            *row(index, f"unit {each}", ranking.correlation[each], GATE_COLOURS["cell"], each == unit),
            attribute=picks("unit", each if index else "best"),
        )
        for index, each in enumerate(listed)
    ]
    parts = [
        veiled(*parts, *row(LISTED, "untrained", untrained, GREY)),
        wire([(left, 0), (left, bottom), (left + width, bottom)], GREY),
    ]
    parts += [text(left + width * tick, bottom + 15, f"{tick:g}") for tick in (0, 0.5, 1)]
    parts.append(text(left + width / 2, bottom + 38, "size of the correlation"))
    records: list[list[str | float]] = [["unit", "correlation"]]
    records += [[each, ranking.correlation[each]] for each in ranking.order.tolist()]
    summary = f"Unit {listed[0]} leads the ranking, with a correlation of {fixed(ranking.correlation[listed[0]])}."
    return Picture("ranking", f"The best of {UNITS} units", summary, svg(400, bottom + 52, *parts), records)


def search_board(settings: Settings, read: Reading, untrained: Ranking) -> Board:
    ranking, passage, cell = read.ranking, settings.passage, read.signals["cell"]
    r, chance = ranking.correlation[read.unit], untrained.correlation[untrained.order[0]]
    strength = next(words for least, words in STRENGTHS.items() if round(abs(r), 2) >= least)
    sentence = (
        f"{problem(ranking)}Unit {read.unit} follows {sought(ranking)} <b>{strength}</b>: the correlation is "
        f"<b>{fixed(r)}</b>. The best unit of an untrained network has {fixed(chance)}."
    )
    counts = ranking.search.feature == "line" and not ranking.search.pattern
    underlined = np.flatnonzero(read.feature * (not counts))
    here = fixed(correlations(cell[:, None], read.feature)[0])
    note = f'<span style="{UNDERLINED}">Underlined</span>: {sought(ranking)}. ' * bool(underlined.size)
    note += "The correlations come from a longer test text."
    note += " It has no quotes or brackets to look for." * (ranking.search.feature != settings.feature)
    note += " To look for something else, clear <b>Pattern</b> under <b>More</b>." * bool(ranking.search.pattern)
    method = (
        f"<p>Units are ranked on one half of {len(probe_text(settings.model)):,} characters, and r is from the other "
        f"half.{f' On the text above, r is {here}.' * bool(np.ptp(read.feature))}</p>"
    )
    squared = fixed(abs(r), digits_for(np.square, r, result=fixed, operand=fixed, least=2))
    return Board(
        [signal_text(passage, read, "cell", underlined, 15), ranking_picture(ranking, read.unit, chance)],
        '"text ranking" 1fr / 2fr 1fr',
        sentence,
        note + unknown_note(read.known),
        equation(
            r"r = \frac{\operatorname{cov}(\textcolor{cell}{c}, y)}{\sigma_c \, \sigma_y}",
            f"= {fixed(r)}",
            caption=f"c is the cell state of unit {read.unit}, and y is {sought(ranking)}.",
        )
        + equation(
            f"r^2 = {squared}^2",
            f"= {fixed(r**2)}",
            caption="This share of the unit's variance goes with y, and the rest does not.",
        )
        + folded("For instructors: how the units are ranked", method),
    )


def saturation_chart(read: Reading, summary: str) -> Chart:
    units, traces = np.arange(UNITS), []
    for gate in SIGMOIDS:
        marker = {"color": GATE_COLOURS[gate], "size": 7, "opacity": 0.75}
        hover = f"unit %{{text}}<extra>{gate}</extra>"
        traces.append(points(gate, *read.shares[gate].round(3), marker=marker, text=units, hovertemplate=hover))
    ringed = np.array([read.shares[gate][:, read.unit] for gate in SIGMOIDS]).T
    traces.append(points(f"unit {read.unit}", *ringed.round(3), symbol="circle-open"))
    x, y = (axis(f"steps {end}", -0.04, 1.04, tickformat=".0%") for end in ("shut", "open"))
    return Chart("saturation", "All units", summary, traces, frame(x, y))


def last_step(passage: str, read: Reading) -> str:
    """The unit's two equations at the last character, with their numbers."""

    def operands(formula: Callable[..., Any], *values: float) -> list[str]:
        places = digits_for(formula, *values, result=fixed, operand=fixed, least=2)
        return [fixed(value, places) for value in values]

    now = {name: float(values[-1]) for name, values in read.signals.items()}
    if len(passage) > 1:
        terms = now["forget"], float(read.signals["cell"][-2]), now["input"], now["candidate"]
        update = [r"= {} \times {} + {} \times {}".format(*operands(lambda f, c, i, g: f * c + i * g, *terms))]
    else:
        update = []  # the state before the text's first character is not shown
    o, c = operands(lambda o, c: o * np.tanh(c), now["output"], now["cell"])
    last = named(passage[-1]) if read.known[-1] else "an unknown one"
    caption = f"This is unit {read.unit} at the last character, which is {last}."
    return equation(CELL_UPDATE, *update, f"= {fixed(now['cell'])}", caption=caption) + equation(
        OUTPUT, rf"= {o} \times \tanh({c})", f"= {fixed(now['hidden'])}"
    )


def gates_board(settings: Settings, read: Reading) -> Board:
    passage, unit = settings.passage, read.unit
    shares = {gate: [*read.shares[gate][:, unit], *read.shares[gate].mean(axis=1)] for gate in SIGMOIDS}
    header = ["gate", *(f"{who}: {end}" for who in (f"unit {unit}", "all units") for end in ("shut", "open"))]
    rows = [[swatch(GATE_COLOURS[gate]) + gate, *map(percent, shares[gate])] for gate in SIGMOIDS]
    records: list[list[str | float]] = [["gate", "unit_below", "unit_above", "all_below", "all_above"]]
    records += [[gate, *shares[gate]] for gate in SIGMOIDS]
    gate = settings.signal if settings.signal in SIGMOIDS else "forget"
    shut, opened = map(percent, shares[gate][:2])
    sentence = (
        f"{problem(read.ranking)}The <b>{gate} gate</b> of unit {unit} is open at <b>{opened}</b> of these steps, and "
        f"shut at <b>{shut}</b>."
    )
    return Board(
        [
            signal_text(passage, read, settings.signal, np.array([], int), 6.5),
            Table("shares", "Share of steps", header, rows, records),
            saturation_chart(read, sentence),
        ],
        '"text saturation" 1fr "shares saturation" 10.4em / 2fr 1.1fr',
        sentence,
        f"Open is above 0.9, and shut is below 0.1. Each dot is one gate of one unit, over these "
        f"{counted(len(passage), 'character')}.{unknown_note(read.known)}",
        last_step(passage, read),
    )
