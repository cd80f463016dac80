"""The boards of the cost lesson."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rnnviz.charts.board import Board, Chart, Text, View, drawn_from, noticed
from rnnviz.charts.marks import Rule, picks
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, readable
from rnnviz.core.plan import Plan, at_once
from rnnviz.lessons.cost import experiment
from rnnviz.lessons.cost.experiment import DESIGNS, Settings, Timings, price
from rnnviz.lessons.cost.panels import BYTES, chart, counts, formula_chart, formula_table, lines, short, size, table

UNITS = "One layer. An operation is a multiply-add in a matrix product, and a number takes 4 bytes. G is 10⁹."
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
    return Text(name, title, f'<div style="font-size:1.12em">{html}</div>')


def crossing(width: int) -> Rule:
    at = experiment.crossover(width)
    return Rule(math.log2(at), f" crossover<br> {at:,}", 0.9, below=True, upright=True)


def columns(settings: Settings, charts: list[Chart], sentence: str, note: str, worked: str) -> Board:
    """Each chart, named after its measure, over its formulas."""
    tables = [formula_table(f"{each.name}_table", each.name, settings.steps, settings.hidden) for each in charts]
    above, below = (" ".join(panel.name for panel in row) for row in (charts, tables))
    panels = [panel for pair in zip(charts, tables, strict=True) for panel in pair]
    return Board(panels, f'"{above}" 1fr "{below}" auto / 1fr 1fr 1fr', sentence, note, worked)


def training_board(settings: Settings) -> Board:
    steps, width = settings.steps, settings.hidden
    serial, operations, kept = (price(each, steps, width) for each in ("serial_steps", "operations", "activations"))
    charts = [
        formula_chart("serial_steps", "Serial steps", "steps", settings),
        formula_chart("operations", "Operations, forward pass", "multiply-adds", settings, crossing(width)),
        formula_chart("activations", "Memory for the backward pass", "bytes", settings),
    ]
    work, memory = (against_lstm(each) for each in (operations, kept))
    sentence = (
        f"The LSTM takes <b>{counted(steps, 'serial step')}</b>, the scan <b>{serial['scan']:.0f}</b> and attention "
        f"<b>1</b>. Attention pays <b>{work}×</b> the LSTM's operations and <b>{memory}×</b> its memory."
    )
    worked = (
        f"<p>attention: 4Td² + 2T²d = 4·{steps:,}·{width:,}² + 2·{steps:,}²·{width:,} = "
        f"<b>{operations['attention']:,.0f}</b> <small>four projections, then QKᵀ and weights·V</small></p>"
        f"<p>LSTM: 8Td² = 8·{steps:,}·{width:,}² = <b>{operations['lstm']:,.0f}</b> "
        "<small>four gates, each from x and from h</small></p>"
    )
    return columns(settings, charts, sentence, f"{UNITS} The backward pass takes twice the operations.", worked)


def generating_board(settings: Settings) -> Board:
    steps, width = settings.steps, settings.hidden
    state, crossover = price("state", steps, width), experiment.crossover(width)
    charts = [
        formula_chart("state", "State, or KV cache", "bytes", settings),
        formula_chart("footprint", "State and weights together", "bytes", settings, crossing(width)),
        formula_chart("token_operations", "Operations for token T", "multiply-adds", settings, crossing(width)),
    ]
    sentence = (
        f"After {counted(steps, 'token')} the KV cache holds <b>{size(state['attention'])}</b>, and the LSTM's state "
        f"<b>{size(state['lstm'])}</b>. Past <b>{crossover:,}</b> tokens, attention also does more work for each."
    )
    worked = (
        f"<p>KV cache: 2Td = 2·{steps:,}·{width:,} = <b>{state['attention']:,.0f}</b> numbers "
        "<small>a key and a value for each token</small></p>"
        f"<p>crossover: 4d² + 2Td = 8d² at T = 2d = <b>{crossover:,}</b> "
        "<small>for operations; with the weights counted, memory crosses one token later</small></p>"
    )
    note = f"Every design generates one token after another: T serial steps. {UNITS}"
    return columns(settings, charts, sentence, note, worked)


def timed_frame(panels: list[Chart | Text], invitation: str, sentence: str, note: str) -> Board:
    limits = prose("limits", "What this cannot show", ONE_CORE + invitation)
    above, below = (" ".join(panel.name for panel in panels[row::2]) for row in (0, 1))
    return Board([*panels, limits], f'"{above} limits" 1fr "{below} limits" auto / 1.2fr 1.2fr 1fr', sentence, note)


def untimed_board(settings: Settings) -> Board:
    panels: list[Chart | Text] = []
    for measure, title in ("operations", "Training, by formula"), ("token_operations", "One token, by formula"):
        panels.append(formula_chart(measure, title, "multiply-adds", settings))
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
    verdict = f'<p style="margin-top:0.5em;font-size:1.3em"><b>{choice}</b></p><p>{reason}</p>'
    return prose(name, title, f"<p>{example}</p>{table(*facts.values(), header=list(facts))}{verdict}")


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
            "local", "Short local structure", f"Spot a phrase among {SHORT_TOKENS} tokens.", "A 1D CNN", local,
            "One serial step and few operations. It sees only three tokens at a time, and here that is enough.",
        ),
        job(
            "text", "Long text", f"Link the first and last of {counted(steps, 'token')}.", "Attention, or a scan",
            {"hops": hops, "training memory": counts("activations", steps, width)},
            "Both train in parallel. Attention can look up any token exactly. The scan keeps only a summary, and is "
            "the choice once T² is too dear.",
        ),
        job(
            "endless", "An endless stream", f"{FRAMES_A_SECOND} frames a second, on a small device.",
            "An LSTM, or a scan", {"a day's state": after_a_day, "remembers": memory},
            f"Their state never grows. A KV cache fills {size(DEVICE_BYTES // BYTES)} in "
            f"<b>{readable(frames / FRAMES_A_SECOND, 2)} s</b>, and must then drop the past.",
        ),
    ]  # fmt: skip
    sentence = (
        f"No design wins every job. A day's stream leaves attention holding <b>{after_a_day['attention']}</b>, "
        f"and the LSTM <b>{after_a_day['lstm']}</b>."
    )
    note = f"The numbers are for one layer of width {width:,}. The choices are rules of thumb: cost is not accuracy."
    return Board(panels, '"local text endless" 1fr / 1fr 1fr 1fr', sentence, note)


VIEWS = {
    "training": View("Training", drawn_from(training_board)),
    "generating": View("Generating", drawn_from(generating_board)),
    "timed": View("Timed here", timed_plan, pinnable=False),
    "jobs": View("Which design?", drawn_from(jobs_board), pinnable=False),
}
