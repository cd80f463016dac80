"""The boards of the truncation lesson."""

from dataclasses import replace

import numpy as np

from rnnviz.charts.board import Board, Chart, View, drawn_from
from rnnviz.charts.curves import CHAOS, over_seeds, training_chart, updates_made
from rnnviz.charts.equations import folded
from rnnviz.charts.marks import Rule, axis, count_axis, frame, line, spread
from rnnviz.charts.theme import CELL_COLOURS, INK
from rnnviz.charts.veil import veiled_html
from rnnviz.core.arrays import Array, padded
from rnnviz.core.notation import fixed, percent, value_of
from rnnviz.core.plan import Plan
from rnnviz.core.settings import CELL_LABELS
from rnnviz.lessons.truncation import experiment, reference
from rnnviz.lessons.truncation.experiment import Result, Settings, linked_share
from rnnviz.lessons.truncation.map_view import map_picture
from rnnviz.lessons.truncation.sequence_views import edges_board, linked_equation, sequence_board
from rnnviz.training.echo import CHANCE

SWEEP_WINDOWS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32)
MAP_LAGS = (1, 2, 3, 4, 6, 8, 12, 16)
LAST = 100  # windows that `truncation.final_accuracy` averages
A_LITTLE = CHANCE + 0.15  # an accuracy that is clearly more than guessing
FILLING = "Each result is a network trained from scratch. They appear as they finish."
GUESSING = Rule(CHANCE, " <br>guessing one of the 4 letters", below=True)  # a line lower, clear of a curve at chance
Scores = dict[tuple[int, int], Array]  # (window, lag): the final accuracy of each finished run


def worked(settings: Settings) -> str:
    """The share of whole arrows and, at the course's settings, the course's figures."""
    if not settings.differs_only_in("window", "seed", "seeds"):
        return linked_equation(settings)
    printed = ", ".join(f"{fixed(value, 3)} at window {window}" for window, value in reference.TRUNCATION.items())
    figures = f"<p>The course's one run reached an accuracy of {printed}. {CHAOS}</p>"
    return linked_equation(settings) + folded("For instructors: the handout's figures", figures)


def reaches_the_mark(accuracy: float) -> bool:
    """Whether it is 0.9 or more as the page prints it."""
    return value_of(fixed(accuracy)) >= 0.9


def verdict(accuracy: float) -> str:
    return "learned" if reaches_the_mark(accuracy) else "partly learned" if accuracy > A_LITTLE else "not learned"


def training_board(settings: Settings, result: Result) -> Board:
    final, linked = experiment.final_accuracy(result.accuracy), linked_share(settings.window, settings.lag)
    made, accuracy = updates_made(result.accuracy), float(np.median(final))
    finished = made == settings.updates
    sentence = f"The gradient gets back to the source for <b>{percent(linked)}</b> of the targets. "
    title = (
        f"Accuracy of the {CELL_LABELS[settings.cell]} in training, at window {settings.window} and lag {settings.lag}"
    )
    if finished and settings.updates >= LAST:
        sentence += f"Accuracy ends at <b>{fixed(accuracy)}</b>, so the task is <b>{verdict(accuracy)}</b>."
        title += veiled_html(f": {verdict(accuracy)}")
        if linked > 0.25 and accuracy <= A_LITTLE:
            sentence += " A path for the gradient is not enough."
        elif linked == 0 and final.min() > CHANCE + 0.1:
            sentence += " The output layer reads what the state keeps by accident."
    else:
        sentence += f"At update {made:,}, accuracy is <b>{fixed(accuracy)}</b>."
    chart = training_chart("accuracy", result.accuracy, LAST, CELL_COLOURS[settings.cell], GUESSING)
    note = f"There is one update for each window. Accuracy is averaged over the last {LAST} updates."
    return Board([replace(chart, title=title)], '"accuracy" 1fr / 1fr', sentence, note, worked(settings))


def sweep_sentence(lag: int, accuracy: dict[int, float], complete: bool) -> str:
    if not complete:
        return FILLING
    opening = f"With a window one step longer than the lag, accuracy is <b>{fixed(accuracy[lag + 1])}</b>."
    solved = next((window for window, value in accuracy.items() if reaches_the_mark(value)), None)
    if solved is None:
        return f"{opening} No window up to {max(accuracy)} reaches 0.9 with these settings."
    return f"{opening} The shortest window on the chart that reaches 0.9 is <b>{solved}</b>."


def sweep_plan(settings: Settings) -> Plan[Board]:
    lag = settings.lag
    windows = sorted({*SWEEP_WINDOWS, settings.window, lag, lag + 1})

    def board(scores: Scores) -> Board:
        ready = {window: scores[window, lag] for window in windows if len(scores.get((window, lag), ()))}
        seeds = max(map(len, ready.values()), default=1)
        traces = []
        if ready:
            runs, colour = padded(list(ready.values()), seeds).T, CELL_COLOURS[settings.cell]
            traces += spread(f"accuracy, {over_seeds(seeds)}", np.array(list(ready)), runs, colour, width=4.5)
        every = np.arange(1, windows[-1] + 1)
        whole = np.array([linked_share(window, lag) for window in every.tolist()])
        traces.append(line("share of whole arrows", every, whole, INK, 2, "dot", meta=None))
        rules = [GUESSING, Rule(lag, "window = lag", 0.89, upright=True)]
        x = count_axis("window, in steps", 1, windows[-1])
        layout = frame(x, axis("share of the targets", 0, 1.16), rules)
        medians = {window: float(np.median(runs)) for window, runs in ready.items()}
        sentence = sweep_sentence(lag, medians, len(ready) == len(windows))
        chart = Chart("windows", f"Accuracy after training, at lag {lag}", sentence, traces, layout)
        note = "Each dot is a separate training, with the same number of updates."
        return Board([chart], '"windows" 1fr / 1fr', sentence, note, worked(settings))

    return experiment.grid(settings, windows, [lag]).then(board)


def map_plan(settings: Settings) -> Plan[Board]:
    windows, lags = sorted({*SWEEP_WINDOWS, settings.window}), sorted({*MAP_LAGS, settings.lag})
    linked = np.greater.outer(windows, lags).T

    def board(scores: Scores) -> Board:
        runs = [[scores.get((window, lag), np.empty(0)) for window in windows] for lag in lags]
        accuracy = np.array([[np.median(each) if len(each) else np.nan for each in row] for row in runs])
        learned, known = np.vectorize(reaches_the_mark)(np.nan_to_num(accuracy)), ~np.isnan(accuracy)
        sentence = (
            f"Where the window is longer than the lag, <b>{(learned & linked).sum()} of {(known & linked).sum()}</b> "
            "pairs reach an accuracy of 0.9. On the other side of the line, "
            f"<b>{(learned & ~linked).sum()} of {(known & ~linked).sum()}</b> do."
        )
        sentence = sentence if known.any() else FILLING
        picture = map_picture(windows, lags, accuracy, CELL_COLOURS[settings.cell], sentence)
        note = f"Guessing gives {CHANCE}. Each number is the median of the seeds that have finished."
        return Board([picture], '"map" 1fr / 1fr', sentence, note, worked(settings))

    return experiment.grid(settings, windows, lags).then(board)


VIEWS = {
    "training": View("Training", drawn_from(training_board, experiment.plan)),
    "sequence": View("Sequence and windows", drawn_from(sequence_board), pinnable=False),
    "edges": View("State and gradient", drawn_from(edges_board), pinnable=False),
    "windows": View("Accuracy against window", sweep_plan),
    "map": View("Map of window and lag", map_plan, pinnable=False),
}
