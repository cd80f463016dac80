"""The views of the language lesson."""

from typing import Any

from rnnviz.experiments import language
from rnnviz.experiments.language import Settings
from rnnviz.experiments.plan import Plan, together
from rnnviz.figures.board import Board, View
from rnnviz.figures.language_predictions import clamp_board, prediction_board
from rnnviz.figures.language_units import gates_board, search_board
from rnnviz.figures.language_writing import writing_board

__all__ = ["VIEWS", "Settings"]


def view(label: str, board: Any, *measures: Any) -> View:
    """`board` takes the settings, and then the value of each measure."""

    def plan(settings: Settings) -> Plan[Board]:
        plans = together({measure: measure(settings) for measure in measures})
        return plans.then(lambda values: board(settings, *values.values()))

    return View(label, plan, pinnable=False)


VIEWS = {
    "units": view("Find a unit", search_board, language.reading, language.untrained_ranking),
    "gates": view("Its gates", gates_board, language.reading),
    "clamp": view("Switch it off", clamp_board, language.intervention),
    "next": view("The next character", prediction_board, language.explanation),
    "write": view("Let it write", writing_board, language.writing, language.embedding),
}
