"""The boards of the Jacobians lesson."""

from dataclasses import replace

import numpy as np

from rnnviz.charts.board import Board, Chart, View, drawn_from
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, line, power_axis, rung
from rnnviz.charts.reach import with_end_labels
from rnnviz.charts.spectrum import spectrum_chart
from rnnviz.charts.theme import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, SKY, VERMILION, faded
from rnnviz.charts.veil import either_way, given, veiled_html
from rnnviz.core.arrays import Array
from rnnviz.core.notation import against_one, counted, digits_for, exact, fixed, from_log10
from rnnviz.core.plan import Plan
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
SLOPES = {"linear": "", "tanh": r"\operatorname{diag}(1 - h_t^2)\,", "relu": r"\operatorname{diag}(h_t > 0)\,"}
ACTIVATIONS = {"linear": "no activation function", "tanh": "tanh", "relu": "ReLU"}


def network(settings: Settings) -> str:
    """Which matrix and activation a picture is of, for its note."""
    matrix = MATRIX_LABELS[settings.matrix]
    return (
        f"W is {matrix if settings.matrix == 'gaussian' else matrix.lower()}, with {ACTIVATIONS[settings.activation]}."
    )


def equations(settings: Settings) -> str:
    update = "W h_{t-1} + x_t"
    if settings.activation != "linear":
        update = rf"\operatorname{{{ACTIVATION_LABELS[settings.activation]}}}({update})"
    return equation(
        f"h_t = {update},", r"J_t = \frac{\partial h_t}{\partial h_{t-1}}", f"= {SLOPES[settings.activation]}W"
    ) + equation(
        r"\frac{\partial h_T}{\partial h_0} = J_T \cdots J_2 J_1",
        caption="counted from h<sub>0</sub>. From h<sub>1</sub>, J<sub>1</sub> is left out",
    )


def base_of_bound(norm: float, steps: int, digits: int) -> str:
    """‖W‖, with enough digits that its power comes to the bound as printed."""
    power = digits_for(lambda base: steps * np.log10(base), norm, result=lambda log10: from_log10(log10, digits))
    return against_one(norm, power)


def worked(settings: Settings, steps: int, largest: float, norm: float) -> str:
    return equations(settings) + equation(
        coloured(r"\left\| \frac{\partial h_T}{\partial h_0} \right\|", "vermilion") + f" = {from_log10(largest, 3)}",
        r"\le \|W\|^T",
        f"= {{{base_of_bound(norm, steps, 3)}}}^{{{steps}}} = {from_log10(steps * np.log10(norm), 3)}",
        caption="‖·‖ is the largest singular value, and no slope is above 1",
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
        given(line("bound ‖W‖ᵗ", t, result.log10_bound[t], INK, 2.5, "dash", meta=None)),
        given(line("gainᵗ", t, t * np.log10(settings.gain), GREY, 2.5, "dot", meta=None)),
    ]
    low, high = decades([values[:, 0]], room=1.5)
    high = max(high, min(-low, 1.1 * result.log10_bound[-1]))
    layout = frame(count_axis("step t", 0, settings.steps), power_axis("singular value", low, high))
    summary = f"The largest singular value goes from 1 to {from_log10(values[-1, 0], 2)}."
    return Chart("product", f"Singular values of {PRODUCT}", summary, traces, layout, veiled_axes=either_way(low, high))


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
            f"Every eigenvalue is smaller than 1, yet a gradient can <b>grow {from_log10(largest[peak], 2)} times"
            f"</b> by step {peak}" + (f", before falling to {end} {after}." if peak < len(result.slope) else ".")
        )
    if bound[-1] - largest[-1] < ROUNDING:
        return f"The product reaches its bound: {after}, it multiplies a gradient by up to <b>{end}</b>."
    if abs(bound[1]) < ROUNDING and settings.activation != "linear":
        cause = f"the slopes of {ACTIVATION_LABELS[settings.activation]}"
        return f"W stretches nothing, and {cause} shrink the gradient: {after}, at most <b>{end}</b> of it is left."
    allowed = from_log10(bound[-1], 2)
    if bound[1] < 0:
        return (
            f"‖W‖ = {norm} is below 1, so <b>vanishing is certain</b>. The bound {after} is {allowed}, "
            f"and the actual factor is {end}."
        )
    fate = ("shrinks to", "ends at", "grows to")[int(np.digitize(largest[-1], (-0.5, 0.5)))]
    return f"The bound allows the gradient to grow {allowed} times {after}. In fact it <b>{fate} {end}</b>."


def bound_board(settings: Settings, result: Result) -> Board:
    largest, bound = result.log10_singular_values[:, 0], result.log10_bound
    t = np.unique(np.linspace(0, len(result.slope), MOST_POINTS + 1).round().astype(int))
    traces = [
        line("actual: the largest singular value", t, largest[t], VERMILION, 5, mode="lines"),
        given(line("upper bound ‖W‖ᵗ", t, bound[t], INK, 2.5, "dash")),
    ]
    low, high = decades([largest])
    high = max(high, min(1.1 * bound[-1], 18))  # a bound far above it would flatten the curve
    trend = ("vanishing", "steady", "exploding")[int(np.digitize(largest[-1], (-0.5, 0.5)))]
    ends = {
        f"actual:<br><b>{trend}</b>": max(largest[-1], low),
        "upper<br>bound" + " ↑" * bool(bound[-1] > high): bound[-1] + ROUNDING,
    }
    x, y = count_axis("steps t: Jacobians multiplied", 0, settings.steps), power_axis("factor (log axis)", low, high)
    layout = with_end_labels(frame(x, y, [Rule(0, "")]), ends)
    sentence, norm = verdict(settings, result), 10 ** bound[1]
    title = "The most that the product can stretch a gradient"
    chart = Chart("bound", title, sentence, traces, layout, veiled_axes=either_way(low, high))
    note = (
        f"{network(settings)} One step stretches a gradient at most ‖W‖ = {against_one(round(norm, 9))} times. "
        "The gain scales W: it is the size of W's largest eigenvalue."
    )
    return Board([chart], '"bound" 1fr / 1fr', sentence, note, worked(settings, len(result.slope), largest[-1], norm))


def product_board(settings: Settings, result: Result) -> Board:
    last = result.log10_singular_values[-1]
    zeros = int(np.isneginf(last).sum())
    note = f"The smallest of the {len(last)} ends at {from_log10(last[-1], 2)}."
    note = veiled_html(f"Singular values that end at exactly 0: {zeros} of {len(last)}." if zeros else note)
    spectrum = spectrum_chart("spectrum", "Eigenvalues of W", result.eigenvalues @ [1, 1j])
    return Board(
        [replace(spectrum, data=[*map(given, spectrum.data)]), product_chart(settings, result)],
        '"spectrum product" 1fr / 3fr 5fr',
        verdict(settings, result),
        f"{network(settings)} {note} ‖W‖ is W's largest singular value, and the gain is its spectral radius.",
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
    chart = Chart("matrices", "The most that the product can stretch a gradient", sentence, traces, layout)
    note = f"Each network has {ACTIVATIONS[settings.activation]}."
    note += veiled_html(" A curve that stops has become exactly 0.") * bool(np.isneginf(least))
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
    traces.append(given(line("bound ‖W‖", gains, norm, INK, 2.5, "dash", meta=None)))

    def onset(name: str) -> str:
        grows = gains[factors[name] > 1 + ROUNDING]
        return f"{ACTIVATION_LABELS[name]} " + (
            f"at <b>{exact(grows[0])}</b>" if len(grows) else "<b>at none up to 3</b>"
        )

    permitted = gains[0] / norm[0]
    onsets = f"Growth really begins for {', '.join(map(onset, factors))}."
    sentence = f"The bound allows growth above a gain of <b>{fixed(permitted)}</b>. " + (
        onsets if len(finished) == len(growths) else "The results appear as they finish."
    )
    x, y = axis("gain", 0, 3.05, showgrid=False), axis("average factor per step", -0.03, 2.05, dtick=0.5)
    layout = with_end_labels(frame(x, y, [Rule(1, "")]), {"↑ gradient<br>grows": 1.25, "↓ gradient<br>shrinks": 0.75})
    band = {"type": "rect", "x0": 0, "x1": permitted, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    layout["shapes"].append(given({**band, "fillcolor": faded(GREY, 0.15), "line": {"width": 0}}))
    layout["annotations"] = [*map(given, layout["annotations"])]
    chart = Chart("gain", "What the bound allows, and what happens", sentence, traces, layout)
    note = (
        f"The matrix is {MATRIX_LABELS[settings.matrix]}. The factor is the T-th root of the largest singular "
        f"value, with T = {settings.steps:,}. In the shaded part, vanishing is certain."
    )
    return Board([chart], '"gain" 1fr / 1fr', sentence, note, equations(settings))


def plane_plan(settings: Settings) -> Plan[Board]:
    return plane.plan(settings).then(lambda drawn: ellipse_board(drawn, network(settings), equations(settings)))


VIEWS = {
    "product": View("All singular values", drawn_from(product_board, experiment.plan)),
    "plane": View(
        "With two units",
        plane_plan,
        pinnable=False,
        task="A network of two units starts with a small change to its state, in every direction: a circle. "
        "What does the product of Jacobians make of that circle?",
    ),
    "matrices": View("Five matrices", drawn_from(matrices_board, experiment.by_matrix)),
    "gain": View("Every gain", drawn_from(gain_board, experiment.by_gain)),
    "bound": View("The bound", drawn_from(bound_board, experiment.plan)),
}
