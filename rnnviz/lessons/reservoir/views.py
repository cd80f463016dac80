"""The boards of the reservoir lesson."""

from typing import Any

import numpy as np

from rnnviz.charts.board import Board, Chart, View, drawn_from
from rnnviz.charts.curves import over_seeds
from rnnviz.charts.equations import equation
from rnnviz.charts.marks import Rule, axis, count_axis, frame, line, points, spread
from rnnviz.charts.theme import CELL_COLOURS, GREY
from rnnviz.charts.veil import given
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, exact, fixed, percent
from rnnviz.core.plan import Plan, together
from rnnviz.lessons.reservoir import example_view, experiment, untrained_echo
from rnnviz.lessons.reservoir.example_view import COLOUR, example_chart, state_equation
from rnnviz.lessons.reservoir.experiment import RADII, Result
from rnnviz.lessons.reservoir.untrained_echo import LAGS
from rnnviz.lessons.reservoir.untrained_echo import EchoSettings as Settings
from rnnviz.training.echo import CHANCE

LAG_IN_FOCUS = 4  # the truncation lesson's


def worked(settings: Settings, result: Result) -> str:
    recall = result.recall[0]
    return example_view.worked(settings, result) + equation(
        r"\text{capacity} = \sum_k \text{recall}_k",
        rf"= {' + '.join(fixed(share) for share in recall[:3])} + \dots + {fixed(recall[-1])}",
        rf"= {fixed(result.capacity[0])} \le {settings.hidden}",
        caption=f"This is the first seed, over {len(recall)} delays.",
    )


def recall_chart(settings: Settings, result: Result, summary: str) -> Chart:
    units, k, middle = settings.hidden, np.arange(result.recall.shape[1]), np.median(result.recall, axis=0)
    edge = np.array([0, units - 0.5, units - 0.5])
    traces = [
        given(line(f"a perfect store of {units} inputs", edge, np.array([1, 1, 0]), GREY, 2.5, "dash", meta=None)),
        *spread("reservoir", k, result.recall.round(4), COLOUR, width=4.5),
        points("your delay", [settings.delay], [middle[settings.delay]], symbol="circle-open"),
    ]
    last = max(experiment.LONGEST_DELAY, round(1.3 * units), int(np.flatnonzero(np.append(1, middle) > 0.05)[-1]))
    layout = frame(count_axis("delay k, in steps", 0, last), axis("share recovered", -0.02, 1.05))
    return Chart("recall", "Recall at each delay", summary, traces, layout)


def recall_board(settings: Settings, result: Result) -> Board:
    sentence = (
        f"The <b>memory capacity</b> is <b>{fixed(np.median(result.capacity), 1)}</b> inputs, of at most "
        f"{settings.hidden}. At delay {settings.delay}, the read-out recovers "
        f"<b>{percent(np.median(result.recall[:, settings.delay]))}</b> of the input."
    )
    note = f"Recall: {over_seeds(len(result.recall))}. The example is the first seed."
    charts = [recall_chart(settings, result, sentence), example_chart(settings, result)]
    return Board(charts, '"recall example" 1fr / 2fr 1fr', sentence, note, worked(settings, result))


def capacity_board(settings: Settings, by_radius: Array, by_size: Array, result: Result) -> Board:
    units, curve, yours = settings.hidden, np.median(by_radius, axis=0), np.median(result.capacity)
    best = RADII[int(curve.argmax())]
    sentence = (
        f"The best <b>spectral radius</b> here is <b>{exact(best)}</b>, where {units} units hold "
        f"<b>{fixed(curve.max(), 1)}</b> inputs."
    )
    sentence += f" At your radius of {exact(settings.radius)}, they hold {fixed(yours, 1)}." * (settings.radius != best)
    y, ends = axis("memory capacity", 0, 1.18 * units), np.array([0, units])
    radius = Chart(
        "radii",
        "Memory at each radius",
        sentence,
        [
            *spread("capacity", np.array(RADII), by_radius, COLOUR),
            points("your radius", [settings.radius], [yours], symbol="circle-open"),
        ],
        frame(axis("spectral radius", 0, 2.05, showgrid=False), y, [Rule(units, "the limit: one input per unit")]),
    )
    size = Chart(
        "size",
        "Memory at each size",
        f"Capacity against the number of units, which bounds it. It comes to {fixed(yours, 1)}.",
        [
            given(line("the limit", ends, ends, GREY, 1.5, "dash", meta=None)),
            *spread("capacity", np.array(experiment.sizes_up_to(units)), by_size, COLOUR),
        ],
        frame(count_axis("number of units", 0, units), y),
    )
    note = f"Memory capacity is the number of past inputs that the state holds. Curves: {over_seeds(len(by_radius))}."
    return Board([radius, size], '"radii size" 1fr / 3fr 2fr', sentence, note, worked(settings, result))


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
        f"At lag {LAG_IN_FOCUS}, a read-out of the <b>untrained</b> LSTM has an accuracy of "
        f"<b>{fixed(np.median(untrained['lstm'][:, LAG_IN_FOCUS - 1]))}</b>. "
    ) + (
        f"Training with a window of {LAG_IN_FOCUS} reaches <b>{fixed(np.median(made[LAG_IN_FOCUS]))}</b>."
        if LAG_IN_FOCUS in lags
        else "Trained runs appear as they finish."
    )
    x, y = count_axis("lag, in steps", 1, LAGS[-1]) | {"dtick": 1}, axis("accuracy", 0, 1.04)
    layout = frame(x, y, [Rule(CHANCE, "guessing", 0.01, below=True)])
    chart = Chart("echo", "Accuracy at each lag", sentence, traces, layout)
    note = (
        "Untrained networks get a read-out by least squares. The trained LSTM gets "
        f"{counted(settings.updates, 'update')} "
        f"of Adam. Curves: {over_seeds(len(untrained['lstm']))}."
    )
    answer = equation(r"\text{answer}_t = \operatorname{argmax}(V h_t + b)", caption="Only V and b are fitted.")
    return Board([chart], '"echo" 1fr / 1fr', sentence, note, state_equation(settings) + answer)


ECHO_TASK = (
    "The task is to name the symbol of some steps ago, which is called the lag. Two untrained networks are "
    "compared with "
    "an LSTM that is trained by truncated BPTT, with a window too short to reach that symbol."
)
VIEWS = {
    "recall": View("Recall", drawn_from(recall_board, experiment.plan)),
    "capacity": View("Capacity", capacity_plan),
    "echo": View("Short windows", drawn_from(echo_board, untrained_echo.plan), task=ECHO_TASK),
    "example": View(
        "One delay", drawn_from(example_view.board, lambda s: experiment.plan(s.but(seeds=1))), pinnable=False
    ),
}
