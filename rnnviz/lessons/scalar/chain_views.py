"""The boards that draw the chain: with one weight, and with a matrix."""

from collections.abc import Sequence

import numpy as np

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import sub
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.veil import veiled_html, veiled_label
from rnnviz.core.arrays import Array, log10
from rnnviz.core.notation import counted, exact, fixed, from_log10, readable, superscript
from rnnviz.lessons.scalar import chain, experiment, wording
from rnnviz.lessons.scalar.chain import Link
from rnnviz.lessons.scalar.experiment import Result, Settings
from rnnviz.lessons.scalar.wording import MOST_FACTORS, derivative, signed

WIDE_LETTERS, NARROW_LETTERS = 62, 38  # of the factors and the result, in the line under the chain


def _picture(title: str, links: Sequence[Link], product: str, short_product: str) -> Picture:
    verdict = wording.verdict(links[0].log10_gradient)
    summary = f"The gradient at each state, from the last to the first: {', '.join(e.gradient for e in links[::-1])}."
    records: list[Sequence[object]] = [["t", "log10 gradient"], *([link.t, link.log10_gradient] for link in links)]
    wide, narrow = chain.wide(links, product, verdict), chain.narrow(links, short_product, verdict)
    return Picture("chain", title, summary, wide, records, narrow=narrow)


def _drawn_derivative(steps: int) -> str:
    return f"{sub('∂h', steps)}/{sub('∂h', 0)}"


def _product(settings: Settings, result: Result, letters: int) -> str:
    """∂h_T/∂h_0 with as much of its working as fits in so many letters."""
    steps, terms = settings.steps, wording.factors(settings, result, settings.steps)
    power = [terms[0] + superscript(steps)] * (settings.activation == "linear" and steps > 1)
    whole, gradient = " × ".join(terms), signed(settings.w, result, steps)
    workings = [whole, *power], [whole], power or [f"{terms[0]} × … × {terms[-1]}"]
    lines = [" = ".join([*working, gradient]) for working in workings]
    fitting = next((line for line in lines if len(line) <= letters), gradient)
    return f"{_drawn_derivative(steps)} = {veiled_label(fitting)}"


def chain_board(settings: Settings, result: Result) -> Board:
    steps, tanh = settings.steps, settings.activation == "tanh"
    shown = list(range(steps + 1)) if steps <= MOST_FACTORS else [0, 1, 2, steps - 2, steps - 1, steps]
    links = []
    for before, t in zip([0, *shown], shown, strict=False):
        factor = readable(result.factor[t - 1], 4) if tanh else exact(settings.w)
        hop = f"× {factor}" if t - before == 1 else counted(t - before, "step")
        state = fixed(result.state[t]) if tanh and steps < 100 else ""
        gradient = result.log10_gradient[steps - t], signed(settings.w, result, steps - t)
        links.append(Link(t, state, *gradient, hop, hop_is_result=tanh and t - before == 1))
    title = f"The gradient that reaches each state, going back from h<sub>{steps}</sub>"
    title += ". Each factor is w·(1 − h<sub>t</sub>²)" * tanh
    products = (_product(settings, result, letters) for letters in (WIDE_LETTERS, NARROW_LETTERS))
    return Board(
        [_picture(title, links, *products)],
        '"chain" 1fr / 1fr',
        wording.sentence(settings, result),
        wording.both_counts(settings, result),
        wording.worked(settings, result),
    )


def _typeset_matrix(matrix: Array) -> str:
    rows = r" \\ ".join(" & ".join(fixed(value, 3) for value in row) for row in matrix)
    return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"


def matrix_board(settings: Settings) -> Board:
    steps, tanh = min(settings.steps, MOST_FACTORS), settings.activation == "tanh"
    weights, slope, norms = experiment.two_units(settings, steps)
    links = [Link(t, "", size, from_log10(size, 3), f"× {sub('J', t)}") for t, size in enumerate(log10(norms))]
    back = range(steps, 0, -1)
    size, norm, bound = links[0].gradient, exact(abs(settings.w)), readable(abs(settings.w) ** steps)
    product = f"‖{_drawn_derivative(steps)}‖ = ‖{' · '.join(sub('J', t) for t in back)}‖ = {veiled_label(size)}"
    title = f"Two units: each step's Jacobian is J<sub>t</sub> = {'diag(1 − h<sub>t</sub>²)·' * tanh}W<sub>hh</sub>"
    sentence = (
        f"The norm of W<sub>hh</sub> is {norm}, so the product of the Jacobians has a norm of at most "
        f"{norm}<sup>{steps}</sup> = {bound}. Here it is <b>{size}</b>."
    )
    note = (
        "The norm ‖·‖ of a matrix is the most that it can stretch a vector. "
        + "diag(1 − h²) has each unit's tanh slope on its diagonal. " * tanh
        + veiled_html(f"Counted from h<sub>1</sub>, ‖{derivative(steps, 1)}‖ = {links[1].gradient}.")
        + f" This view stops at {steps} steps." * (steps < settings.steps)
    )
    jacobians = [coloured(f"J_{t}", "blue") for t in ("t", *back)]
    update = "W_{hh} h_{t-1} + x_t"
    worked = (
        equation(
            "h_t = " + (rf"\tanh({update})" if tanh else update),
            caption="W<sub>hh</sub> turns a vector by 60° and multiplies its length by w",
        )
        + equation(
            jacobians[0] + r" = \frac{\partial h_t}{\partial h_{t-1}}",
            "= " + r"\operatorname{diag}(1 - h_t^2)\," * tanh + "W_{hh}",
        )
        + equation(
            jacobians[1],
            "= " + _typeset_matrix(np.diag(slope[-1])) * tanh + _typeset_matrix(weights),
            caption="the last step, to three decimal places",
        )
        + equation(wording.typeset_derivative(steps, 0), "= " + " ".join(jacobians[1:]), caption="the chain rule")
    )
    return Board([_picture(title, links, product, product)], '"chain" 1fr / 1fr', sentence, note, worked)
