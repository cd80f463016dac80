"""The boards of the Jacobians lesson."""

import numpy as np

from rnnviz.charts.board import Board, Chart, View, drawn_from
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, line, power_axis, rung
from rnnviz.charts.spectrum import spectrum_chart
from rnnviz.charts.theme import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, SKY, VERMILION, faded
from rnnviz.core.arrays import Array
from rnnviz.core.notation import against_one, counted, digits_for, exact, fixed, from_log10
from rnnviz.lessons.jacobians import experiment, plane
from rnnviz.lessons.jacobians.ellipse_view import ellipse_board
from rnnviz.lessons.jacobians.experiment import ACTIVATION_LABELS, GAINS, Growth, Result, Settings
from rnnviz.models.matrices import MATRIX_LABELS

PRODUCT = "∂h<sub>t</sub>/∂h<sub>0</sub>"
MOST_POINTS, MOST_CURVES = 125, 16
DECADES = (3, 6, 12, 24, 48, 96, 200, 400)
ROUNDING = 1e-9  # of a logarithm
MATRIX_LOOKS = {  # some curves coincide, so each is narrower than the one under it
    "identity": (ORANGE, 9, "solid"),
    "orthogonal": (BLUE, 5, "solid"),
    "unitary": (SKY, 4, "dot"),
    "gaussian": (VERMILION, 4, "solid"),
    "nonnormal": (GREEN, 5, "solid"),
}
ACTIVATION_COLOURS = {"linear": BLUE, "tanh": VERMILION, "relu": PURPLE}
SLOPES = {"linear": "1", "tanh": "1 − h<sub>t</sub>²", "relu": "1 where h<sub>t</sub> &gt; 0, else 0"}


def equations(settings: Settings) -> str:
    update = "W·h<sub>t−1</sub> + x<sub>t</sub>"
    update = update if settings.activation == "linear" else f"{ACTIVATION_LABELS[settings.activation]}({update})"
    return (
        f"<p>h<sub>t</sub> = {update}, so J<sub>t</sub> = ∂h<sub>t</sub>/∂h<sub>t−1</sub> = "
        f"diag({SLOPES[settings.activation]})·W <small>the lecture notes print W transposed</small></p>"
        "<p>∂h<sub>T</sub>/∂h<sub>0</sub> = J<sub>T</sub> ⋯ J<sub>2</sub>·J<sub>1</sub></p>"
    )


def base_of_bound(norm: float, steps: int, digits: int) -> str:
    """‖W‖, with enough digits that its power comes to the bound as printed."""
    power = digits_for(lambda base: steps * np.log10(base), norm, result=lambda log10: from_log10(log10, digits))
    return against_one(norm, power)


def worked(settings: Settings, steps: int, largest: float, norm: float) -> str:
    return equations(settings) + (
        f"<p>‖∂h<sub>T</sub>/∂h<sub>0</sub>‖ = <b>{from_log10(largest, 3)}</b> ≤ ‖W‖<sup>T</sup> = "
        f"{base_of_bound(norm, steps, 3)}<sup>{steps}</sup> = {from_log10(steps * np.log10(norm), 3)}"
        " <small>‖·‖ is the largest singular value, and no slope is above 1</small></p>"
    )


def decades(curves: list[Array], room: float = 1.1) -> tuple[float, float]:
    least, greatest = extent([[0], *curves])
    low, high = -rung(-room * least, DECADES), rung(room * greatest, DECADES)
    return min(low, -high / 3), max(high, -low / 6)


def product_chart(settings: Settings, result: Result) -> Chart:
    steps, n = len(result.slope), len(result.weights)
    t = np.unique(np.linspace(0, steps, MOST_POINTS + 1).round().astype(int))
    values = result.log10_singular_values[t]
    ranks = np.unique(np.linspace(1, n - 1, MOST_CURVES).round().astype(int))
    others = np.vstack([values[:, ranks], np.full(len(ranks), np.nan)]).T.ravel().round(4)  # NaN lifts the pen
    traces = [
        line("the others", np.tile([*t, steps], len(ranks)), others, faded(BLUE, 0.7), 1.5, meta=None, mode="lines"),
        line("largest", t, values[:, 0], VERMILION, 5, mode="lines"),
        line("bound ‖W‖ᵗ", t, result.log10_bound[t], INK, 2.5, "dash", meta=None),
        line("gainᵗ", t, t * np.log10(settings.gain), GREY, 2.5, "dot", meta=None),
    ]
    low, high = decades([values[:, 0]], room=1.5)
    high = max(high, min(-low, 1.1 * result.log10_bound[-1]))
    layout = frame(count_axis("step t", 0, settings.steps), power_axis("singular value", low, high))
    summary = f"The largest singular value goes from 1 to {from_log10(values[-1, 0], 2)}."
    return Chart("product", f"Singular values of {PRODUCT}", summary, traces, layout)


def verdict(settings: Settings, result: Result) -> str:
    largest, bound = result.log10_singular_values[:, 0], result.log10_bound
    after = f"after {counted(len(result.slope), 'step')}"
    end, peak = from_log10(largest[-1], 2), int(largest.argmax())
    norm = base_of_bound(10 ** bound[1], len(result.slope), 2)
    if np.isneginf(largest[-1]):
        cut = np.isfinite(largest).sum()
        return f"By step {cut} every path has met a unit that is off, so from there the gradient is <b>exactly 0</b>."
    if settings.gain < 1 and largest[peak] > 0.3:
        return (
            f"Every eigenvalue is inside the circle, yet a gradient can <b>grow {from_log10(largest[peak], 2)} times"
            f"</b> by step {peak}" + (f", before falling to {end} {after}." if peak < len(result.slope) else ".")
        )
    if bound[-1] - largest[-1] < ROUNDING:
        return f"Nothing gets in the way of W: {after} the largest singular value is <b>{end}</b>, exactly the bound."
    if abs(bound[1]) < ROUNDING:
        cause = (
            f"{ACTIVATION_LABELS[settings.activation]}'s slope brings" if settings.activation != "linear" else "it is"
        )
        return f"W stretches nothing, and {after} {cause} the largest singular value down to <b>{end}</b>."
    allowed = from_log10(bound[-1], 2)
    if bound[1] < 0:
        return f"‖W‖ = {norm} is below 1, so <b>vanishing is certain</b>: at most {allowed} {after}, and in fact {end}."
    fate = ("shrinks to", "ends at", "grows to")[int(np.digitize(largest[-1], (-0.5, 0.5)))]
    return f"‖W‖ = {norm} permits growth to {allowed} {after}. The largest singular value <b>{fate} {end}</b>."


def product_board(settings: Settings, result: Result) -> Board:
    last = result.log10_singular_values[-1]
    zeros = int(np.isneginf(last).sum())
    note = f"The smallest of the {len(last)} ends at {from_log10(last[-1], 2)}."
    note = f"Singular values that end at exactly 0: {zeros} of {len(last)}." if zeros else note
    spectrum = spectrum_chart("spectrum", "Eigenvalues of W", result.eigenvalues @ [1, 1j])
    return Board(
        [spectrum, product_chart(settings, result)],
        '"spectrum product" 1fr / 3fr 5fr',
        verdict(settings, result),
        f"{note} ‖W‖ is W's largest singular value; the gain is the size of its largest eigenvalue.",
        worked(settings, len(result.slope), last[0], 10 ** result.log10_bound[1]),
    )


def matrices_board(settings: Settings, growths: dict[str, Growth]) -> Board:
    curves = {kind: growths[kind].log10_largest[0] for kind in MATRIX_LOOKS}
    traces = [
        line(MATRIX_LABELS[kind], growths[kind].t, curve, *MATRIX_LOOKS[kind], mode="lines")
        for kind, curve in curves.items()
    ]
    y = power_axis("largest singular value", *decades(list(curves.values())))
    ends = {MATRIX_LABELS[kind]: curve[-1] for kind, curve in curves.items()}

    def ending_at(value: float) -> str:
        names = ", ".join(name for name, end in ends.items() if np.isclose(end, value, rtol=0, atol=ROUNDING))
        return f"<b>{from_log10(value, 2)}</b> ({names})"

    least, most = min(ends.values()), max(ends.values())
    outcome = f"from {ending_at(least)} to {ending_at(most)}" if least < most - ROUNDING else f"at {ending_at(most)}"
    finished = all(each.t[-1] == settings.steps for each in growths.values())
    ending = f"They end {outcome}." if finished else "The results appear as they finish."
    sentence = f"All five have a largest eigenvalue of size {exact(settings.gain)}. {ending}"
    layout = frame(count_axis("step t", 0, settings.steps), y, [Rule(0, "")])
    chart = Chart("matrices", f"How far {PRODUCT} can stretch", sentence, traces, layout)
    note = "A curve that stops has become exactly 0." if np.isneginf(least) else ""
    mine = growths[settings.matrix]
    equation = worked(settings, mine.t[-1], mine.log10_largest[0, -1], mine.norm[0])
    return Board([chart], '"matrices" 1fr / 1fr', sentence, note, equation)


def gain_board(settings: Settings, growths: dict[str, Growth]) -> Board:
    gains, norm = np.array(GAINS), growths["linear"].norm
    finished = {name: each for name, each in growths.items() if each.t[-1] == settings.steps}
    factors = {name: 10 ** (each.log10_largest[:, -1] / settings.steps) for name, each in finished.items()}
    traces = [
        line(ACTIVATION_LABELS[name], gains, factor, ACTIVATION_COLOURS[name], 4.5) for name, factor in factors.items()
    ]
    traces.append(line("bound ‖W‖", gains, norm, INK, 2.5, "dash", meta=None))

    def onset(name: str) -> str:
        grows = gains[factors[name] > 1 + ROUNDING]
        return f"{ACTIVATION_LABELS[name]} " + (
            f"at <b>{exact(grows[0])}</b>" if len(grows) else "<b>at none up to 3</b>"
        )

    permitted = gains[0] / norm[0]
    onsets = f"The first gain that gives it: {', '.join(map(onset, factors))}."
    sentence = f"The bound permits growth above a gain of <b>{fixed(permitted)}</b>. " + (
        onsets if len(finished) == len(growths) else "The results appear as they finish."
    )
    rules = [Rule(1, "grows ↑", 0.01), Rule(1, "shrinks ↓", 0.01, below=True)]
    layout = frame(axis("gain", 0, 3.05, showgrid=False), axis("average factor a step", -0.03, 2.05, dtick=0.5), rules)
    band = {"type": "rect", "x0": 0, "x1": permitted, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    layout["shapes"].append({**band, "fillcolor": faded(GREY, 0.15), "line": {"width": 0}})
    chart = Chart("gain", "What the bound permits, and what happens", sentence, traces, layout)
    note = (
        f"The factor is the T-th root of the product's largest singular value, with T = {settings.steps:,}. "
        "In the shaded part, vanishing is certain."
    )
    return Board([chart], '"gain" 1fr / 1fr', sentence, note, equations(settings))


VIEWS = {
    "product": View("The product", drawn_from(product_board, experiment.plan)),
    "plane": View("With two units", lambda s: plane.plan(s).then(lambda p: ellipse_board(p, equations(s))), False),
    "matrices": View("Five matrices", drawn_from(matrices_board, experiment.by_matrix)),
    "gain": View("Every gain", drawn_from(gain_board, experiment.by_gain)),
}
