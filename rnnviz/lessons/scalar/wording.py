"""The numbers, the conclusion and the equations that the views of the one-weight lesson share."""

import numpy as np

from rnnviz.charts.equations import coloured, equation, folded
from rnnviz.charts.limits import lost_in
from rnnviz.charts.veil import veiled_html
from rnnviz.core.arrays import log10
from rnnviz.core.notation import counted, digits_apart, digits_for, exact, from_log10, readable
from rnnviz.lessons.scalar import experiment, reference
from rnnviz.lessons.scalar.experiment import Result, Settings

MOST_FACTORS = 5  # that are all written out
W = coloured("w", "blue")


def derivative(last: object, first: object) -> str:
    return f"∂h<sub>{last}</sub>/∂h<sub>{first}</sub>"


def typeset_derivative(last: object, first: object) -> str:
    return coloured(rf"\frac{{\partial h_{{{last}}}}}{{\partial h_{{{first}}}}}", "vermilion")


def off_one(log10_size: float, least: int) -> int:
    """Enough digits that a size which is not 1 is not printed as 1."""
    return digits_apart(10**log10_size, 1, least=least) if abs(log10_size) < 1 else least


def signed(w: float, result: Result, back: int, digits: int = 4) -> str:
    """∂h_T/∂h_{T−back}. Each of its factors has the sign of w."""
    size = result.log10_gradient[back]
    return from_log10(size, off_one(size, digits), negative=w < 0 and back % 2 == 1)


def verdict(log10_gradient: float) -> str:
    return ("vanishing", "steady", "exploding")[int(np.digitize(log10_gradient, (-1e-12, 1e-12)))]


def factors(settings: Settings, result: Result, back: int) -> list[str]:
    """The last `back` factors, from the last step back. Of a long product, the first three, "…" and the last."""
    values, digits = result.factor[::-1][:back], 4
    if back > MOST_FACTORS:
        values = values[[0, 1, 2, -1]]
    elif settings.activation == "tanh":
        digits = digits_for(
            np.prod, values, result=lambda value: readable(value, off_one(float(log10(value)), 4)), least=4
        )
    terms = [exact(settings.w) if settings.activation == "linear" else readable(value, digits) for value in values]
    terms = [f"({term})" if settings.w < 0 else term for term in terms]
    return terms if back <= MOST_FACTORS else [*terms[:3], "…", terms[3]]


def sentence(settings: Settings, result: Result) -> str:
    if settings.w == 0:
        return "With w = 0, nothing passes from one step to the next, so the gradient is <b>exactly 0</b>."
    total, flips = result.log10_gradient[-1], settings.w < 0
    verbs = (
        "vanishes to",
        "shrinks to",
        "keeps its size and ends at" if flips else "stays at",
        "grows to",
        "explodes to",
    )
    verb = verbs[int(np.digitize(total, (-3, -1e-12, 1e-12, 3)))]
    outcome = f"after {counted(settings.steps, 'step')} it <b>{verb} {signed(settings.w, result, settings.steps)}</b>."
    outcome += " It flips sign at every step." * flips
    if settings.activation == "linear":
        return f"Each step back multiplies the gradient by {exact(settings.w)}, so {outcome}"
    typical = from_log10(total / settings.steps, off_one(total / settings.steps, 2), negative=flips)
    opening = "The large weight saturates tanh. A" if abs(settings.w) > 1 and total < 0 else "With tanh, a"
    return f"{opening} typical step multiplies the gradient by {typical}, so {outcome}"


def both_counts(settings: Settings, result: Result) -> str:
    """A note that gives the gradient from h_0 and from h_1, since textbooks count from either."""
    steps = settings.steps
    return veiled_html(
        f"Counted from h<sub>0</sub>, the product has {counted(steps, 'factor')}. Counted from h<sub>1</sub>, it has "
        f"{steps - 1:,}: {derivative(steps, 1)} = {signed(settings.w, result, steps - 1)}."
    )


def _handout_table(settings: Settings) -> str:
    runs = {steps: experiment.run(settings.but(steps=steps)) for steps in reference.SCALAR_STEPS}
    rows = ""
    for first, source in enumerate(("the lecture notes and the tanh table", "the linear table")):
        cells = [
            f"<td>{signed(settings.w, run, steps - first, 5 if 0 < run.log10_gradient[steps - first] < 1 else 4)}</td>"
            for steps, run in runs.items()
        ]
        rows += f"<tr><th>{derivative('T', first)}, as in {source}</th>{''.join(cells)}</tr>"
    table = f"<table><tr><td></td>{''.join(f'<th>T = {steps}</th>' for steps in runs)}</tr>{rows}</table>"
    return folded("For instructors: the handout's rows for this weight", table)


def worked(settings: Settings, result: Result) -> str:
    linear, steps = settings.activation == "linear", settings.steps
    update = rf"{W} \cdot h_{{t-1}} + x_t"
    lines = [
        equation(
            "h_t = " + (update if linear else rf"\tanh({update})"),
            caption=f"with w = {exact(settings.w)}, random inputs x, and h<sub>0</sub> = 0",
        ),
        equation(
            r"\frac{\partial h_t}{\partial h_{t-1}} = " + W + r" \cdot (1 - h_t^2)" * (not linear),
            caption="the factor of one step",
        ),
    ]
    for first in (0, 1):
        back = steps - first
        terms = [coloured(term.replace("…", r"\cdots"), "blue") for term in factors(settings, result, back)]
        lines.append(
            equation(
                typeset_derivative(steps, first),
                *[f"= {W}^{{{back}}}"] * linear,
                *(("= " if at == 0 else r"{} \times ") + term for at, term in enumerate(terms)),
                f"= {signed(settings.w, result, back)}",
                caption=f"counted from h<sub>{first}</sub>: {counted(back, 'factor')}."
                + lost_in(result.log10_gradient[back]),
            )
        )
    return "".join(lines) + _handout_table(settings)
