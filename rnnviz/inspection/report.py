"""The boards of one network's report: its findings, its gates, and its gradient beside its spectrum."""

import re
from collections.abc import Mapping
from dataclasses import replace
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, Text
from rnnviz.charts.spectrum import outside, spectrum_chart
from rnnviz.charts.theme import BLUE, GREY, VERMILION, faded
from rnnviz.charts.veil import veiled_html
from rnnviz.core.notation import counted, fixed, from_log10, percent, readable
from rnnviz.inspection.measures import layer_name, reach, shares_at_the_ends
from rnnviz.inspection.panels import (
    TITLES,
    cell_colour,
    checked_layer,
    gradient_chart,
    shares_chart,
    signal_chart,
    signals,
)
from rnnviz.inspection.results import CANNOT_SHOW, Finding, Report

MOST_STEPS, MOST_UNITS = 200, 48  # in a heatmap: beyond this, a cell is too small to see
MOST_CHARACTERS = 32  # that can be read on the axis of a wide heatmap; half as many fit a narrow one


def marked(text: str) -> str:
    """A sentence as HTML, with what it quotes in backticks as code."""
    return re.sub("`([^`]*)`", r"<code>\1</code>", escape(text))


def about(report: Report) -> str:
    return marked(" ".join([f"{report.model}, on {report.input}.", *report.notes]))


def _box(colour: str, content: str, more: str = "") -> str:
    style = f"padding:0.3em 0.6em;border-left:5px solid {colour};background:{faded(colour, 0.09)};{more}"
    return f'<div style="{style}">{content}</div>'


def _card(finding: Finding, labels: Mapping[str, str], links: bool) -> str:
    def link(text: str) -> str:
        """In a new tab, because leaving this one would drop the visitor's files."""
        return f'<a href="{finding.lesson}" target="_blank" style="color:inherit">{text}</a>' if links else text

    if not finding.flagged:
        return _box(GREY, f"<b>{link(finding.title)}.</b> {marked(finding.text)}")
    lesson = link(f"“{labels.get(finding.lesson, finding.lesson)}”")
    return _box(VERMILION, f"<b>▲ Fault: {finding.title}.</b> {marked(finding.text)} See {lesson}.")


def findings_panel(report: Report, labels: Mapping[str, str], links: bool = True) -> Text:
    """A card for each finding, and one for what a file cannot show. `labels` gives each lesson's label in the menu."""
    columns = "repeat(auto-fit,minmax(min(25em,100%),1fr))"
    grid = f"display:grid;grid-template-columns:{columns};gap:0.4em;line-height:1.3;font-size:clamp(1em,1.5vw,1.3em)"
    cards = [_card(finding, labels, links) for finding in report.findings]
    call = f'<code style="user-select:all">{report.check_call}</code>'
    cannot_show = _box(BLUE, f"{marked(CANNOT_SHOW)} {call}", "grid-column:1/-1")
    cards.insert(sum(finding.flagged for finding in report.findings) or len(cards), cannot_show)
    records: list[list[str | float]] = [["finding", "flagged", "value", "text", "lesson"]]
    records += [
        [each.name, "yes" if each.flagged else "no", each.value, each.text, each.lesson] for each in report.findings
    ]
    return Text(
        "findings", "What the measurements say", f'<div data-result style="{grid}">{"".join(cards)}</div>', records
    )


def findings_board(report: Report, labels: Mapping[str, str], links: bool = True) -> Board:
    flagged = [finding.title[0].lower() + finding.title[1:] for finding in report.findings if finding.flagged]
    sentence = "<b>No fault</b> shows on this input. The grey cards are measurements."
    if flagged:
        sentence = f"This input shows <b>{counted(len(flagged), 'fault')}:</b> {', '.join(flagged)}."
    if report.padded:
        sentence += " The input seems to end in <b>padding</b>."
    return Board([findings_panel(report, labels, links)], '"findings" 1fr / 1fr', sentence, about(report))


def _gates_sentence(report: Report, index: int, signal: str) -> str:
    """About the signal that is shown, or with all of them shown about every gate."""
    layer, where = report.trace.layers[index], layer_name(report.trace, index)
    if not np.isfinite(layer.hidden).all():
        lost = 1 - np.isfinite(layer.hidden).mean()
        return f"In {where}, <b>{percent(lost)}</b> of the state is not finite, and is left blank."
    every, shares = signals(layer), shares_at_the_ends(report.trace, layer)
    if signal in shares:
        shut, wide = (f"<b>{percent(share.mean())}</b>" for share in shares[signal])
        return (
            f"In {where}, the {signal} gate averages <b>{fixed(every[signal].mean())}</b>. "
            f"It is shut for {shut} of units and steps, and open for {wide}."
        )
    if signal in every or not shares:
        name = signal if signal in every else "hidden"
        low, high = (readable(float(end), 2) for end in (every[name].min(), every[name].max()))
        opening = "A plain RNN has no gates. " * (not shares)
        return f"{opening}In {where}, the {TITLES[name]} runs from <b>{low}</b> to <b>{high}</b>."
    each = [
        f"{name} <b>{percent(shut.mean())}</b> and <b>{percent(wide.mean())}</b>"
        for name, (shut, wide) in shares.items()
    ]
    return f"Each gate's share of steps below 0.1 and above 0.9, in {where}: {'; '.join(each)}."


def gates_board(report: Report, layer: int = 0, signal: str = "", start: int = 0) -> Board:
    """Every signal of `report.trace.layers[layer]` from step `start`; or the one named, beside the gates' shares."""
    every = signals(checked_layer(report.trace, layer))
    steps, units = len(every["hidden"]), max(values.shape[2] for values in every.values())
    most = MOST_CHARACTERS // (1 if signal in every or len(every) == 1 else 2) if report.characters else MOST_STEPS
    start = max(0, min(start, steps - most))
    window, read = np.s_[start : start + most, 0, :MOST_UNITS], report.characters[start : start + most]
    shown = [signal] if signal in every else every
    panels = [signal_chart(name, every[name][window], start, characters=read) for name in shown]
    if signal in every and len(every) > 1:
        titled = replace(panels[0], title=f"The {panels[0].title} of each unit, at each step")
        panels = [titled, shares_chart(report.trace, layer)]
    names = [panel.name for panel in panels]
    half = len(names) // 2
    grid = {1: f'"{names[0]}" 1fr / 1fr', 2: f'"{" ".join(names)}" 1fr / 2fr 1fr'}.get(
        len(names), f'"{" ".join(names[:half])}" 1fr "{" ".join(names[half:])}" 1fr / {"1fr " * half}'
    )
    cut = [f"steps {start + 1:,} to {start + most:,}"] * (steps > most)
    cut += [f"the first {MOST_UNITS} units"] * (units > MOST_UNITS)
    note = f" The pictures show {' of '.join(cut)}; the sentence counts them all." * bool(cut)
    return Board(panels, grid, _gates_sentence(report, layer, signal), about(report) + note)


def spectrum_panel(report: Report, layer: int = 0) -> Chart | Text:
    matrix = "Candidate’s matrix" if checked_layer(report.trace, layer).gates else "Recurrent matrix"
    title = f"{matrix}: eigenvalues, {layer_name(report.trace, layer)}"
    if not report.spectra[layer].size:
        return Text("spectrum", title, "<p>None were computed: the matrix is too large, or is not finite.</p>")
    return spectrum_chart("spectrum", title, report.spectra[layer])


def gradient_board(report: Report, layer: int = 0) -> Board:
    flow = report.flows["back"]
    furthest, far = len(flow.log10_gradient) - 1, reach(flow)
    if not np.isfinite(flow.log10_gradient).any():
        cause = "not a number" if np.isnan(flow.log10_gradient).any() else "exactly 0"
        sentence = f"The gradient is <b>{cause}</b>, so there is no curve to draw."
    else:
        first, last = (from_log10(value, 3) for value in flow.log10_gradient[[-1, 0]])
        sentence = f"The gradient is <b>{last}</b> at the last input"
        sentence += f" and <b>{first}</b> at the first, {counted(furthest, 'step')} back." if furthest else "."
        sentence += f" Beyond <b>{counted(far, 'step')}</b> it is under a thousandth of its peak." * (far < furthest)
    note = " The loss is the sum of the top layer's output at one step."
    note += veiled_html(" Squares are eigenvalues outside the unit circle.") * bool(
        outside(report.spectra[layer]).any()
    )
    panels = [gradient_chart(report.flows, cell_colour(report.trace)), spectrum_panel(report, layer)]
    return Board(panels, '"gradient spectrum" 1fr / 3fr 2fr', sentence, about(report) + note)


def offline_boards(report: Report, labels: Mapping[str, str]) -> dict[str, Board]:
    """The whole report by heading, for a page that says once what it is about."""
    boards = {"Findings": findings_board(report, labels, links=False), "Gradient and spectrum": gradient_board(report)}
    for index in range(len(report.trace.layers)):
        heading = f"Inside {layer_name(report.trace, index)}"
        boards[heading] = gates_board(report, index)
        if len(report.characters) > MOST_CHARACTERS // 2:  # more steps fit without their characters
            boards[f"{heading}, over more steps"] = gates_board(replace(report, characters=""), index)
    if others := [spectrum_panel(report, index) for index in range(1, len(report.spectra))]:
        for first in range(0, len(others), 3):
            row = [replace(panel, name=f"spectrum{at}") for at, panel in enumerate(others[first : first + 3])]
            grid = f'"{" ".join(panel.name for panel in row)}" 1fr / {"1fr " * len(row)}'
            boards["The other layers' spectra" + f", {first // 3 + 1}" * bool(first)] = Board(row, grid, "")
    return {heading: replace(board, note=board.note.removeprefix(about(report))) for heading, board in boards.items()}
