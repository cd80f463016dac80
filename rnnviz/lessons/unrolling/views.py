"""The boards of the unrolling lesson."""

import numpy as np

from rnnviz.charts.board import Board, Chart, View, drawn_from
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.film import filmed
from rnnviz.charts.heatmap import heatmap
from rnnviz.charts.marks import axis, bars, count_axis, frame, label
from rnnviz.charts.theme import GREEN, GREY, VERMILION, faded
from rnnviz.charts.veil import given, veiled_html
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, digits_for, exact, fixed, percent, readable, superscript
from rnnviz.core.plan import pooled
from rnnviz.core.settings import setting
from rnnviz.lessons.unrolling import experiment
from rnnviz.lessons.unrolling.diagram import GRADIENT, unrolled
from rnnviz.lessons.unrolling.experiment import Autograd, Passes, size
from rnnviz.lessons.unrolling.one_unit_views import (
    BY_W,
    WIDEST,
    W,
    add_board,
    back_board,
    by_state,
    state,
    unroll_board,
    update_board,
)

OF_W = "∂L/∂W<sub>hh</sub>"
MANY_UNITS = "An untrained RNN with several units reads random inputs, and has random targets."


class Settings(experiment.Settings):
    w: float = setting(0.8, "Weight W_hh", "The shared weight of the one-unit example.", -WIDEST, WIDEST, step=0.1)


def past_the_end(settings: Settings) -> str:
    return " The cut lies past the last step, so it does nothing." * bool(settings.cut and not settings.boundary)


def one_unit(settings: Settings) -> str:
    """The same sum where it can be done by hand: each use of w after the cut adds w^(T−1)."""
    w, steps, uses = settings.gain, settings.steps, settings.steps - settings.boundary
    return equation(
        rf"\frac{{\partial h_{{{steps}}}}}{{\partial w}}",
        f"= {uses} × {exact(w)}{superscript(steps - 1)}",
        f"= {readable(uses * w ** (steps - 1), 4)}",
        caption="For one unit with no tanh, h<sub>t</sub> = w·h<sub>t−1</sub> and h<sub>0</sub> is 1. Each use of w "
        f"{'after the cut ' * bool(settings.boundary)}adds w<sup>T−1</sup>.",
    )


def worked(settings: Settings, passes: Passes) -> str:
    entries, delta = passes.by_step[:, 0, 0], coloured(r"\delta_t", GRADIENT)
    digits = digits_for(np.sum, entries)
    first, *others = (f"({readable(entry, digits)})" for entry in entries)
    total = f"= {readable(passes.total[0, 0])}"
    return (
        equation(rf"{delta} = (1 - {state('t')}^2) \odot {by_state('t')}", caption="back through tanh, unit by unit")
        + equation(rf"{W}^\top {delta}", caption="what step t sends back to h<sub>t−1</sub>")
        + equation(rf"{BY_W} = \sum_t {delta} \, {state('t-1')}^\top")
        + equation(first, *(f"{{}} + {term}" for term in others), total, caption="the first entry of that sum")
        + one_unit(settings)
    )


def forward_sentence(passes: Passes, cut: int, t: int) -> str:
    if t == len(passes.states):
        loss = sum(passes.losses.values())
        return f"The forward pass ends with a loss of <b>{fixed(loss)}</b>. Now the gradient goes back."
    if cut and t == cut + 1:
        return f"h<sub>{cut}</sub> crosses the cut unchanged, so h<sub>{t}</sub> is the same as with no cut."
    return f"Step {t} makes h<sub>{t}</sub> from the old state and the next input, with the shared weights."


def backward_sentence(passes: Passes, cut: int, t: int) -> str:
    gradient = np.linalg.norm(passes.state_gradient, axis=1)
    here = f"<b>{readable(gradient[t - 1], 2)}</b>"
    if not gradient[t - 1]:
        return f"The <b>detached</b> state lets no gradient back, so the gradient at h<sub>{t}</sub> is <b>0</b>."
    if t > 1:
        added = readable(size(passes.by_step)[t - 1], 2)
        return (
            f"The gradient at h<sub>{t}</sub> has size {here}. This step adds a part of size <b>{added}</b> to {OF_W}."
        )
    ends = f"The <b>gradient</b> has size {readable(gradient[-1], 2)} at the last state, and {here} at the first."
    if cut:
        return f"{ends} The first state gets nothing from any loss after step {cut}."
    return ends + " Each step adds the gradient of its own loss." * (len(passes.losses) > 1)


def passes_board(settings: Settings) -> Board:
    passes, steps, cut = experiment.passes(settings), settings.steps, settings.boundary
    note = "A size is the length of a vector. The inputs are not drawn. Click between two states to detach there."
    picture, equations = unrolled(passes, cut), worked(settings, passes)

    def board(reached: int, returned: int, sentence: str) -> Board:
        panels = [picture(reached, returned)]
        return Board(panels, '"unrolled" 1fr / 1fr', sentence, note + past_the_end(settings), equations)

    stills = {f"Forward, step {t}": board(t, 0, forward_sentence(passes, cut, t)) for t in range(1, steps + 1)}
    for t in range(steps, 0, -1):
        stills[f"Backward, step {t}"] = board(steps, steps - t + 1, backward_sentence(passes, cut, t))
    return filmed(list(stills.values()), list(stills))


def matrices_chart(passes: Passes, autograd: Array) -> Chart:
    """Each step's matrix, their sum and autograd's, side by side on one colour scale."""
    steps, units, _ = passes.by_step.shape
    pitch = units + max(2, units // 2)
    matrices = np.pad(
        [*passes.by_step, passes.total, autograd], [(0, 0), (0, 0), (0, pitch - units)], constant_values=np.nan
    )
    row = np.hstack(list(matrices))[:, : units - pitch]
    names, middles = [*map(str, range(1, steps + 1)), "Σ", "torch"], (units - 1) / 2 + pitch * np.arange(steps + 2)
    across = axis("step", -1, row.shape[1], tickvals=middles, ticktext=names, showgrid=False, showline=False)
    summary = f"{steps} matrices, one for each step, their sum, and autograd's gradient."
    chart = heatmap(
        "matrices",
        f"What each step adds to {OF_W}",
        summary,
        row,
        across,
        {"range": [units, -1], "visible": False},
        "entry",
        GRADIENT,
    )
    edge = {"type": "rect", "y0": -0.5, "y1": units - 0.5, "line": {"color": GREY, "width": 1}}
    chart.layout["shapes"] = [given({**edge, "x0": middle - units / 2, "x1": middle + units / 2}) for middle in middles]
    chart.layout["annotations"] = [
        given(label(sign, x=middle + pitch / 2, y=(units - 1) / 2, font={"size": 20}))
        for sign, middle in zip("+" * (steps - 1) + "==", middles, strict=False)
    ]
    chart.layout["margin"] |= {"l": 4, "t": 2}
    return chart


def sum_board(settings: Settings, autograd: Autograd) -> Board:
    passes, checked, steps = experiment.passes(settings), autograd.gradient[settings.boundary], settings.steps
    sizes, reach = size(passes.by_distance), experiment.reach(passes.by_distance)
    near = f"that came back at most <b>{counted(reach, 'step')}</b>" if reach else "that did not travel at all"
    gap = readable(np.abs(passes.total - checked).max(), 1)
    sentence = f"The parts add up to torch.autograd's gradient, within about <b>{gap}</b>. " + (
        f"Those {near} give it to within 10%." if reach < steps - 1 else "Even the farthest of them matters here."
    )
    each = size(passes.by_distance_and_step)
    origins = heatmap(
        "origins",
        "Each step's part, by how far it came",
        "The size of every part, by the step where it is added and the steps that it came back.",
        np.where(each > 0, each, np.nan),
        count_axis("step", 1, steps) | {"range": [0.5, steps + 0.5]},
        count_axis("steps travelled", 0, steps - 1) | {"range": [-0.5, steps - 0.5]},
        "size",
        GRADIENT,
        first=(0, 1),
    )
    colours = [GRADIENT if distance <= reach else faded(GRADIENT, 0.45) for distance in range(steps)]
    distances = Chart(
        "distances",
        "All steps together, by how far they came",
        sentence,
        [bars("size", np.arange(steps), sizes, colours)],
        frame(axis("steps travelled", -0.6, steps - 0.4, dtick=1, showgrid=False), axis("size", 0, 1.05 * sizes.max())),
    )
    return Board(
        [matrices_chart(passes, checked), origins, distances],
        '"matrices matrices" 1fr "origins distances" 1.5fr / 1fr 1fr',
        sentence,
        "A size is the root of a matrix's sum of squares. The matrices add up; their sizes do not."
        + veiled_html(" Pale bars lie beyond that distance.") * (reach < steps - 1)
        + past_the_end(settings),
        worked(settings, passes),
    )


def cut_chart(name: str, title: str, shares: Array, cut: int, colour: str) -> Chart:
    cuts = np.arange(1, len(shares))
    colours = [colour if cut in (0, each) else faded(colour, 0.35) for each in cuts]
    x = axis("detached after step", 0.4, len(shares) - 0.4, dtick=1, showgrid=False)
    y = axis("share", 0, max(1, 1.05 * shares.max()), tickformat=".0%")
    first, last = percent(shares[1]), percent(shares[-1])
    summary = f"{title}: {first} for a cut after the first step, {last} for one before the last."
    return Chart(name, title, summary, [bars(title.lower(), cuts, shares[1:], colours)], frame(x, y))


def detach_board(settings: Settings, autograd: Autograd) -> Board:
    passes, cut, steps = experiment.passes(settings), settings.boundary, settings.steps
    told = cut or steps // 2
    saved, lost = autograd.memory_saved, autograd.gradient_lost
    trade = (
        f"<b>{percent(saved[told])}</b> of the memory and lose{'s' * bool(cut)} parts worth "
        f"<b>{percent(lost[told], int(lost[told] < 0.1))}</b> of the gradient"
    )
    sentence = (
        f"Detaching after step {cut} saves {trade}. The states do not change."
        if cut
        else f"Nothing is detached. A cut after step {told} would save {trade}."
    )
    held, unrecorded, whole = autograd.memory_detached[told], autograd.memory[told], autograd.memory[0]
    note = f"With that cut, autograd holds at most {held:,} bytes of activations, not {whole:,}."
    if unrecorded < held:
        note += f" The steps before it have no loss, so under torch.no_grad() that would fall to {unrecorded:,}."
    note = veiled_html(note) + " Click between two states to detach there."
    backward = "loss.backward() <small>for the steps so far, which frees what they hold</small></p><p>"
    gap, uncut = size(autograd.gradient[0] - autograd.gradient[told]), size(autograd.gradient[0])
    digits = digits_for(np.divide, gap, uncut)
    return Board(
        [
            unrolled(passes, cut, measured=False)(steps, steps),
            cut_chart("memory", "Memory saved", saved, cut, GREEN),
            cut_chart("lost", "Gradient lost", lost, cut, VERMILION),
        ],
        '"unrolled unrolled" 1fr "memory lost" 1.3fr / 1fr 1fr',
        sentence,
        note + past_the_end(settings),
        f"<p>{backward * (settings.loss == 'all')}h<sub>{told}</sub> = h<sub>{told}</sub>.detach() "
        "<small>the same numbers, with no history</small></p>"
        + equation(
            r"\text{memory saved}", f"= 1 - {held:,} / {whole:,}", "= " + percent(saved[told]).replace("%", r"\%")
        )
        + equation(
            r"\text{gradient lost} = \|\text{uncut} - \text{cut}\| / \|\text{uncut}\|",
            f"= {readable(float(gap), digits)} / {readable(float(uncut), digits)}",
            f"= {readable(lost[told])}",
        ),
    )


VIEWS = {
    "passes": View(
        "Many steps",
        lambda s: pooled(passes_board, s, cost=3e-4 * s.steps**2),
        pinnable=False,
        task=f"{MANY_UNITS} Press Play to see the states go forward, and then the gradient go back.",
    ),
    "unroll": View("Unroll", drawn_from(lambda s: unroll_board(s.w)), pinnable=False),
    "back": View("Go back", drawn_from(lambda s: back_board(s.w)), pinnable=False),
    "add": View("Add the parts", drawn_from(lambda s: add_board(s.w)), pinnable=False),
    "update": View("Update", drawn_from(lambda s: update_board(s.w)), pinnable=False),
    "sum": View(
        "A sum of matrices",
        drawn_from(sum_board, experiment.autograd),
        pinnable=False,
        task=f"{MANY_UNITS} Each step adds one matrix to the gradient of its shared weights.",
    ),
    "detach": View(
        "Detach",
        drawn_from(detach_board, experiment.autograd),
        pinnable=False,
        task=f"{MANY_UNITS} Detaching the state stops the gradient there. See how much memory that saves.",
    ),
}
