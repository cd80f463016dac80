"""The boards of the pitfalls lesson: for each bug, its symptom, its measurement, and the line that differs."""

from functools import partial

from rnnviz.experiments import pitfalls
from rnnviz.experiments.pitfalls import Settings
from rnnviz.figures.board import View
from rnnviz.figures.pitfalls_forgetting import forgetting_board
from rnnviz.figures.pitfalls_nan import nan_board
from rnnviz.figures.pitfalls_pytorch import detach_board, padding_board

__all__ = ["VIEWS", "Settings"]

VIEWS = {
    "nan": View("The loss goes NaN", lambda s: pitfalls.explosion(s).then(partial(nan_board, s)), pinnable=False),
    "forgetting": View("Early inputs do nothing", lambda s: pitfalls.forgetting(s).then(partial(forgetting_board, s))),
    "detach": View("No detach", lambda s: pitfalls.carrying(s).then(partial(detach_board, s)), pinnable=False),
    "padding": View("Padding", lambda s: pitfalls.padded(s).then(partial(padding_board, s)), pinnable=False),
}
