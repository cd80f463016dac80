"""The path from one token to another through recurrence and through attention, and the gradient that comes back."""

import numpy as np

from rnnviz.charts.board import Board, Chart, Picture
from rnnviz.charts.drawing import abridged, arrow, box, group, part, svg, text, wire
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.limits import ROUNDS_AWAY
from rnnviz.charts.marks import count_axis, frame, points, power_axis, spread
from rnnviz.charts.reach import fitted_range, with_end_labels
from rnnviz.charts.theme import CELL_COLOURS, GREY
from rnnviz.charts.veil import veiled, veiled_name
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import counted, exact, from_log10, readable
from rnnviz.lessons.attention.experiment import Settings
from rnnviz.lessons.attention.symbols import VALUE, WEIGHT

COLOURS = CELL_COLOURS | {"transformer": WEIGHT}
MOST_POINTS = 300  # of one curve
Gradients = dict[str, Array]  # by network: log10 of the gradient's size, [run, distance]


def note(gradients: Gradients) -> str:
    runs = min(map(len, gradients.values()))
    return "The networks are untrained." + f" Each number is the median of {runs} runs." * (runs > 1)


def worked(first: int, last: int) -> str:
    product = coloured(rf"\prod_{{t={first + 1}}}^{{{last}}} \frac{{\partial h_t}}{{\partial h_{{t-1}}}}", "rnn")
    value, weight = coloured(f"v_{{{first}}}", VALUE), coloured(f"p_{{{first}}}", WEIGHT)
    return equation(
        rf"\frac{{\partial h_{{{last}}}}}{{\partial h_{{{first}}}}} = {product}",
        caption=f"recurrence: a product of {counted(last - first, 'Jacobian')}",
    ) + equation(
        rf"\frac{{\partial\,\text{{output}}_{{{last}}}}}{{\partial {value}}} = {weight}",
        rf"\approx \frac{{1}}{{{last}}} = {readable(1 / last, 2)}",
        caption=f"attention: one factor, the weight of key {first}. Before training, the weights are about equal",
    )


def lanes(first: int, last: int, gradients: Gradients, narrow: bool) -> str:
    """The RNN's chain above attention's direct links. Under each token is the gradient that reaches it."""
    width, size, left, right, most = (360, 14, 42, 318, 4) if narrow else (1200, 21, 300, 1135, 8)
    half, high = 1.4 * size, 1.6 * size  # of a token's box
    tokens = abridged(first, last, most)
    x = np.linspace(right, left, len(tokens))[::-1]
    rnn, attention = (68, 222) if narrow else (50, 252)
    steps = {"rnn": counted(last - first, "step"), "transformer": counted(min(last - first, 1), "step")}
    drawn = []
    for network, name, y, top in ("rnn", "RNN", rnn, 14), ("transformer", "Attention", attention, 140):
        colour, shapes = COLOURS[network], []
        for at, token, after in zip(x[:-1], tokens, x[1:], strict=False):
            if network == "rnn":
                shapes.append(arrow([(after - half, y), (at + half + 1, y)], colour, 3))
            elif token:
                foot, rise = y - high / 2, (3 + 6 * (right - at) / (right - left)) * size * (0.7 if narrow else 0.85)
                arc = wire(
                    f"M{right},{foot:.0f}Q{(at + right) / 2:.0f},{foot - rise:.0f} {at:.0f},{foot:.0f}", colour, 4
                )
                shapes.append(group(arc, opacity=1 if token == first else 0.35))
        for at, token in zip(x, tokens, strict=True):
            if token is None:
                shapes.append(text(at, y, "…", size))
                continue
            end = token in (first, last)
            arrived = from_log10(median(gradients[network][:, last - token]).item(), 2)
            shapes.append(box(at, y, 2 * half, high, str(token), colour if end else GREY, size=size, shade=0.2 * end))
            shapes.append(veiled(text(at, y + 1.7 * size, arrived, size, bold=token == first)))
        if narrow:
            shapes.append(text(0, top, f"{name}: {steps[network]} back to token {first}", 16, "start", bold=True))
        else:
            shapes.append(text(0, y, f"{name}: {steps[network]}", 26, "start", bold=True))
            shapes.append(text(0, y + 1.7 * size, "gradient that arrives", size, "start"))
        drawn.append(part(name.lower(), *shapes))
    loss = text(right, rnn - 1.5 * size - 3, "loss here", size)
    return svg(width, 266 if narrow else 310, *drawn, loss)


def steps_board(settings: Settings, gradients: Gradients) -> Board:
    first, last = settings.ends
    arrived = {name: median(gradients[name][:, last - first]).item() for name in ("rnn", "transformer")}
    sentence = (
        f"From token {last} back to token {first}, the RNN takes {counted(last - first, 'step')}, and a gradient of "
        f"<b>{from_log10(arrived['rnn'], 2)}</b> arrives. <b>Attention</b> takes {'one' if first < last else 'none'}, "
        f"and <b>{from_log10(arrived['transformer'], 2)}</b> arrives."
    )
    records: list[list[str | float]] = [["network", "steps", "log10_gradient"]]
    records += [["RNN", last - first, arrived["rnn"]], ["attention", min(last - first, 1), arrived["transformer"]]]
    title = f"The gradient's path from token {last} back to token {first}"
    wide, narrow = (lanes(first, last, gradients, each) for each in (False, True))
    picture = Picture("path", title, sentence, wide, records, narrow=narrow)
    shared = f"Attention shares the gradient among all the tokens. {note(gradients)}"
    return Board([picture], '"path" 1fr / 1fr', sentence, shared, worked(first, last))


def fate(log10_gradient: float) -> str:
    return "vanished" if log10_gradient < ROUNDS_AWAY else "usable" if log10_gradient < -ROUNDS_AWAY else "exploded"


def gradient_board(settings: Settings, gradients: Gradients) -> Board:
    first, last = settings.ends
    hops, biased = last - first, f"LSTM, bias {exact(settings.forget_bias)}"
    names = {"transformer": "attention", "biased": biased, "lstm": "default LSTM", "rnn": "RNN"}
    arrived = {key: float(median(gradients[key][:, hops])) for key in names}
    distance = np.unique([*np.linspace(0, last - 1, MOST_POINTS).astype(int), hops])
    traces = []
    for key, name in names.items():
        *band, middle = spread(name, distance, gradients[key][:, distance].round(3), COLOURS[key], showlegend=False)
        traces += [*band, veiled_name(middle, name)]  # the labels at their ends are hidden with the result
    traces.append(points(f"token {first}", [hops] * 4, list(arrived.values()), symbol="circle-open"))
    ends = {key: median(runs[:, -1]).item() for key, runs in gradients.items()}
    labels = {key: f"{names[key]}<br><b>{fate(ends[key])}</b>" for key in ends}
    x = count_axis(f"distance back from token {last}", 0, last - 1)
    y = power_axis("gradient (log scale)", *fitted_range(gradients.values()))
    layout = with_end_labels(frame(x, y), {labels[key]: ends[key] for key in ends})
    for end_label, key in zip(layout["annotations"], sorted(ends, key=ends.__getitem__), strict=True):
        end_label["font"] = end_label["font"] | {"color": COLOURS[key]}
    sentence = (
        f"Across {counted(hops, 'step')}, the RNN's gradient comes to <b>{from_log10(arrived['rnn'], 2)}</b>. "
        f"Through <b>attention</b> it is <b>{from_log10(arrived['transformer'], 2)}</b>."
    )
    if hops and arrived["biased"] > arrived["transformer"]:
        sentence += (
            f" The LSTM with a forget-gate bias gets more, since attention shares its weight among {last} tokens."
        )
    chart = Chart("gradient", "The gradient that reaches each token", sentence, traces, layout)
    return Board([chart], '"gradient" 1fr / 1fr', sentence, note(gradients), worked(first, last))
