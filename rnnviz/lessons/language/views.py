"""The views of the language lesson."""

from rnnviz.charts.board import View, drawn_from
from rnnviz.lessons.language import experiment
from rnnviz.lessons.language.experiment import Settings
from rnnviz.lessons.language.prediction_views import clamp_board, prediction_board
from rnnviz.lessons.language.task_view import task_board
from rnnviz.lessons.language.unit_views import gates_board, search_board
from rnnviz.lessons.language.writing_view import embedding_board, writing_board

__all__ = ["VIEWS", "Settings"]

MODEL = "An LSTM was trained to predict the next character."
VIEWS = {
    "units": View(
        "Find a unit",
        drawn_from(search_board, experiment.reading, experiment.untrained_ranking),
        pinnable=False,
        task=f"{MODEL} Does one of its units keep track of a feature of the text? Click a bar to see that unit.",
    ),
    "gates": View(
        "Its gates",
        drawn_from(gates_board, experiment.reading),
        pinnable=False,
        task=f"{MODEL} The colour shows one gate or state of one unit, while it reads the text.",
    ),
    "clamp": View(
        "Switch it off",
        drawn_from(clamp_board, experiment.intervention),
        pinnable=False,
        task=f"{MODEL} Switch units off, or hold one of their gates still. Click a character to see its probability.",
    ),
    "predict": View("Predict", drawn_from(task_board, experiment.continuation), pinnable=False),
    "next": View(
        "Surprise",
        drawn_from(prediction_board, experiment.explanation),
        pinnable=False,
        task=f"{MODEL} Click a character to see its probability, and which earlier characters that depends on.",
    ),
    "write": View(
        "Let it write",
        drawn_from(writing_board, experiment.writing),
        pinnable=False,
        task=f"{MODEL} It writes by picking a character from its own prediction, and reading that next.",
    ),
    "embedding": View(
        "Embedding",
        drawn_from(embedding_board, experiment.embedding),
        pinnable=False,
        task=f"{MODEL} It reads each character as a learned vector, which is called an embedding.",
    ),
}
