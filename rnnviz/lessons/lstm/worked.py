"""The lesson's equations, with the numbers put in."""

import numpy as np

from rnnviz.charts.equations import coloured, equation
from rnnviz.core.arrays import Array
from rnnviz.core.notation import digits_for, exact, from_log10, readable
from rnnviz.lessons.lstm.cell import number
from rnnviz.lessons.lstm.experiment import Gradients, Settings
from rnnviz.lessons.lstm.highway import MOST_HOPS, Path

F, I, G, O = map(coloured, ("f_t", "i_t", "g_t", "o_t"), ("forget", "input", "candidate", "output"))  # noqa: E741
C, C_PREV = coloured("c_t", "cell"), coloured("c_{t-1}", "cell")
H, H_PREV, U = coloured("h_t", "hidden"), coloured("h_{t-1}", "hidden"), coloured("u_t", "update")


def _given(value: float, colour: str) -> str:
    return coloured(f"({exact(value)})" if value < 0 else exact(value), colour)


def _derivative(of: str, by: str) -> str:
    return rf"\frac{{\partial {of}}}{{\partial {by}}}"


def _ends(letter: str, steps: int, colour: str) -> str:
    return _derivative(coloured(f"{letter}_{{{steps}}}", colour), coloured(f"{letter}_0", colour))


def lstm_step(s: Settings, h: float, c: float) -> str:
    f, o = _given(s.forget_gate, "forget"), _given(s.output_gate, "output")
    stored = rf"{_given(s.input_gate, 'input')} \times {_given(s.candidate, 'candidate')}"
    digits = digits_for(lambda value: s.output_gate * np.tanh(value), c, result=number, operand=number)
    new = coloured(number(c, digits), "cell")
    return (
        equation(
            rf"{C} = {F} \cdot {C_PREV} + {I} \cdot {G}",
            rf"= {f} \times {_given(s.c_prev, 'cell')} + {stored}",
            f"= {new}",
            caption="keep, and store",
        )
        + equation(
            rf"{H} = {O} \cdot \tanh({C})",
            rf"= {o} \times \tanh({new})",
            f"= {coloured(number(h), 'hidden')}",
            caption="read",
        )
        + equation(f"{_derivative(C, C_PREV)} = {F}", f"= {f}", caption="one hop back on the gradient highway")
    )


def gru_step(s: Settings, h: float) -> str:
    u = _given(s.update_gate, "update")
    return equation(
        rf"{H} = {U} \cdot {H_PREV} + (1 - {U}) \cdot {G}",
        rf"= {u} \times {_given(s.h_prev, 'hidden')} + (1 - {u}) \times {_given(s.candidate, 'candidate')}",
        f"= {coloured(number(h), 'hidden')}",
    ) + equation(f"{_derivative(H, H_PREV)} = {U}", f"= {u}", caption="one hop back, on the direct path")


def _multiplied(factors: Array) -> list[str]:
    """The factors of a short path, one to a piece."""
    if not 1 < len(factors) <= MOST_HOPS:
        return []
    digits = digits_for(np.prod, factors)
    first, *others = (coloured(readable(factor, digits), "rnn") for factor in factors)
    return [f"= {first}", *(rf"{{}} \times {factor}" for factor in others)]


def highway(s: Settings, lstm: Path, rnn: Path) -> str:
    product = rf"\prod_{{t=1}}^{{{s.steps}}}"
    slope = coloured(r"w \cdot \text{tanh′}(a_t)", "rnn")
    return equation(
        f"{_ends('c', s.steps, 'cell')} = {product} {F}",
        f"= {coloured(f'({exact(s.forget_gate)})', 'forget')}^{{{s.steps}}}",
        f"= {from_log10(lstm.log10_left[0], 3)}",
        caption="LSTM",
    ) + equation(
        f"{_ends('h', s.steps, 'rnn')} = {product} {slope}",
        *_multiplied(rnn.factors),
        f"= {from_log10(rnn.log10_left[0], 3)}",
        caption="plain RNN, where a<sub>t</sub> is the sum that goes into tanh",
    )


def whole_gradient(s: Settings, gradients: Gradients) -> str:
    product, whole = (from_log10(curve[0], 3) for curve in gradients)
    other_paths = rf"\frac{{\partial c_t}}{{\partial h_{{t-1}}}} \, {_derivative('h_{t-1}', 'c_{t-1}')}"
    return equation(
        coloured(_derivative("c_t", "c_{t-1}"), "lstm"),
        rf"= \operatorname{{diag}}({F})",
        f"{{}} + {other_paths}",
        caption="the highway, plus the paths through the hidden state and the gates",
    ) + equation(
        rf"\prod_{{t=1}}^{{{s.steps}}} {F} = {coloured(product, 'forget')},\quad",
        f"{_ends('c', s.steps, 'lstm')} = {coloured(whole, 'lstm')}",
        caption="each as a root mean square over the units, for the gradient of the sum of the last cell state",
    )
