"""One chart that says whether each network's gradient has vanished by the first input."""

import numpy as np

from rnnviz.charts.board import Board, Chart
from rnnviz.charts.limits import ROUNDS_AWAY, clearest, crossings
from rnnviz.charts.marks import Rule, count_axis, frame, power_axis, spread, unaffected_by
from rnnviz.charts.reach import fitted_range, line_name, seeds_note, with_end_labels
from rnnviz.charts.theme import CELL_COLOURS
from rnnviz.charts.veil import veiled_html
from rnnviz.core.arrays import median
from rnnviz.lessons.flow import wording
from rnnviz.lessons.flow.experiment import ComparisonSettings as Settings
from rnnviz.lessons.flow.experiment import Result

LOWEST = -40  # power of ten. On a longer axis, all that is usable would be one thin strip


def verdict_board(settings: Settings, results: dict[str, Result]) -> Board:
    runs = {key: result.log10_input_gradient_by_seed for key, result in results.items()}
    traces, ends = [], {}
    for key, curves in runs.items():
        name, meta = wording.full_name(key, settings), unaffected_by("cell", *["forget_bias"] * (key != "biased"))
        traces += spread(name, np.arange(settings.steps), curves[:, ::-1], CELL_COLOURS[key], width=4.5, meta=meta)
        first = float(median(curves[:, 0]))
        short = "LSTM, default" if key == "lstm" else line_name(key, settings.forget_bias)
        if first > LOWEST:
            ends[f"{short}<br><b>{wording.verdict(first)}</b>"] = first
    x = count_axis("steps back: from the last input to the first", 0, settings.steps - 1)
    low, high = fitted_range(np.maximum(curves, 0.85 * LOWEST) for curves in runs.values())
    y = power_axis("gradient size (log axis)", low, high)
    bare = frame(x, y, [Rule(ROUNDS_AWAY, "")])
    sides = Rule(ROUNDS_AWAY, "↑ usable"), Rule(ROUNDS_AWAY, "↓ vanished", below=True)
    placed = [clearest([rule], bare, traces) for rule in sides]
    labels = frame(x, y, [rule for rule in placed if not any(crossings(rule, bare, traces))])["annotations"]
    layout = with_end_labels(bare | {"annotations": labels}, ends)
    sentence = wording.first_input_sentence(settings, {key: curves[:, 0] for key, curves in runs.items()})
    chart = Chart("gradient", "The gradient that reaches each input", sentence, traces, layout)
    note = seeds_note(runs.values()) + " The loss adds up all the states." * (settings.loss == "all")
    if settings.seeds == 1 and len(ends) == len(runs):
        note += f" {wording.LOG_AXIS}"
    note += " Below the dashed line, a gradient is too small to learn from." * (settings.loss == "last")
    note += veiled_html(" A line that leaves the chart goes on falling.") * (len(ends) < len(runs))
    return Board([chart], '"gradient" 1fr / 1fr', sentence, note, wording.worked(settings, results))
