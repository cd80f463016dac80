"""Training is smooth, but early inputs have no effect on the answer."""

from collections.abc import Callable

import numpy as np

from rnnviz.charts.board import Board, Chart, Json
from rnnviz.charts.curves import over_seeds, trailing
from rnnviz.charts.equations import coloured, equation, folded
from rnnviz.charts.marks import axis, count_axis, extent, frame, line, points, power_axis, rung, spread, unaffected_by
from rnnviz.charts.theme import INK
from rnnviz.charts.veil import given
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import from_log10, readable
from rnnviz.lessons.pitfalls.experiment import UNITS, Forgetting, Settings, final_loss
from rnnviz.lessons.pitfalls.programs import BROKEN, FIXED, LAST, Program, listing


def programs(settings: Settings) -> dict[str, Program]:
    gate = f"[{UNITS}:{2 * UNITS}]"
    broken, fixed = {
        "cell": (f"rnn = nn.RNN(2, {UNITS})", f"rnn = nn.GRU(2, {UNITS})"),
        "bias": (
            f"rnn = nn.LSTM(2, {UNITS})  # forget biases near 0",
            f"rnn.bias_ih_l0.data{gate} = rnn.bias_hh_l0.data{gate} = {settings.forget_bias:g} / 2",
        ),
        "window": (f"for x in stream.split({settings.lag // 2}):", f"for x in stream.split({settings.window}):"),
    }[settings.cause]
    return {"broken": Program("Broken", BROKEN, broken), "fixed": Program("Fixed", FIXED, fixed)}


def spreads(settings: Settings, curves: Callable[[str], tuple[Array, Array]], legend: bool = False) -> list[Json]:
    """Each program's curve over the seeds. It names the settings that it does not depend on, the other bugs' too."""
    traces = []
    for name, program in programs(settings).items():
        biased = name == "fixed" and settings.cause == "bias"
        meta = unaffected_by("clip_from", "lr", "windows", "padding", "cell", *["forget_bias"] * (not biased))
        traces += spread(program.label, *curves(name), program.colour, meta=meta, showlegend=legend)
    return traces


def loss_chart(settings: Settings, runs: dict[str, Forgetting]) -> Chart:
    traces = spreads(settings, lambda name: trailing(runs[name].loss, LAST, robust=True), legend=True)
    y = axis("loss", 0, max(2.3, 1.05 * extent(trace["y"] for trace in traces)[1]))
    traces.append(
        given(line("best with no memory", np.array([0, settings.updates]), np.ones(2), INK, 1.5, "dash", meta=None))
    )
    layout = frame(count_axis("update", 0, settings.updates), y)
    ends = {name: readable(float(np.median(final_loss(each.loss))), 2) for name, each in runs.items()}
    summary = f"The loss is {ends['broken']} broken, and {ends['fixed']} fixed. With no memory the best is 1."
    return Chart("symptom", "Symptom: the loss", summary, traces, layout)


def influence_chart(settings: Settings, runs: dict[str, Forgetting], summary: str) -> Chart:
    """In the order of the sequence, so the first number is on the left."""
    steps = np.arange(settings.lag + 1)
    traces = spreads(settings, lambda name: (steps, runs[name].log10_influence[:, ::-1]))
    low = -rung(-extent([[-1], *(each.log10_influence for each in runs.values())])[0], (3, 6, 10, 15, 24, 48))
    traces.append(given(points("correct", [0, settings.lag], [0, 0], symbol="circle-open")))
    x = count_axis("input, from the first to the last", 0, settings.lag)
    layout = frame(x, power_axis("effect", low, -low / 7))
    return Chart("measured", "Test: each input's effect on the answer", summary, traces, layout)


def outcome(runs: Forgetting) -> str:
    loss = readable(float(np.median(final_loss(runs.loss))), 2)
    return f"<b>{runs.remembers.sum()} of {len(runs.loss)}</b> runs remember; loss {loss}"


def forgetting_board(settings: Settings, runs: dict[str, Forgetting]) -> Board:
    first, last = (
        {name: from_log10(median(each.log10_influence)[k], 2) for name, each in runs.items()} for k in (-1, 0)
    )
    sentence = (
        f"The effect of the first number on the answer should be 1. It is <b>{first['broken']}</b> in the broken "
        f"network, and <b>{first['fixed']}</b> in the fixed one."
    )
    if settings.window <= settings.lag:
        sentence += f" A window of {settings.window} is too short: raise it above the lag."
    largest = readable(runs["broken"].largest_grad_norm, 2)
    return Board(
        [
            loss_chart(settings, runs),
            influence_chart(settings, runs, sentence),
            listing(programs(settings), {name: outcome(each) for name, each in runs.items()}),
        ],
        '"symptom measured" 1fr "programs programs" auto / 1fr 1fr',
        sentence,
        f"Each sequence has {settings.lag + 1} numbers. Curves: {over_seeds(len(runs['fixed'].loss))}.",
        equation(
            rf"\text{{target}} = x_0 + x_{{{settings.lag}}}",
            caption="So the derivative of a correct answer y is 1 for these two inputs.",
        )
        + "".join(
            equation(
                coloured(rf"\text{{{program.label}:}}\quad", program.colour),
                rf"\left| \frac{{\partial y}}{{\partial x_0}} \right| = {first[name]},",
                rf"\quad \left| \frac{{\partial y}}{{\partial x_{{{settings.lag}}}}} \right| = {last[name]}",
            )
            for name, program in programs(settings).items()
        )
        + folded(
            "For instructors: how this is measured",
            f"<p>A loss is the median of the last {LAST} mean squared errors. A run remembers if the first number has "
            f"an effect above 0.5. The largest gradient norm of the broken program was {largest}.</p>",
        ),
    )
