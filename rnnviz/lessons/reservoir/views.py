"""The boards of the reservoir lesson."""

from typing import Any

import numpy as np

from rnnviz.charts.board import Board, Chart, View, drawn_from
from rnnviz.charts.curves import median_and_range, over_seeds
from rnnviz.charts.marks import Rule, axis, count_axis, frame, line, points, spread
from rnnviz.charts.theme import CELL_COLOURS, GREY, faded
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, exact, fixed, percent
from rnnviz.core.plan import Plan, together
from rnnviz.lessons.reservoir import experiment, untrained_echo
from rnnviz.lessons.reservoir.experiment import RADII, Result
from rnnviz.lessons.reservoir.untrained_echo import LAGS
from rnnviz.lessons.reservoir.untrained_echo import EchoSettings as Settings
from rnnviz.training.echo import CHANCE

COLOUR = CELL_COLOURS["rnn"]
LAG_IN_FOCUS = 4  # the truncation lesson's


def equation(settings: Settings) -> str:
    return (
        "<p>h<sub>t</sub> = tanh(W·h<sub>t−1</sub> + w<sub>in</sub>·x<sub>t</sub>) <small>W has spectral radius "
        f"{exact(settings.radius)}, and w<sub>in</sub> is {exact(settings.input_scale)} × normal draws</small></p>"
    )


def worked(settings: Settings, result: Result) -> str:
    recall, k = result.recall[0], settings.delay
    terms = " + ".join(fixed(share) for share in recall[:3])
    return equation(settings) + (
        f"<p>recall<sub>{k}</sub> = 1 − mean (v<sub>{k}</sub>·h<sub>t</sub> − x<sub>t−{k}</sub>)² = "
        f"<b>{fixed(recall[k])}</b> <small>the first seed, with v by least squares; 0 if negative</small></p>"
        f"<p>capacity = Σ recall<sub>k</sub> = {terms} + … + {fixed(recall[-1])} = <b>{fixed(result.capacity[0])}</b> "
        f"≤ {settings.hidden} <small>the first seed, over {len(recall)} delays</small></p>"
    )


def recall_chart(settings: Settings, result: Result, summary: str) -> Chart:
    units, k, middle = settings.hidden, np.arange(result.recall.shape[1]), np.median(result.recall, axis=0)
    edge = np.array([0, units - 0.5, units - 0.5])
    traces = [
        line(f"{units} perfect slots", edge, np.array([1, 1, 0]), GREY, 2.5, "dash", meta=None),
        *spread(over_seeds(len(result.recall)), k, result.recall.round(4), COLOUR, width=4.5),
        points("your k", [settings.delay], [middle[settings.delay]], symbol="circle-open"),
    ]
    last = max(experiment.LONGEST_DELAY, round(1.3 * units), int(np.flatnonzero(np.append(1, middle) > 0.05)[-1]))
    layout = frame(count_axis("delay k, in steps", 0, last), axis("share of the input recalled", -0.02, 1.05))
    return Chart("recall", "Recall", summary, traces, layout)


def example_chart(settings: Settings, result: Result) -> Chart:
    t, k = np.arange(len(result.wanted)), settings.delay
    traces = [
        line("input", t, result.wanted, faded(GREY, 0.55), 9, meta=None),
        line("read-out", t, result.recalled, COLOUR, 3),
    ]
    layout = frame(count_axis("step t", 0, t[-1]), axis(f"x<sub>t−{k}</sub>", -3.3, 3.3))
    summary = f"The first seed's read-out explains {percent(result.recall[0, k])} of the input at delay {k}."
    return Chart("example", f"The input of {counted(k, 'step')} ago", summary, traces, layout)


def recall_board(settings: Settings, result: Result) -> Board:
    sentence = (
        f"At delay {settings.delay}, <b>{percent(np.median(result.recall[:, settings.delay]))}</b> is recalled. "
        f"The area under the curve is the capacity: {median_and_range(result.capacity)}, "
        f"of at most <b>{settings.hidden}</b>."
    )
    note = (
        "Each delay has its own read-out, scored on noise that it was not fitted to. The dashed memory spends one unit "
        "on each input. The example is the first seed's."
    )
    charts = [recall_chart(settings, result, sentence), example_chart(settings, result)]
    return Board(charts, '"recall example" 1fr / 6fr 5fr', sentence, note, worked(settings, result))


def capacity_board(settings: Settings, by_radius: Array, by_size: Array, result: Result) -> Board:
    units, curve, yours = settings.hidden, np.median(by_radius, axis=0), np.median(result.capacity)
    sentence = (
        f"Of the radii tried, <b>{exact(RADII[int(curve.argmax())])}</b> is best: {units} units hold "
        f"<b>{fixed(curve.max(), 1)}</b> inputs. "
        f"At your radius of {exact(settings.radius)} they hold <b>{fixed(yours, 1)}</b>."
    )
    y, ends = axis("memory capacity", 0, 1.12 * units), np.array([0, units])
    radius = Chart(
        "radius",
        f"With {units} units",
        sentence,
        [
            *spread(over_seeds(len(by_radius)), np.array(RADII), by_radius, COLOUR),
            points("your radius", [settings.radius], [yours], symbol="circle-open"),
        ],
        frame(axis("spectral radius", 0, 2.05, showgrid=False), y, [Rule(units, "the bound: one input a unit")]),
    )
    size = Chart(
        "size",
        f"At radius {exact(settings.radius)}",
        f"Capacity against the number of units, which bounds it. It comes to {fixed(yours, 1)}.",
        [
            line("the bound", ends, ends, GREY, 1.5, "dash", meta=None),
            *spread("capacity", np.array(experiment.sizes_up_to(units)), by_size, COLOUR),
        ],
        frame(count_axis("units", 0, units), y),
    )
    note = (
        f"Capacity is recall, summed over delays from 0 to {result.recall.shape[1] - 1}. "
        "No linear read-out can get more than the network has units."
    )
    return Board([radius, size], '"radius size" 1fr / 6fr 5fr', sentence, note, worked(settings, result))


def capacity_plan(settings: Settings) -> Plan[Board]:
    plans: dict[str, Plan[Any]] = {
        "by_radius": experiment.capacities(settings, "radius", RADII),
        "by_size": experiment.capacities(settings, "hidden", experiment.sizes_up_to(settings.hidden)),
        "result": experiment.plan(settings),
    }
    return together(plans).then(lambda made: capacity_board(settings, **made))


def echo_board(settings: Settings, made: dict[str | int, Any]) -> Board:
    untrained = {name: np.array(runs) for name, runs in made["untrained"].items()}
    traces = [
        *spread("your reservoir", LAGS, untrained["reservoir"], COLOUR),
        *spread("untrained LSTM", LAGS, untrained["lstm"], CELL_COLOURS["lstm"], dash="dash"),
    ]
    lags = [lag for lag in LAGS.tolist() if len(made.get(lag, ()))]
    if lags:
        runs = min(len(made[lag]) for lag in lags)
        trained = np.transpose([made[lag][:runs] for lag in lags])
        traces += spread("LSTM trained with window = lag", np.array(lags), trained, CELL_COLOURS["lstm"])
    sentence = (
        f"At lag {LAG_IN_FOCUS}, chance is {CHANCE}. A head fitted to the <b>untrained</b> LSTM scores "
        f"<b>{fixed(np.median(untrained['lstm'][:, LAG_IN_FOCUS - 1]))}</b>. "
    ) + (
        f"Training with a window of {LAG_IN_FOCUS} scores <b>{fixed(np.median(made[LAG_IN_FOCUS]))}</b>."
        if LAG_IN_FOCUS in lags
        else "Trained runs appear as they finish."
    )
    y = axis("share of answers right", 0, 1.04)
    layout = frame(count_axis("lag", 1, LAGS[-1]) | {"dtick": 1}, y, [Rule(CHANCE, "chance", 0.01, below=True)])
    chart = Chart("echo", "Name the symbol of some steps ago", sentence, traces, layout)
    note = (
        "A window equal to the lag links no target to its source. The untrained networks get a least-squares head; "
        f"the trained one, {counted(settings.updates, 'update')} of Adam. Curves: {over_seeds(len(untrained['lstm']))}."
    )
    answer = (
        "<p>answer<sub>t</sub> = the largest entry of V·h<sub>t</sub> + b <small>only V and b are fitted</small></p>"
    )
    return Board([chart], '"echo" 1fr / 1fr', sentence, note, equation(settings) + answer)


VIEWS = {
    "recall": View("Recall", drawn_from(recall_board, experiment.plan)),
    "capacity": View("Capacity", capacity_plan),
    "echo": View("Short windows", drawn_from(echo_board, untrained_echo.plan)),
}
