"""The boards of the attention lesson."""

import math

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, Picture, Table, View, drawn_from
from rnnviz.charts.drawing import arrow, box, svg, text
from rnnviz.charts.marks import Rule, axis, bars, count_axis, extent, frame, line, points, power_axis, spread
from rnnviz.charts.reach import fitted_frame, line_name, seeds_note
from rnnviz.charts.theme import BLUE, CELL_COLOURS, INK, swatch
from rnnviz.core.arrays import Array, log10, median
from rnnviz.core.notation import counted, fixed, from_log10, percent, readable
from rnnviz.core.plan import Plan, at_once
from rnnviz.lessons.attention import example_view, experiment
from rnnviz.lessons.attention.example_view import COLOUR, D_K
from rnnviz.lessons.attention.experiment import DIMENSIONS, KEYS, Settings, Sharpness

SCALINGS = {"unscaled": BLUE, "scaled": COLOUR}
MOST_DRAWN = 7  # tokens in the picture of the path
MOST_POINTS = 300  # of one curve
Sweep = dict[int, dict[str, Sharpness]]


def against_d_k(name: str, title: str, y: Json, traces: list[Json], d_k: int, rules: list[Rule]) -> Chart:
    """The axis is linear in log₂ d_k."""
    x = count_axis(D_K, 0, 10) | {"tickvals": [0, 3, 6, 9], "ticktext": ["1", "8", "64", "512"]}
    traces = [trace | {"showlegend": False} for trace in traces]
    summary = f"{title}, against the key size, with and without scaling."
    return Chart(name, title, summary, traces, frame(x, y, [Rule(math.log2(d_k), "", upright=True), *rules]))


def scaling_board(d_k: int, sweep: Sweep) -> Board:
    x, here = np.log2(list(sweep)), sweep[d_k]

    def measured(field: str, name: str) -> Array:
        return np.array([getattr(both[name], field) for both in sweep.values()]).T

    variance = [line(name, x, log10(measured("variance", name)), colour) for name, colour in SCALINGS.items()]
    entropy, gradient = [], []
    for name, colour in SCALINGS.items():
        entropy += spread(name, x, measured("entropy", name), colour)
        gradient += spread(name, x, log10(measured("gradient", name)), colour)
    variance.append(line("theory", x, x * math.log10(2), INK, 2, "dot", meta=None))
    uniform = Rule(math.log2(KEYS), "all keys alike")
    keys = np.arange(1, KEYS + 1)
    weights = [bars(name, keys, here[name].typical, colour, showlegend=True) for name, colour in SCALINGS.items()]
    raw, scaled = here["unscaled"], here["scaled"]
    sentence = (
        f"At {D_K} = {d_k} the logits' variance is <b>{readable(raw.variance)}</b>, and a typical query gives one key "
        f"<b>{percent(raw.typical.max())}</b> of its weight. Divided by √{d_k} = {readable(math.sqrt(d_k))}, they have "
        f"variance <b>{fixed(scaled.variance)}</b>, and that key gets <b>{percent(scaled.typical.max())}</b>."
    )
    if (ratio := scaled.gradient[1] / raw.gradient[1]) >= 1.5:
        sentence += f" Scaling lets <b>{readable(ratio, 2)}</b> times the gradient through."
    key_axis = axis("key", 0.4, KEYS + 0.6, showgrid=False)
    return Board(
        [
            Chart("weights", "One query", sentence, weights, frame(key_axis, axis("weight", 0, 1.02))),
            against_d_k("variance", "Logits", power_axis("variance", -0.3, 3.3) | {"dtick": 1}, variance, d_k, []),
            against_d_k("entropy", "Softmax's entropy", axis("bits", -0.1, 4.5), entropy, d_k, [uniform]),
            against_d_k("gradient", "Its gradient", power_axis("‖∂weights/∂logits‖", -10, 0.2), gradient, d_k, []),
        ],
        '"weights variance entropy gradient" 1fr / 1.2fr 1fr 1fr 1fr',
        sentence,
        f"Random queries, each with {KEYS} random keys. Lines are medians, and bands hold the middle half of the "
        f"queries. The dotted line is variance = {D_K}, and the upright one your {D_K}.",
        f"<p>Var(q·k) = Σ Var(q<sub>i</sub>·k<sub>i</sub>) = {D_K} = {d_k} <small>measured: "
        f"{readable(raw.variance, 4)}</small></p>"
        f"<p>Var(q·k/√{D_K}) = 1 <small>measured: {fixed(scaled.variance, 3)}</small></p>"
        f"<p>entropy = −Σ p·log₂ p = <b>{readable(raw.entropy[1])}</b> bits unscaled, "
        f"<b>{readable(scaled.entropy[1])}</b> scaled</p>"
        f"<p>‖∂p/∂logits‖ = ‖diag(p) − p·pᵀ‖ = <b>{readable(raw.gradient[1])}</b> unscaled, "
        f"<b>{readable(scaled.gradient[1])}</b> scaled</p>",
    )


def scaling_plan(settings: Settings) -> Plan[Board]:
    sweep = experiment.scaling(tuple(sorted({*DIMENSIONS, settings.d_k})), settings.seed)
    return sweep.then(lambda measured: scaling_board(settings.d_k, measured))


def path_picture(first: int, last: int) -> Picture:
    tokens = [str(token) for token in range(first, last + 1)]
    if len(tokens) > MOST_DRAWN:
        tokens = [*tokens[:3], "…", *tokens[-3:]]
    x, y = np.linspace(34, 446, len(tokens)) if first < last else np.array([240.0]), 84
    parts = [
        text(at, y, token, 24) if token == "…" else box(at, y, 46, 36, token, size=18)
        for at, token in zip(x, tokens, strict=True)
    ]
    summary = f"From token {first} to token {last}, recurrence takes {counted(last - first, 'hop')}."
    if first < last:
        parts += [arrow([(a + 23, y), (b - 24, y)], CELL_COLOURS["rnn"], 3) for a, b in zip(x, x[1:], strict=False)]
        parts.append(arrow([(x[0], y - 18), (x[0], 36), (x[-1], 36), (x[-1], y - 19)], COLOUR, 5))
        parts.append(text(240, 16, "attention: 1 hop", 22, bold=True))
        summary += " Attention takes one."
    parts.append(text(240, 126, f"recurrence: {counted(last - first, 'hop')}", 22, bold=True))
    return Picture("path", f"The path from token {first} to token {last}", summary, svg(480, 144, *parts))


def path_board(settings: Settings, gradients: dict[str, Array]) -> Board:
    first, last = settings.ends
    hops, colours = last - first, CELL_COLOURS | {"transformer": COLOUR}
    names = {key: "transformer" if key == "transformer" else line_name(key, settings.forget_bias) for key in gradients}
    arrived = {key: float(median(runs[:, hops])) for key, runs in gradients.items()}
    distance = np.unique([*np.linspace(0, last - 1, MOST_POINTS).astype(int), hops])
    traces = []
    for key, runs in gradients.items():
        traces += spread(names[key], distance, runs[:, distance].round(3), colours[key])
    traces.append(points(f"token {first}", [hops] * 4, list(arrived.values()), symbol="circle-open"))
    x = count_axis(f"distance back from token {last}", 0, last - 1)
    layout = fitted_frame(x, "‖∂loss/∂x‖", [np.array(extent(gradients.values()))], "left")
    for note in layout["annotations"]:
        note["xshift"] = -22 * (note["xanchor"] == "right")  # clear of the rings
    sentence = (
        f"Across {counted(hops, 'hop')} the RNN's gradient comes to <b>{from_log10(arrived['rnn'], 2)}</b>, and the "
        f"LSTM's to <b>{from_log10(arrived['lstm'], 2)}</b>. "
        f"Through attention it is <b>{from_log10(arrived['transformer'], 2)}</b>."
    )
    if hops and arrived["biased"] > arrived["transformer"]:
        sentence += f" The LSTM with a forget bias gets more: attention shares its weight among {last} tokens."
    header = ["network", "hops", "gradient"]
    counts = {key: min(hops, 1) if key == "transformer" else hops for key in gradients}
    rows = [[swatch(colours[key]) + names[key], str(counts[key]), from_log10(arrived[key], 2)] for key in gradients]
    records: list[list[str | float]] = [["network", "hops", "log10_gradient"]]
    records += [[names[key], counts[key], arrived[key]] for key in gradients]
    return Board(
        [
            path_picture(first, last),
            Table("table", f"What reaches token {first}", header, rows, records),
            Chart("gradient", "Gradient against distance", sentence, traces, layout),
        ],
        '"path gradient" 1fr "table gradient" 1.25fr / 2fr 3fr',
        sentence,
        f"The loss is the sum of the output at token {last}. {seeds_note(gradients.values())}",
        f"<p>recurrence: ∂h<sub>{last}</sub>/∂h<sub>{first}</sub> = a product of {counted(hops, 'Jacobian')}</p>"
        f"<p>attention: ∂output<sub>{last}</sub>/∂v<sub>{first}</sub> = the weight of key {first} "
        f"<small>before training, about 1/{last} at any distance</small></p>",
    )


VIEWS = {
    "example": View("Worked through", lambda s: at_once(lambda: example_view.board(s)), pinnable=False),
    "scaling": View("Why scale?", scaling_plan, pinnable=False),
    "path": View("Path and gradient", drawn_from(path_board, experiment.reach)),
}
