"""The names, the conclusion and the equations that the views of the gradient-flow lesson share."""

from functools import partial

import numpy as np

from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.limits import ROUNDS_AWAY
from rnnviz.charts.reach import line_name
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import digits_for, exact, fixed, from_log10
from rnnviz.lessons.flow import experiment
from rnnviz.lessons.flow.experiment import ComparisonSettings as Settings
from rnnviz.lessons.flow.experiment import Result

LOG_AXIS = "On the log axis, 10⁰ is 1 and 10⁻¹⁰ is 0.0000000001."


def full_name(key: str, settings: Settings) -> str:
    names = {
        "lstm": "LSTM, default initialization",
        "biased": f"LSTM, forget-gate bias {exact(settings.forget_bias or 0)}",
    }
    return names.get(key) or line_name(key, None)


def verdict(log10_gradient: float) -> str:
    return ("vanished", "usable", "exploded")[int(np.digitize(log10_gradient, (ROUNDS_AWAY, -ROUNDS_AWAY)))]


def rival(settings: Settings) -> tuple[str, str]:
    """The line that a sentence compares with the RNN's, and its name there."""
    key = "lstm" if settings.cell == "rnn" else experiment.in_focus(settings)
    names = {"lstm": "default LSTM", "biased": f"LSTM with forget-gate bias {exact(settings.forget_bias or 0)}"}
    return key, names.get(key) or line_name(key, None)


def first_input_sentence(settings: Settings, first: dict[str, Array]) -> str:
    """`first` holds each line's log10 gradient at the first input, by seed."""
    focus, name = rival(settings)
    if np.isnan([median(first[key]) for key in ("rnn", focus)]).any():
        return "The results appear as they finish."

    def outcome(key: str) -> str:
        size = float(median(first[key]))
        return f"{'is' if verdict(size) == 'usable' else 'has'} <b>{verdict(size)}</b> ({from_log10(size, 2)})"

    return f"At the first input, the RNN's gradient {outcome('rnn')}. In the {name}, it {outcome(focus)}."


def worked(settings: Settings, results: dict[str, Result]) -> str:
    """The RNN's product of Jacobians, the way along the gates of the line in focus, and each line's fitted factor."""
    focus, back = experiment.in_focus(settings), settings.steps - 1
    jacobians = rf"J_{{{settings.steps}}} \cdots J_2" if back > 1 else ("I", "J_2")[back]
    text = equation(
        rf"\frac{{\partial h_{{{settings.steps}}}}}{{\partial h_1}} = " + coloured(jacobians, "rnn") + ",",
        coloured("J_t", "rnn") + r" = \operatorname{diag}(1 - h_t^2)\,W_{hh}",
        caption="the RNN, counted from h<sub>1</sub>: T − 1 Jacobians. From h<sub>0</sub> there are T",
    )
    if focus != "rnn" and back:
        state, gate = ("h", "u") if focus == "gru" else ("c", "f")
        text += equation(
            rf"\frac{{\partial {state}_{{{settings.steps}}}}}{{\partial {state}_1}} \approx "
            + coloured(rf"\prod_{{t=2}}^{{{settings.steps}}} {gate}_t", focus),
            f"= {from_log10(results[focus].log10_cell_path[0], 3)}",
            caption=f"{full_name(focus, settings)}: its {'update' if focus == 'gru' else 'forget'} gates alone, "
            "as a root mean square over the units",
        )
    for key, result in results.items() if back else ():
        rate, gradient = result.decay_per_step, result.log10_input_gradient
        places = digits_for(
            lambda rate: back * np.log10(rate), rate, result=partial(from_log10, digits=3), operand=fixed
        )
        text += equation(
            f"{coloured(fixed(rate, places), key)}^{{{back}}} = {from_log10(back * np.log10(rate), 3)}",
            caption=f"{full_name(key, settings)}: the fitted factor, over all steps. From the last input to the first, "
            f"the measured factor is {from_log10(gradient[0] - gradient[-1], 3)}",
        )
    return text
