"""The boards of the pitfalls lesson: for each bug, its symptom, its measurement, and the line that differs."""

from functools import partial

from rnnviz.charts.board import View
from rnnviz.lessons.pitfalls import experiment
from rnnviz.lessons.pitfalls.experiment import Settings
from rnnviz.lessons.pitfalls.forgetting_view import forgetting_board
from rnnviz.lessons.pitfalls.nan_view import nan_board
from rnnviz.lessons.pitfalls.pytorch_views import detach_board, padding_board

__all__ = ["VIEWS", "Settings"]

VIEWS = {
    "nan": View("The loss goes NaN", lambda s: experiment.explosion(s).then(partial(nan_board, s)), pinnable=False),
    "forgetting": View(
        "Early inputs do nothing", lambda s: experiment.forgetting(s).then(partial(forgetting_board, s))
    ),
    "detach": View("No detach", lambda s: experiment.carrying(s).then(partial(detach_board, s)), pinnable=False),
    "padding": View("Padding", lambda s: experiment.padded(s).then(partial(padding_board, s)), pinnable=False),
}
