"""The boards of the gradient-flow lesson."""

from functools import partial
from typing import Any

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, Table, View, drawn_from
from rnnviz.charts.marks import count_axis, line, points, spread, unaffected_by
from rnnviz.charts.reach import fitted_frame, line_name, seeds_note
from rnnviz.charts.theme import CELL_COLOURS, INK, swatch
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import counted, digits_for, fixed, from_log10, scientific
from rnnviz.core.plan import Plan, together
from rnnviz.lessons.flow import experiment, reference
from rnnviz.lessons.flow.experiment import ComparisonSettings as Settings
from rnnviz.lessons.flow.experiment import Result

GRID = '"gradient table" 1fr / 3fr 2fr'


def cell_lines(settings: Settings, x: Array, runs: dict[str, Array]) -> list[Json]:
    traces = []
    for key, curves in runs.items():
        width = 5 if key == experiment.in_focus(settings) else 3
        meta = unaffected_by(*["cell"] * (key != "lstm1997"), *["forget_bias"] * (key != "biased"))
        traces += spread(line_name(key, settings.forget_bias), x, curves, CELL_COLOURS[key], width=width, meta=meta)
    return traces


def first_input_sentence(settings: Settings, first: dict[str, Array]) -> str:
    """`first` holds each line's log10 gradient at the first input, by seed."""
    keys = dict.fromkeys(["rnn", "lstm", experiment.in_focus(settings)])
    gets = [f"{line_name(key, settings.forget_bias)} <b>{from_log10(float(median(first[key])), 3)}</b>" for key in keys]
    opening = f"The gradient at the first of {counted(settings.steps, 'input')}: {'; '.join(gets)}."
    if settings.loss == "all" and settings.steps > 1:
        return (
            f"{opening} Each input now has a loss close by, which hides the distant ones but does not strengthen them."
        )
    return opening


def decay_table(settings: Settings, results: dict[str, Result]) -> Table:
    header = ["cell", "reaches the first input", "kept per step", "mean forget gate"]
    rows: list[list[str]] = []
    records: list[list[str | float]] = [["cell", "log10 gradient at the first input", *header[2:]]]
    for key, result in results.items():
        name, first = line_name(key, settings.forget_bias), float(np.median(result.log10_input_gradient_by_seed[:, 0]))
        rates = result.decay_per_step, result.mean_forget_gate
        rows.append([swatch(CELL_COLOURS[key]) + name, from_log10(first, 3), *(fixed(rate, 3) for rate in rates)])
        records.append([name, first, *rates])
    return Table("table", "How fast it fades", header, rows, records)


def reach_board(settings: Settings, results: dict[str, Result]) -> Board:
    focus, t = experiment.in_focus(settings), np.arange(1, settings.steps + 1)
    runs = {key: result.log10_input_gradient_by_seed for key, result in results.items()}
    traces, result = cell_lines(settings, t, runs), results[focus]
    name, gate = line_name(focus, settings.forget_bias), "update" if focus == "gru" else "forget"
    sentence = first_input_sentence(settings, {key: curves[:, 0] for key, curves in runs.items()})
    drawn = list(runs.values())
    if focus != "rnn" and settings.loss == "last":
        traces.append(line(f"{name}: {gate} gates alone", t, result.log10_cell_path, INK, 2.5, "dot", meta=None))
        drawn.append(result.log10_cell_path)
    table = decay_table(settings, results)
    x = count_axis("input t" + ", with the loss at the right-hand end" * (settings.loss == "last"), 1, settings.steps)
    summary = "; ".join(f"{record[0]}: {row[1]}" for record, row in zip(table.records[1:], table.rows, strict=True))
    chart = Chart(
        "gradient",
        "Gradient that reaches each input",
        f"The gradient at the first input is, for {summary}.",
        traces,
        fitted_frame(x, "‖∂loss/∂x<sub>t</sub>‖", drawn, "right"),
    )
    note = seeds_note(runs.values()) + " A GRU's update gate stands in for the forget gate."
    if len(runs[focus]) > 1:
        note += " The dotted line, the last two columns and the equations are of the first seed."
    return Board([chart, table], GRID, sentence, note, worked(settings, name, focus, result))


def worked(settings: Settings, name: str, focus: str, result: Result) -> str:
    back, gradient = settings.steps - 1, result.log10_input_gradient
    text = ""
    if back:
        rate = result.decay_per_step
        places = digits_for(
            lambda rate: back * np.log10(rate), rate, result=partial(from_log10, digits=3), operand=fixed
        )
        text = (
            f"<p>{name}, fitted: {fixed(rate, places)}<sup>{back}</sup> = <b>{from_log10(back * np.log10(rate), 3)}</b>"
            f" <small>from the last input to the first, the gradient really changes by a factor of "
            f"{from_log10(gradient[0] - gradient[-1], 3)}</small></p>"
        )
    if focus == "rnn":
        return text + "<p>∂h<sub>t</sub>/∂h<sub>t−1</sub> = diag(1 − h<sub>t</sub>²)·W<sub>hh</sub>: no way round W</p>"
    state, gate = ("h", "u") if focus == "gru" else ("c", "f")
    return text + (
        f"<p>Along {state} alone, ∂{state}<sub>T</sub>/∂{state}<sub>1</sub>"
        f" = {gate}<sub>2</sub> ⊙ … ⊙ {gate}<sub>T</sub>"
        f" = <b>{from_log10(result.log10_cell_path[0], 3)}</b> <small>root mean square over the units</small></p>"
    )


def course_table(computed: dict[reference.FlowLine, Array]) -> Table:
    header = ["T"] + [
        swatch(CELL_COLOURS[key]) + line_name(key, bias)
        for key, bias in (("biased" if bias else cell, bias) for cell, bias in reference.FLOW)
    ]
    rows = [
        [str(steps)]
        + [
            f"{scientific(computed[key][0, index], 3)}<small>{printed[index]}</small>"
            for key, printed in reference.FLOW.items()
        ]
        for index, steps in enumerate(reference.FLOW_STEPS)
    ]
    records: list[list[str | float]] = [["cell", "T", "computed", "printed"]]
    records += [
        [line_name("biased" if bias else cell, bias), steps, 10 ** computed[cell, bias][0, index], printed[index]]
        for (cell, bias), printed in reference.FLOW.items()
        for index, steps in enumerate(reference.FLOW_STEPS)
    ]
    return Table("table", "The course's table: computed here, <small>and as printed</small>", header, rows, records)


def length_plan(settings: Settings) -> Plan[Board]:
    spaced = np.geomspace(1, settings.steps, 30).round().astype(int).tolist()
    lengths = tuple(sorted({*spaced, *(steps for steps in reference.FLOW_STEPS if steps <= settings.steps)}))
    lines = together({key: experiment.first_input(each, lengths) for key, each in experiment.lines(settings).items()})
    recipes = {key: experiment.Settings.checked({"cell": key[0], "forget_bias": key[1]}) for key in reference.FLOW}
    table = together({key: experiment.first_input(recipe, reference.FLOW_STEPS) for key, recipe in recipes.items()})

    def board(results: dict[str, dict[Any, Array]]) -> Board:
        runs = results["lines"]
        traces = cell_lines(settings, np.array(lengths), runs)
        if settings.differs_only_in("forget_bias", "steps", "cell"):
            printed = [
                (steps, np.log10(float(text)))
                for (_, bias), row in reference.FLOW.items()
                for steps, text in zip(reference.FLOW_STEPS, row, strict=True)
                if steps <= settings.steps and bias in (None, settings.forget_bias)
            ]
            if printed:
                traces.append(points("course", *np.transpose(printed)))
        last = {key: curves[:, -1] for key, curves in runs.items()}
        chart = Chart(
            "gradient",
            "Gradient that reaches the first input",
            f"For sequences of 1 to {settings.steps} steps. "
            f"The RNN ends at {from_log10(float(median(last['rnn'])), 3)}.",
            traces,
            fitted_frame(count_axis("steps T", 1, settings.steps), "‖∂loss/∂x<sub>1</sub>‖", runs.values(), "left"),
        )
        note = seeds_note(runs.values()) + " The table keeps the course's 32 units, seed 0 and loss on the last state."
        return Board([chart, course_table(results["table"])], GRID, first_input_sentence(settings, last), note)

    plans: dict[str, Plan[dict[Any, Array]]] = {"lines": lines, "table": table}
    return together(plans).then(board)


VIEWS = {
    "reach": View("Each input", drawn_from(reach_board, experiment.comparison)),
    "length": View("First input against T", length_plan),
}
