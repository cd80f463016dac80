"""The views of the language lesson."""

from typing import Any

from rnnviz.charts.board import Board, View
from rnnviz.core.plan import Plan, together
from rnnviz.lessons.language import experiment
from rnnviz.lessons.language.experiment import Settings
from rnnviz.lessons.language.prediction_views import clamp_board, prediction_board
from rnnviz.lessons.language.unit_views import gates_board, search_board
from rnnviz.lessons.language.writing_view import writing_board

__all__ = ["VIEWS", "Settings"]


def view(label: str, board: Any, *measures: Any) -> View:
    """`board` takes the settings, and then the value of each measure."""

    def plan(settings: Settings) -> Plan[Board]:
        plans = together({measure: measure(settings) for measure in measures})
        return plans.then(lambda values: board(settings, *values.values()))

    return View(label, plan, pinnable=False)


VIEWS = {
    "units": view("Find a unit", search_board, experiment.reading, experiment.untrained_ranking),
    "gates": view("Its gates", gates_board, experiment.reading),
    "clamp": view("Switch it off", clamp_board, experiment.intervention),
    "next": view("The next character", prediction_board, experiment.explanation),
    "write": view("Let it write", writing_board, experiment.writing, experiment.embedding),
}
