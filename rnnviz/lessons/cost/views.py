"""The boards of the cost lesson."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rnnviz.charts.board import Board, Chart, Text, View, drawn_from, noticed
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import Rule, picks
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, readable
from rnnviz.core.plan import Plan, at_once
from rnnviz.lessons.cost import experiment, parallel_view
from rnnviz.lessons.cost.experiment import DESIGNS, Settings, Timings, price
from rnnviz.lessons.cost.panels import BYTES, chart, counts, formula_chart, formula_table, lines, short, size, table

UNITS = "One layer of width d. An operation is one multiplication and addition. M is 10⁶, and G is 10⁹."
LOG_AXES = "Both axes are logarithmic, so a steeper line grows faster. The dots mark your T."
FIVE = "Five kinds of layer read T tokens."
ONE_CORE = """
<p>One core does every operation in turn, so its time follows the <b>operations</b>, plus a charge for each call.</p>
<p>A GPU does thousands at once. Until they fill it, its time follows the <b>serial steps</b>: T for an RNN, and one
for attention.</p>
<p>That gap is much of why attention won, and <b>a few CPU cores cannot show it</b>. Here the scan can gain on the
RNN only by making fewer calls.</p>
"""
SHORT_TOKENS, FRAMES_A_SECOND, DEVICE_BYTES = 32, 100, 10**6


def against_lstm(by_design: Mapping[str, Any]) -> str:
    """Attention's figure as a multiple of the LSTM's."""
    return readable(by_design["attention"] / by_design["lstm"], 2)


def prose(name: str, title: str, html: str) -> Text:
    return Text(name, title, f'<div data-task style="font-size:1.12em">{html}</div>')


def crossing(width: int) -> Rule:
    at = experiment.crossover(width)
    return Rule(math.log2(at), f" equal at<br> {at:,}", 0.9, below=True, upright=True, is_result=True)


def columns(settings: Settings, charts: list[Chart], sentence: str, note: str, worked: str) -> Board:
    """Each chart, named after its measure, over its formulas."""
    tables = [formula_table(f"{each.name}_table", each.name, settings.steps, settings.hidden) for each in charts]
    above, below = (" ".join(panel.name for panel in row) for row in (charts, tables))
    panels = [panel for pair in zip(charts, tables, strict=True) for panel in pair]
    return Board(panels, f'"{above}" 1fr "{below}" auto / 1fr 1fr 1fr', sentence, note, worked)


def training_worked(steps: int, width: int) -> str:
    operations = price("operations", steps, width)
    return equation(
        coloured("4Td^2 + 2T^2d", "attention"),
        rf"= 4 \cdot {steps:,} \cdot {width:,}^2 + 2 \cdot {steps:,}^2 \cdot {width:,}",
        f"= {operations['attention']:,.0f}",
        caption="attention's operations: four weight matrices, then the scores and the weighted average",
    ) + equation(
        coloured("8Td^2", "lstm"),
        rf"= 8 \cdot {steps:,} \cdot {width:,}^2",
        f"= {operations['lstm']:,.0f}",
        caption="the LSTM's operations: four weight matrices for the input, and four for the hidden state",
    )


def generating_worked(steps: int, width: int) -> str:
    return equation(
        coloured("2Td", "attention"),
        rf"= 2 \cdot {steps:,} \cdot {width:,}",
        f"= {price('state', steps, width)['attention']:,.0f}",
        caption=f"numbers in the KV cache: a key and a value for each token. A number takes {BYTES} bytes",
    ) + equation(
        f"{coloured('4d^2 + 2Td', 'attention')} = {coloured('8d^2', 'lstm')}",
        rf"\iff T = 2d = {experiment.crossover(width):,}",
        caption="from here on, a new token takes attention more operations than the LSTM",
    )


def training_board(settings: Settings) -> Board:
    steps, width = settings.steps, settings.hidden
    operations = price("operations", steps, width)
    charts = [
        formula_chart("serial_steps", "Serial steps", "steps", settings),
        formula_chart("operations", "Operations, forward pass", "operations", settings, crossing(width)),
        formula_chart("activations", "Memory for the backward pass", "bytes", settings),
    ]
    sentence = (
        f"The LSTM takes <b>{counted(steps, 'serial step')}</b>, and attention takes one. "
        f"Attention does <b>{against_lstm(operations)} times</b> as many operations as the LSTM."
    )
    return columns(settings, charts, sentence, UNITS, training_worked(steps, width))


def cache_sentence(steps: int, width: int) -> str:
    state = price("state", steps, width)
    return (
        f"After {counted(steps, 'token')}, attention's <b>KV cache</b> holds <b>{size(state['attention'])}</b>. "
        f"The LSTM's state holds <b>{size(state['lstm'])}</b> at any length."
    )


def generating_board(settings: Settings) -> Board:
    steps, width = settings.steps, settings.hidden
    charts = [
        formula_chart("state", "State, or KV cache", "bytes", settings),
        formula_chart("footprint", "State and weights together", "bytes", settings, crossing(width)),
        formula_chart("token_operations", "Operations for token T", "operations", settings, crossing(width)),
    ]
    return columns(settings, charts, cache_sentence(steps, width), UNITS, generating_worked(steps, width))


def operations_board(settings: Settings) -> Board:
    steps, width = settings.steps, settings.hidden
    growth = {"attention": "grows with T² on long sequences", "lstm": "grows with T"}
    title = "Operations to read T tokens"
    drawn = formula_chart("operations", title, "operations", settings, crossing(width), growth=growth)
    sentence = (
        f"At {counted(steps, 'token')}, attention does <b>{against_lstm(price('operations', steps, width))} times</b> "
        f"as many operations as the LSTM. The two are equal at <b>{experiment.crossover(width):,}</b> tokens."
    )
    return Board([drawn], '"operations" 1fr / 1fr', sentence, LOG_AXES, training_worked(steps, width))


def cache_board(settings: Settings) -> Board:
    steps, width = settings.steps, settings.hidden
    growth = {"attention": "grows with T", "lstm": "stays the same"}
    drawn = formula_chart("state", "Memory kept for the next token", "bytes", settings, growth=growth)
    return Board([drawn], '"state" 1fr / 1fr', cache_sentence(steps, width), LOG_AXES, generating_worked(steps, width))


def timed_frame(panels: list[Chart | Text], invitation: str, sentence: str, note: str) -> Board:
    limits = prose("limits", "What this cannot show", ONE_CORE + invitation)
    above, below = (" ".join(panel.name for panel in panels[row::2]) for row in (0, 1))
    return Board([*panels, limits], f'"{above} limits" 1fr "{below} limits" auto / 1.2fr 1.2fr 1fr', sentence, note)


def untimed_board(settings: Settings) -> Board:
    panels: list[Chart | Text] = []
    for measure, title in ("operations", "Training, by formula"), ("token_operations", "One token, by formula"):
        panels.append(formula_chart(measure, title, "operations", settings))
        panels.append(formula_table(f"{measure}_table", measure, settings.steps, settings.hidden))
    button = f"<p><button {picks('timings', 'measure')}>Measure on this server</button></p>"
    return timed_frame(panels, button, "Nothing is timed until you ask. It takes a few seconds.", UNITS)


def timed_board(settings: Settings, timings: Timings) -> Board:
    lengths, width = experiment.timed_sizes(settings)
    longest, panels = lengths[-1], list[Chart | Text]()
    done = {key: np.array([steps for steps in lengths if (key, steps) in timings]) for key in DESIGNS}
    for index, (measure, title) in enumerate(
        [("operations", f"Training, timed at d = {width}"), ("token_operations", f"One token, timed at d = {width}")]
    ):
        ms: dict[str, Array] = {key: np.array([1e3 * timings[key, T][index] for T in done[key]]) for key in DESIGNS}
        panels.append(chart(measure, title, "milliseconds", lines(done, ms, "lines+markers"), lengths, []))
        last = {key: f"<b>{readable(ms[key][-1], 2)} ms</b>" if longest in done[key] else "…" for key in DESIGNS}
        panels.append(formula_table(f"{measure}_table", measure, longest, width, counts(measure, longest, width), last))
    sentence = "Timings appear as they finish."
    if len(timings) == len(lengths) * len(DESIGNS):
        formula, measured = price("operations", longest, width), {key: timings[key, longest][0] for key in DESIGNS}
        operations, time = against_lstm(formula), against_lstm(measured)
        sentence = (
            f"To train on {longest:,} tokens, attention does <b>{operations}×</b> the LSTM's operations, "
            f"and here took <b>{time}×</b> its time."
        )
    if width < settings.hidden:
        sentence = noticed(
            f"These figures are for d = {width}, the widest that is timed, not {settings.hidden:,}.", sentence
        )
    note = (
        f"Processor time on one core of this server. The tables are for T = {longest:,} and d = {width}. "
        "Training includes the backward pass. PyTorch fuses the LSTM's loop, and not the RNN's."
    )
    again = picks("seed", (settings.seed + 1) % int(Settings.specs()["seed"].high))
    return timed_frame(panels, f"<p><button {again}>Measure again</button></p>", sentence, note)


def timed_plan(settings: Settings) -> Plan[Board]:
    if settings.timings == "off":
        return at_once(lambda: untimed_board(settings))
    return experiment.timings(settings).then(lambda timings: timed_board(settings, timings))


def job(name: str, title: str, example: str, choice: str, facts: dict[str, dict[str, str]], reason: str) -> Text:
    verdict = f'<p data-result style="margin-top:0.4em"><b>Choose {choice}.</b><br>{reason}</p>'
    return Text(name, title, f"<p>{example}</p>{table(*facts.values(), header=list(facts))}{verdict}")


def jobs_board(settings: Settings) -> Board:
    steps, width, day = settings.steps, settings.hidden, 24 * 3600 * FRAMES_A_SECOND
    hops = dict.fromkeys(DESIGNS, short(steps - 1)) | {"attention": short(min(steps - 1, 1))}
    hops["cnn"] = hops["attention"] if steps <= 3 else "no path"
    memory = dict.fromkeys(DESIGNS, "a summary") | {"cnn": "3 frames", "attention": "every frame"}
    frames = experiment.cache_fills(DEVICE_BYTES // BYTES, width)
    after_a_day = counts("state", day, width)
    local = {
        "serial steps": counts("serial_steps", SHORT_TOKENS, width),
        "operations": counts("operations", SHORT_TOKENS, width),
    }
    panels = [
        job(
            "local", "Short patterns", f"Spot a phrase among {SHORT_TOKENS} tokens.", "a 1D CNN", local,
            "It sees three tokens at a time, which is enough here.",
        ),
        job(
            "text", "Long text", f"Link the first and last of {counted(steps, 'token')}.", "attention, or a scan",
            {"path length": hops, "training memory": counts("activations", steps, width)},
            "Both train in parallel. A scan keeps only a summary.",
        ),
        job(
            "endless", "An endless stream", f"{FRAMES_A_SECOND} frames a second, on a small device.",
            "an LSTM, or a scan", {"a day's state": after_a_day, "remembers": memory},
            f"Their state never grows. A KV cache fills {size(DEVICE_BYTES // BYTES)} in "
            f"<b>{readable(frames / FRAMES_A_SECOND, 2)} s</b>.",
        ),
    ]  # fmt: skip
    sentence = (
        f"No design wins every job. After a day of the stream, attention holds <b>{after_a_day['attention']}</b>, "
        f"and the LSTM <b>{after_a_day['lstm']}</b>."
    )
    note = f"The numbers are for one layer of width {width:,}. The choices are based on cost, not on measured accuracy."
    return Board(panels, '"local text endless" 1fr / 1fr 1fr 1fr', sentence, note)


VIEWS = {
    "training": View("Training", drawn_from(training_board), task=f"{FIVE} What does each cost in training?"),
    "generating": View("Generating", drawn_from(generating_board), task=f"{FIVE} What does the next token cost?"),
    "timed": View("Timed here", timed_plan, pinnable=False, task=f"{FIVE} Do the formulas predict the time?"),
    "jobs": View("Which design?", drawn_from(jobs_board), pinnable=False, task="Which kind of layer suits each job?"),
    "parallel": View("Serial steps", drawn_from(parallel_view.board), pinnable=False),
    "operations": View("Operations", drawn_from(operations_board)),
    "cache": View("KV cache", drawn_from(cache_board), task="A model generates tokens. What must it keep in memory?"),
}
