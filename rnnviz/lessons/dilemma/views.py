"""The boards of the dilemma lesson."""

from dataclasses import replace

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, View, drawn_from
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, label, line, points, power_axis, rung
from rnnviz.charts.theme import CELL_COLOURS, GREY, INK, faded
from rnnviz.charts.veil import given, veiled_html, veiled_name
from rnnviz.core.arrays import Array
from rnnviz.core.notation import against_one, counted, exact, fixed, from_log10, percent, readable
from rnnviz.lessons.dilemma import experiment
from rnnviz.lessons.dilemma.experiment import (
    TRIALS,
    TRIALS_KEPT,
    LstmUnit,
    Result,
    Settings,
    Tradeoff,
    Unit,
    fades_quietly,
)

NAMES = {"rnn": "tanh unit", "lstm": "LSTM unit"}
STATES = {"rnn": "h", "lstm": "c"}
STARTS = np.array([0.1, -0.3])  # of the cobwebs
LONGEST_COBWEB = 200
RELIABLE = 0.99
VANISHED = -6  # log10 of the gradient
FADING = "With no noise and w at most 1, the state keeps its sign as it sinks to 0. That does not count as held."
GRADIENT = "gradient (log axis)"


def tanh_equations(settings: Settings) -> str:
    w, h, before = exact(settings.w), coloured("h_t", "rnn"), coloured("h_{t-1}", "rnn")
    return equation(h, rf"= \tanh({w} \cdot {before} + x_t)", caption="The input x is noise.") + equation(
        rf"\frac{{\partial {h}}}{{\partial {before}}}",
        rf"= {w} \cdot (1 - {coloured('h_t^2', 'rnn')})",
        caption="Each step multiplies the gradient by this slope. It is small when h is near 1 or −1.",
    )


def worked(settings: Settings) -> str:
    w, forget = exact(settings.w), LstmUnit(settings.w, settings.forget_bias).forget
    f, i, c, before = fixed(forget, 4), fixed(1 - forget, 4), coloured("c_t", "lstm"), coloured("c_{t-1}", "lstm")
    return (
        tanh_equations(settings)
        + equation(c, rf"= {f} \cdot {before}", rf"+ {i} \cdot \tanh({w} \cdot \tanh {before} + x_t)")
        + equation(
            rf"\frac{{\partial {c}}}{{\partial {before}}}",
            rf"\ge \sigma({exact(settings.forget_bias)}) = {f}",
            caption="The LSTM's slope is never less than its forget gate.",
        )
    )


def cobweb(unit: Unit, steps: int) -> tuple[Array, Array]:
    """From the diagonal up to the map, across to the diagonal, and so on. NaN lifts the pen between starts."""
    corners = np.repeat(experiment.orbit(unit, STARTS, steps), 2, axis=0).round(4)
    lifted = np.full((1, len(STARTS)), np.nan)
    return np.vstack([corners[:-1], lifted]).T.ravel(), np.vstack([corners[1:], lifted]).T.ravel()


def cobweb_chart(cell: str, unit: Unit, steps: int, resting: Array, slope: float) -> Chart:
    states, letter = np.linspace(-1.2, 1.2, 97).round(3), STATES[cell]
    stable = resting[resting != 0] if len(resting) > 1 else resting
    traces = [
        given(line("no change", states[::8], states[::8], GREY, 1.5, "dash", meta=None, showlegend=False)),
        given(line("one step", states, unit.step(states, 0)[0], CELL_COLOURS[cell], 5, showlegend=False)),
        line("path of the state", *cobweb(unit, steps), INK, 2, meta=None, mode="lines"),
        points("stable", stable, stable, symbol="circle"),
        *([veiled_name(points("unstable", [0], [0], symbol="circle-open"))] if len(resting) > 1 else []),
    ]
    caption = f"slope {against_one(slope)}"
    place = {"x": 1.2, "y": -1.15, "xanchor": "right", "yanchor": "bottom", "align": "right"}
    note = label(f"at a stable point:<br><b>{caption}</b>", font={"size": 18}, **place)
    x = axis(f"state {letter} before the step", -1.2, 1.2, showgrid=False)
    layout = frame(x, axis("state after the step", -1.2, 1.25, showgrid=False), notes=[note])
    summary = f"The {NAMES[cell]} has {counted(len(resting), 'fixed point')}. The highest has {caption}."
    return Chart(cell, f"The {NAMES[cell]}", summary, traces, layout)


def cobweb_board(settings: Settings) -> Board:
    units = experiment.units(settings)
    resting = {cell: experiment.fixed_points(unit) for cell, unit in units.items()}
    slope = {cell: float(unit.step(resting[cell][-1], 0)[1]) for cell, unit in units.items()}
    if len(resting["rnn"]) > 1:
        sentence = (
            "At a stable <b>fixed point</b>, each step multiplies both noise and gradient "
            f"by <b>{against_one(slope['rnn'])}</b> in the tanh unit, and by <b>{against_one(slope['lstm'])}</b> in "
            "the LSTM."
        )
    else:
        sentence = (
            "With w at most 1 the only fixed point is 0, so <b>a bit fades</b>. The slope there is "
            f"<b>{against_one(slope['rnn'])}</b> in the tanh unit, and <b>{against_one(slope['lstm'])}</b> in the LSTM."
        )
    steps = min(settings.steps, LONGEST_COBWEB)
    charts = [cobweb_chart(cell, unit, steps, resting[cell], slope[cell]) for cell, unit in units.items()]
    note = f"The thick curve is one step with no input. The paths start at {exact(STARTS[0])} and {exact(STARTS[1])}."
    return Board(charts, '"rnn lstm" 1fr / 1fr 1fr', sentence, note, worked(settings))


def trials_chart(cell: str, state: Array, held: float, fades: bool) -> Chart:
    steps = state.shape[1] - 1
    t = np.unique(np.linspace(0, steps, 101).round().astype(int))
    lifted = np.column_stack([state[:, t], np.full(len(state), np.nan)]).round(3)
    kept = (state[:, -1] > 0) | fades
    traces = [
        line(name, np.tile([*t, steps], which.sum()), lifted[which].ravel(), colour, 1.8, meta=None, mode="lines")
        for name, which, colour in (
            ("bit lost", ~kept, faded(GREY, 0.8)),
            ("fades" if fades else "bit held", kept, faded(CELL_COLOURS[cell], 0.7)),
        )
        if which.any()
    ]
    y = axis(f"state {STATES[cell]}", -1.1, 1.1)
    layout = frame(count_axis("step t", 0, steps), y, [Rule(0, "")])
    summary = "The bit fades." if fades else f"The bit is held in {percent(held, 1)} of trials."
    return Chart(cell, f"The {NAMES[cell]}", summary, [*map(veiled_name, traces)], layout)


def gradient_axis(curves: list[Array]) -> Json:
    least, greatest = extent([[0], *curves])
    low = -rung(-least, (8, 20, 45, 90, 180, 400))
    return power_axis(GRADIENT, low, max(greatest, 0) - low / 12)


def outcomes(settings: Settings, result: Result) -> str:
    gradient, lstm_gradient = (from_log10(each[-1], 2) for each in (result.log10_gradient, result.lstm_log10_gradient))
    if fades_quietly(settings.w, settings.noise):
        left, lstm_left = (readable(np.abs(state[:, -1]).max(), 2) for state in (result.state, result.lstm_state))
        return (
            f"Even without noise, <b>the bit fades</b>. The tanh unit's state falls to <b>{left}</b> and passes a "
            f"gradient of <b>{gradient}</b>. For the LSTM they are <b>{lstm_left}</b> and <b>{lstm_gradient}</b>."
        )
    return (
        f"The tanh unit holds the bit in <b>{percent(result.held[-1], 1)}</b> of trials, with a gradient of "
        f"<b>{gradient}</b>. The LSTM holds it in <b>{percent(result.lstm_held[-1], 1)}</b>, with a gradient of "
        f"<b>{lstm_gradient}</b>."
    )


def noise_board(settings: Settings, result: Result) -> Board:
    t, gradients = np.arange(settings.steps + 1), {"rnn": result.log10_gradient, "lstm": result.lstm_log10_gradient}
    traces = [line(NAMES[cell], t, curve, CELL_COLOURS[cell], 4.5) for cell, curve in gradients.items()]
    layout = frame(count_axis("step t", 0, settings.steps), gradient_axis(list(gradients.values())))
    sentence, fades = outcomes(settings, result), bool(fades_quietly(settings.w, settings.noise))
    panels = [
        trials_chart("rnn", result.state, result.held[-1], fades),
        trials_chart("lstm", result.lstm_state, result.lstm_held[-1], fades),
        Chart("gradient", "Gradient", sentence, traces, layout),
    ]
    return Board(panels, '"rnn lstm gradient" 1fr / 1fr 1fr 1fr', sentence, trials_note(fades), worked(settings))


def trials_note(fades: bool) -> str:
    drawn = f"{TRIALS_KEPT} of {TRIALS:,} trials are drawn. The gradient is that of the state with respect to the start"
    return veiled_html(FADING) if fades else f"{drawn} (median of all trials)."


def tanh_board(settings: Settings, result: Result) -> Board:
    """The tanh unit alone, with a verdict over each half of the dilemma."""
    held, gradient = result.held[-1], result.log10_gradient
    fades, vanished = bool(fades_quietly(settings.w, settings.noise)), gradient[-1] < VANISHED
    holds = held >= RELIABLE and not fades
    if fades:
        memory = f"Even without noise, <b>the bit fades</b> to {readable(np.abs(result.state[:, -1]).max(), 2)}"
    else:
        memory = f"The unit holds the bit in {'only ' * (not holds)}<b>{percent(held, 1)}</b> of trials"
    fate = "<b>vanishes</b>: it falls to" if vanished else "is still"
    joint = "but" if holds == vanished else "and"
    sentence = f"{memory}, {joint} its gradient {fate} <b>{from_log10(gradient[-1], 2)}</b>."
    trials = trials_chart("rnn", result.state, held, fades)
    if holds and (result.state > 0).all():
        place = {"x": 0.5, "xref": "paper", "y": -0.55, "xanchor": "center", "yanchor": "middle"}
        trials.layout["annotations"].append(label("below 0, the bit would be lost", font={"size": 16}, **place))
    curve = line("gradient", np.arange(len(gradient)), gradient, CELL_COLOURS["rnn"], 4.5, showlegend=False)
    layout = frame(count_axis("step t", 0, settings.steps), gradient_axis([gradient]))
    verdict = "No, the gradient vanishes" if vanished else "Yes, some gradient is left"
    remembers = "Yes" if holds else "No" if fades else "Not reliably"
    panels = [
        replace(trials, title=f"Does it remember? {veiled_html(remembers)}"),
        Chart("gradient", f"Can it learn? {veiled_html(verdict)}", sentence, [curve], layout),
    ]
    return Board(panels, '"rnn gradient" 1fr / 1fr 1fr', sentence, trials_note(fades), tanh_equations(settings))


def best_reliable(cell: str, w: Array, held: Array, gradient: Array) -> str:
    reliable = np.flatnonzero(held >= RELIABLE)
    if not len(reliable):
        return f"the {NAMES[cell]} <b>has no such w</b>"
    best = reliable[gradient[reliable].argmax()]
    return (
        f"the {NAMES[cell]} keeps a gradient of at most <b>{from_log10(gradient[best], 2)}</b> (w = {exact(w[best])})"
    )


def tradeoff_sentence(sweep: Tradeoff) -> str:
    if len(sweep.w) < len(experiment.WEIGHTS):
        return f"Each w is tried {TRIALS:,} times. The results appear as they finish."
    tanh, lstm = (
        best_reliable(cell, sweep.w, held, gradient)
        for cell, held, gradient in zip(NAMES, sweep.held, sweep.log10_gradient, strict=True)
    )
    return f"Among the weights that hold the bit in {percent(RELIABLE)} of trials, {tanh}, and {lstm}."


def sweep_traces(w: Array, curves: Array, own_w: float, own: list[float]) -> list[Json]:
    """The LSTM's curve is wider, so that it shows where the two coincide."""
    return [
        line(NAMES["lstm"], w, curves[1], CELL_COLOURS["lstm"], 8, mode="lines"),
        line(NAMES["rnn"], w, curves[0], CELL_COLOURS["rnn"], 4, mode="lines"),
        points("your w", [own_w] * 2, own, symbol="circle-open"),
    ]


def tradeoff_board(settings: Settings, sweep: Tradeoff, result: Result) -> Board:
    sweep = replace(sweep, held=np.where(fades_quietly(sweep.w, settings.noise), np.nan, sweep.held))
    own_held = np.where(fades_quietly(settings.w, settings.noise), np.nan, [result.held[-1], result.lstm_held[-1]])
    sentence, x = tradeoff_sentence(sweep), axis("weight w", -0.05, 3.05, showgrid=False)
    held = Chart(
        "held",
        "Does it remember?",
        sentence,
        sweep_traces(sweep.w, sweep.held, settings.w, own_held.tolist()),
        frame(x, axis("share of bits held", 0.4, 1.04, dtick=0.1), [Rule(0.5, "guessing")]),
    )
    own = [result.log10_gradient[-1], result.lstm_log10_gradient[-1]]
    gradient = Chart(
        "gradient",
        "Can it learn?",
        sentence,
        sweep_traces(sweep.w, sweep.log10_gradient, settings.w, own),
        frame(x, gradient_axis([sweep.log10_gradient])),
    )
    note = f"Your w is {exact(settings.w)}. " + veiled_html(
        outcomes(settings, result) + f" {FADING}" * (settings.noise < experiment.QUIET)
    )
    return Board([held, gradient], '"held gradient" 1fr / 1fr 1fr', sentence, note, worked(settings))


VIEWS = {
    "cobweb": View(
        "Fixed points",
        drawn_from(cobweb_board),
        task="One unit must store a bit as the sign of its state. With no input, where does the state come to rest?",
    ),
    "tanh": View("A tanh unit", drawn_from(tanh_board, experiment.plan)),
    "noise": View("tanh and LSTM", drawn_from(noise_board, experiment.plan)),
    "tradeoff": View("Every weight", drawn_from(tradeoff_board, experiment.tradeoff_plan, experiment.plan)),
}
