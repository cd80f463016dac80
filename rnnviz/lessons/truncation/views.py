"""The boards of the truncation lesson."""

import math
from itertools import cycle

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, View, drawn_from
from rnnviz.charts.curves import CHAOS, median_and_range, over_seeds, training_chart, updates_made
from rnnviz.charts.marks import Rule, axis, count_axis, frame, line, points, spread
from rnnviz.charts.theme import CELL_COLOURS, GREY, INK, faded
from rnnviz.core.arrays import Array, padded
from rnnviz.core.notation import counted, fixed, percent, value_of
from rnnviz.core.plan import Plan
from rnnviz.lessons.truncation import experiment, reference
from rnnviz.lessons.truncation.experiment import Result, Settings, linked_share
from rnnviz.training.echo import CHANCE

SWEEP_WINDOWS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32)
MAP_LAGS = (1, 2, 3, 4, 6, 8, 12, 16)
LAST = 100  # windows that `truncation.final_accuracy` averages
FILLING = "Each result is a network trained from scratch. They appear as they finish."
Scores = dict[tuple[int, int], Array]  # (window, lag): the final accuracy of each finished run


def arcs(name: str, targets: Array, lag: int, colour: str, width: float, dash: str) -> Json:
    """One arch from each target back to its source. NaN lifts the pen between them."""
    corners = 11 if len(targets) <= 128 else 6  # few enough that the trace is sent whole
    angle = np.append(np.linspace(0, np.pi, corners), np.nan)
    x = (targets[:, None] - lag / 2 * (1 - np.cos(angle))).ravel().round(2)
    y = np.tile(np.sin(angle).round(2), len(targets))
    return line(name, x, y, colour, width, dash, mode="lines", meta=None, hoverinfo="skip")


def stream_chart(settings: Settings) -> Chart:
    window, lag, colour = settings.window, settings.lag, CELL_COLOURS[settings.cell]
    length = window * max(2, math.ceil(32 / window))
    targets = np.arange(lag, length)
    linked = targets % window >= lag
    traces = [
        arcs("cut by a window's edge", targets[~linked], lag, GREY, 1.5, "dot"),
        arcs("target linked to its source", targets[linked], lag, colour, 3 if length < 100 else 1.5, "solid"),
    ]
    if length <= 64:
        letters = ["ABCD"[symbol] for symbol in experiment.first_symbols(settings, length)]
        place = {"x": np.arange(length), "y": np.full(length, -0.36), "showlegend": False, "hoverinfo": "skip"}
        traces.append({"type": "scatter", "mode": "text", "name": "symbol", "text": letters, **place})
    box = {"type": "rect", "layer": "below", "y0": -0.75, "y1": 1.15, "line": {"width": 0}}
    shades = cycle([faded(GREY, 0.3), faded(GREY, 0.12)])
    gap = length / 400
    layout = {
        "xaxis": {"range": [-0.5, length - 0.5], "visible": False, "fixedrange": True},
        "yaxis": {"range": [-0.75, 1.15], "visible": False, "fixedrange": True},
        "shapes": [
            {**box, "x0": start - 0.5 + gap, "x1": start + window - 0.5 - gap, "fillcolor": next(shades)}
            for start in range(0, length, window)
        ],
        "margin": {"l": 0, "r": 0, "t": 2, "b": 2},
    }
    summary = f"In each window, {max(0, window - lag)} of {counted(window, 'target')} can reach their source."
    return Chart("stream", f"The stream, in windows of {window}", summary, traces, layout)


def worked(settings: Settings) -> str:
    window, lag = settings.window, settings.lag
    return (
        f"<p>linked share = max(0, window − lag) / window = max(0, {window} − {lag}) / {window} = "
        f"<b>{percent(linked_share(window, lag))}</b></p>"
        "<p>h, c = h.detach(), c.detach() <small>at each edge the state crosses, and the gradient does not</small></p>"
    )


def training_board(settings: Settings, result: Result) -> Board:
    colour, final = CELL_COLOURS[settings.cell], experiment.final_accuracy(result.accuracy)
    linked = linked_share(settings.window, settings.lag)
    made = updates_made(result.accuracy)
    reaches = "Accuracy reaches" if made == settings.updates else f"At update {made:,}, accuracy is"
    sentence = (
        f"<b>{percent(linked)}</b> of the targets have an unbroken path to their source. "
        f"{reaches} {median_and_range(final)}."
    )
    if settings.updates >= 100 and not np.isnan(result.accuracy).any():
        if linked > 0.25 and np.median(final) < CHANCE + 0.1:
            sentence += " A path alone is not enough: the optimiser still has to find it."
        elif linked == 0 and final.min() > CHANCE + 0.1:
            sentence += " That beats chance with no path at all: the head reads what the state happens to keep."
    marks, note = [], f"Each figure, and each point of a curve, is a mean over the last {LAST} windows."
    if settings.differs_only_in("window", "seed", "seeds") and settings.window in reference.TRUNCATION:
        printed = reference.TRUNCATION[settings.window]
        marks = [points("course", [settings.updates], [printed])]
        note += f" The course's run reached {fixed(printed, 3)}. {CHAOS}"
    return Board(
        [
            stream_chart(settings),
            training_chart("accuracy", result.accuracy, LAST, colour, Rule(CHANCE, "chance", below=True), marks),
            training_chart("loss", result.loss, LAST, colour, Rule(-math.log(CHANCE), "chance")),
        ],
        '"stream stream" 1fr "accuracy loss" 2.6fr / 1fr 1fr',
        sentence,
        note,
        worked(settings),
    )


def reaches_the_mark(accuracy: float) -> bool:
    """Whether it is 0.9 or more as the page prints it."""
    return value_of(fixed(accuracy)) >= 0.9


def sweep_sentence(lag: int, accuracy: dict[int, float], complete: bool) -> str:
    if not complete:
        return FILLING
    opening = (
        f"At a window equal to the lag, accuracy is <b>{fixed(accuracy[lag])}</b>; "
        f"one step longer, <b>{fixed(accuracy[lag + 1])}</b>."
    )
    solved = next((window for window, value in accuracy.items() if reaches_the_mark(value)), None)
    if solved is None:
        return f"{opening} No window up to {max(accuracy)} reaches 0.9 with these settings."
    ramp = " A ramp, not the handout's sharp edge." * (solved > lag + 2)
    return f"{opening} It reaches 0.9 at window <b>{solved}</b>.{ramp}"


def sweep_plan(settings: Settings) -> Plan[Board]:
    lag = settings.lag
    windows = sorted({*SWEEP_WINDOWS, settings.window, lag, lag + 1})

    def board(scores: Scores) -> Board:
        ready = {window: scores[window, lag] for window in windows if len(scores.get((window, lag), ()))}
        seeds = max(map(len, ready.values()), default=1)
        every = np.arange(1, windows[-1] + 1)
        expected = np.array([CHANCE + (1 - CHANCE) * linked_share(window, lag) for window in every.tolist()])
        traces = [line("if only linked targets were learned", every, expected, INK, 2, "dot", meta=None)]
        if ready:
            runs = padded(list(ready.values()), seeds).T
            traces += spread(over_seeds(seeds), np.array(list(ready)), runs, CELL_COLOURS[settings.cell], width=4.5)
        note = f"Accuracy over the last {LAST} windows."
        if settings.differs_only_in("window", "seed", "seeds"):
            traces.append(points("course", list(reference.TRUNCATION), list(reference.TRUNCATION.values())))
            note += f" {CHAOS}"
        rules = [Rule(CHANCE, "chance", below=True), Rule(lag, "window = lag", 0.02, upright=True)]
        layout = frame(count_axis("window", 1, windows[-1]), axis("share of answers right", 0, 1.04), rules)
        medians = {window: float(np.median(runs)) for window, runs in ready.items()}
        sentence = sweep_sentence(lag, medians, len(ready) == len(windows))
        chart = Chart("windows", f"Accuracy against window, at lag {lag}", sentence, traces, layout)
        return Board([chart], '"windows" 1fr / 1fr', sentence, note, worked(settings))

    return experiment.grid(settings, windows, [lag]).then(board)


def map_plan(settings: Settings) -> Plan[Board]:
    windows, lags = sorted({*SWEEP_WINDOWS, settings.window}), sorted({*MAP_LAGS, settings.lag})
    linked = np.greater.outer(windows, lags).T
    colour = CELL_COLOURS[settings.cell]

    def board(scores: Scores) -> Board:
        runs = [[scores.get((window, lag), np.empty(0)) for window in windows] for lag in lags]
        accuracy = np.array([[np.median(each) if len(each) else np.nan for each in row] for row in runs])
        heatmap = {
            "type": "heatmap",
            "name": "accuracy",
            "x": [str(window) for window in windows],
            "y": [str(lag) for lag in lags],
            "z": accuracy,
            "text": [["" if np.isnan(value) else fixed(value) for value in row] for row in accuracy],
            "texttemplate": "%{text}",
            "textfont": {"color": INK, "size": 16},
            "zmin": CHANCE,
            "zmax": 1,
            "xgap": 2,
            "ygap": 2,
            "colorscale": [[0, faded(colour, 0.04)], [1, faded(colour, 0.8)]],
            "colorbar": {
                "tickvals": [CHANCE, 0.5, 0.75, 1],
                "ticktext": ["chance", "0.5", "0.75", "1"],
                "outlinewidth": 0,
            },
            "hovertemplate": "window %{x}, lag %{y}: %{z:.3f}<extra></extra>",
        }
        edges = (~linked).sum(axis=1) - 0.5  # in each row, where the linked cells begin
        stairs = "M" + "L".join(f"{edge},{row + side}" for row, edge in enumerate(edges) for side in (-0.5, 0.5))
        x = axis("window", -0.5, len(windows) - 0.5, type="category", showgrid=False)
        y = axis("lag", -0.5, len(lags) - 0.5, type="category", showgrid=False)
        layout = frame(x, y, shapes=[{"type": "path", "path": stairs, "line": {"color": INK, "width": 3}}])
        learned, known = np.vectorize(reaches_the_mark)(accuracy), ~np.isnan(accuracy)
        sentence = (
            f"Right of the line the window is longer than the lag: <b>{(learned & linked).sum()} of "
            f"{(known & linked).sum()}</b> cells there reach 0.9. Left of it, "
            f"<b>{(learned & ~linked).sum()} of {(known & ~linked).sum()}</b>."
        )
        sentence = sentence if known.any() else FILLING
        note = f"Each cell is the median of the seeds that are in, over the last {LAST} windows."
        chart = Chart("map", "Accuracy for each window and lag", sentence, [heatmap], layout)
        return Board([chart], '"map" 1fr / 1fr', sentence, note, worked(settings))

    return experiment.grid(settings, windows, lags).then(board)


VIEWS = {
    "training": View("Training", drawn_from(training_board, experiment.plan)),
    "windows": View("Accuracy against window", sweep_plan),
    "map": View("Map of window and lag", map_plan, pinnable=False),
}
