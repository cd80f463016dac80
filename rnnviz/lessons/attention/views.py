"""The views of the attention lesson."""

from typing import Literal

from rnnviz.charts.board import Board, View, drawn_from
from rnnviz.core.plan import Plan, at_once
from rnnviz.core.settings import setting
from rnnviz.lessons.attention import example_view, experiment, lookup_view
from rnnviz.lessons.attention.experiment import DIMENSIONS, KEYS, draws
from rnnviz.lessons.attention.path_views import gradient_board, steps_board
from rnnviz.lessons.attention.scaling_views import COMPARED, softmax_board, sweep_board, variance_board

RANDOM = "Each query and each key holds dₖ random numbers with mean 0 and variance 1."
LOSS = "The loss is the sum of the output at the later of two tokens."


class Settings(experiment.Settings):
    word: Literal["them", "she"] = setting(
        "them", "Word that asks", "Its query is compared with every key.", choices={"she": "She"}
    )
    divisor: Literal["none", "root", "full"] = setting(
        "none",
        "Divide the scores by",
        "Nothing, the square root of the key size, or the key size.",
        choices={"none": "nothing", "root": "√dₖ", "full": "dₖ"},
    )


def variance_plan(s: Settings) -> Plan[Board]:
    return draws((s.d_k, COMPARED), s.seed).then(lambda drawn: variance_board(s.d_k, s.divisor, drawn))


def softmax_plan(s: Settings) -> Plan[Board]:
    return draws((s.d_k,), s.seed).then(lambda drawn: softmax_board(s.d_k, s.divisor, drawn))


def sweep_plan(s: Settings) -> Plan[Board]:
    return experiment.scaling(tuple(sorted({*DIMENSIONS, s.d_k})), s.seed).then(lambda sweep: sweep_board(s.d_k, sweep))


VIEWS = {
    "example": View(
        "Matrices",
        lambda s: at_once(lambda: example_view.board(s)),
        pinnable=False,
        task="Each token has a query, a key and a value: one row of Q, K and V. Type your own, with ; between rows.",
    ),
    "scaling": View("Every key size", sweep_plan, False, f"{RANDOM} Scaled scores are divided by √dₖ."),
    "path": View(
        "Gradient", drawn_from(gradient_board, experiment.reach), task=f"{LOSS} How far back does its gradient reach?"
    ),
    "steps": View(
        "Path", drawn_from(steps_board, experiment.reach), False, f"{LOSS} Its gradient goes back to the earlier one."
    ),
    "lookup": View("A sentence", lambda s: at_once(lambda: lookup_view.board(s.word)), pinnable=False),
    "variance": View("Variance", variance_plan, False, f"{RANDOM} How widely do their scores spread?"),
    "softmax": View("Softmax", softmax_plan, False, f"{RANDOM} Softmax turns a query's {KEYS} scores into weights."),
}
