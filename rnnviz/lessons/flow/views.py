"""The boards of the gradient-flow lesson."""

from typing import Any

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, Table, View, drawn_from
from rnnviz.charts.equations import folded
from rnnviz.charts.marks import count_axis, line, spread, unaffected_by
from rnnviz.charts.reach import fitted_frame, line_name, seeds_note
from rnnviz.charts.theme import CELL_COLOURS, INK, swatch
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import fixed, from_log10, scientific
from rnnviz.core.plan import Plan, together
from rnnviz.lessons.flow import experiment, reference
from rnnviz.lessons.flow.experiment import ComparisonSettings as Settings
from rnnviz.lessons.flow.experiment import Result
from rnnviz.lessons.flow.factor_view import factor_plan
from rnnviz.lessons.flow.verdict_view import verdict_board
from rnnviz.lessons.flow.wording import first_input_sentence, worked

GRID = '"gradient table" 1fr / 3fr 2fr'
Y_TITLE = "gradient size (log axis)"


def cell_lines(settings: Settings, x: Array, runs: dict[str, Array]) -> list[Json]:
    traces = []
    for key, curves in runs.items():
        width = 5 if key == experiment.in_focus(settings) else 3
        meta = unaffected_by(*["cell"] * (key != "lstm1997"), *["forget_bias"] * (key != "biased"))
        traces += spread(line_name(key, settings.forget_bias), x, curves, CELL_COLOURS[key], width=width, meta=meta)
    return traces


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
    x = count_axis("input t" + " (the loss is after the last)" * (settings.loss == "last"), 1, settings.steps)
    summary = "; ".join(f"{record[0]}: {row[1]}" for record, row in zip(table.records[1:], table.rows, strict=True))
    chart = Chart(
        "gradient",
        "Gradient that reaches each input",
        f"The gradient at the first input is, for {summary}.",
        traces,
        fitted_frame(x, Y_TITLE, drawn, "right", traces),
    )
    note = seeds_note(runs.values()) + " A GRU's update gate stands in for the forget gate."
    if len(runs[focus]) > 1:
        note += " The dotted line, the last two columns and the equations are of the first seed."
    return Board([chart, table], GRID, sentence, note, worked(settings, results))


def _line_keys() -> list[tuple[str, float | None]]:
    return [("biased" if bias else cell, bias) for cell, bias in reference.FLOW]


def lengths_table(computed: dict[reference.FlowLine, Array]) -> Table:
    names = [line_name(*each) for each in _line_keys()]
    header = ["T", *(swatch(CELL_COLOURS[key]) + name for (key, _), name in zip(_line_keys(), names, strict=True))]
    by_length = list(zip(reference.FLOW_STEPS, np.transpose([runs[0] for runs in computed.values()]), strict=True))
    rows = [[str(steps), *(from_log10(size, 3) for size in sizes)] for steps, sizes in by_length]
    records: list[list[str | float]] = [["T", *names], *([steps, *10**sizes] for steps, sizes in by_length)]
    return Table("table", "Three networks at five lengths", header, rows, records)


def printed_table(computed: dict[reference.FlowLine, Array]) -> str:
    if np.isnan(list(computed.values())).any():  # still being computed
        return ""
    header = "".join(f"<th>{line_name(*each)}</th>" for each in _line_keys())
    rows = "".join(
        f"<tr><th>{steps}</th>"
        + "".join(
            f"<td>{scientific(computed[key][0, index], 3)} ({printed[index]})</td>"
            for key, printed in reference.FLOW.items()
        )
        + "</tr>"
        for index, steps in enumerate(reference.FLOW_STEPS)
    )
    table = f"<table><tr><th>T</th>{header}</tr>{rows}</table>"
    return folded("For instructors: the handout's table, computed here (and as printed)", table)


def length_plan(settings: Settings) -> Plan[Board]:
    spaced = np.geomspace(1, settings.steps, 30).round().astype(int).tolist()
    lengths = tuple(sorted({*spaced, *(steps for steps in reference.FLOW_STEPS if steps <= settings.steps)}))
    lines = together({key: experiment.first_input(each, lengths) for key, each in experiment.lines(settings).items()})
    recipes = {key: experiment.Settings.checked({"cell": key[0], "forget_bias": key[1]}) for key in reference.FLOW}
    table = together({key: experiment.first_input(recipe, reference.FLOW_STEPS) for key, recipe in recipes.items()})

    def board(results: dict[str, dict[Any, Array]]) -> Board:
        runs = results["lines"]
        traces = cell_lines(settings, np.array(lengths), runs)
        last = {key: curves[:, -1] for key, curves in runs.items()}
        chart = Chart(
            "gradient",
            "Gradient that reaches the first input",
            f"For sequences of 1 to {settings.steps} steps. "
            f"The RNN ends at {from_log10(float(median(last['rnn'])), 3)}.",
            traces,
            fitted_frame(count_axis("steps T", 1, settings.steps), Y_TITLE, runs.values(), "left", traces),
        )
        note = seeds_note(runs.values()) + " The table always has 32 units, seed 0 and the loss on the last state."
        panels, sentence = [chart, lengths_table(results["table"])], first_input_sentence(settings, last)
        return Board(panels, GRID, sentence, note, printed_table(results["table"]))

    plans: dict[str, Plan[dict[Any, Array]]] = {"lines": lines, "table": table}
    return together(plans).then(board)


VIEWS = {
    "reach": View("All the cells", drawn_from(reach_board, experiment.comparison)),
    "length": View("First input against T", length_plan),
    "verdict": View("Vanished or usable", drawn_from(verdict_board, experiment.main_comparison)),
    "factor": View("One step's factor", factor_plan, pinnable=False),
}
