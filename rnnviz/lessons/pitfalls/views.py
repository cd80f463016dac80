"""The boards of the pitfalls lesson: for each bug, its symptom, its measurement, and the line that differs."""

from rnnviz.charts.board import View, drawn_from
from rnnviz.lessons.pitfalls import experiment
from rnnviz.lessons.pitfalls.experiment import Settings
from rnnviz.lessons.pitfalls.forgetting_view import forgetting_board
from rnnviz.lessons.pitfalls.nan_view import nan_board
from rnnviz.lessons.pitfalls.pytorch_views import detach_board, padding_board

__all__ = ["VIEWS", "Settings"]

VIEWS = {
    "nan": View("The loss goes NaN", drawn_from(nan_board, experiment.explosion), pinnable=False),
    "forgetting": View("Early inputs do nothing", drawn_from(forgetting_board, experiment.forgetting)),
    "detach": View("No detach", drawn_from(detach_board, experiment.carrying), pinnable=False),
    "padding": View("Padding", drawn_from(padding_board, experiment.padded), pinnable=False),
}
