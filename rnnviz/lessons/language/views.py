"""The views of the language lesson."""

from rnnviz.charts.board import View, drawn_from
from rnnviz.lessons.language import experiment
from rnnviz.lessons.language.experiment import Settings
from rnnviz.lessons.language.prediction_views import clamp_board, prediction_board
from rnnviz.lessons.language.unit_views import gates_board, search_board
from rnnviz.lessons.language.writing_view import writing_board

__all__ = ["VIEWS", "Settings"]


VIEWS = {
    "units": View("Find a unit", drawn_from(search_board, experiment.reading, experiment.untrained_ranking), False),
    "gates": View("Its gates", drawn_from(gates_board, experiment.reading), pinnable=False),
    "clamp": View("Switch it off", drawn_from(clamp_board, experiment.intervention), pinnable=False),
    "next": View("The next character", drawn_from(prediction_board, experiment.explanation), pinnable=False),
    "write": View("Let it write", drawn_from(writing_board, experiment.writing, experiment.embedding), pinnable=False),
}
