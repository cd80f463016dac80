"""The boards of the pitfalls lesson: for each bug, its symptom, its measurement, and the line that differs."""

from rnnviz.charts.board import View, drawn_from
from rnnviz.lessons.pitfalls import experiment
from rnnviz.lessons.pitfalls.experiment import SUMMED, Settings
from rnnviz.lessons.pitfalls.forgetting_view import forgetting_board
from rnnviz.lessons.pitfalls.nan_view import late_board, nan_board
from rnnviz.lessons.pitfalls.pytorch_views import detach_board, padding_board

__all__ = ["VIEWS", "Settings"]

EXPLODING = f"An RNN learns to add {SUMMED} numbers, and its loss explodes."
VIEWS = {
    "nan": View(
        "Two fixes for NaN",
        drawn_from(nan_board, experiment.explosion),
        pinnable=False,
        task=f"{EXPLODING} Compare two fixes: gradient clipping, and a lower learning rate.",
    ),
    "late": View(
        "Clipping too late",
        drawn_from(late_board, experiment.explosion),
        pinnable=False,
        task=f"{EXPLODING} Can gradient clipping repair the run if it starts late?",
    ),
    "forgetting": View(
        "Early inputs do nothing",
        drawn_from(forgetting_board, experiment.forgetting),
        task="The target is the first number of a sequence plus the last one. Does the network remember the first?",
    ),
    "detach": View(
        "No detach",
        drawn_from(detach_board, experiment.carrying),
        pinnable=False,
        task="A long sequence is trained in windows, and the state passes from each to the next. Must it be detached?",
    ),
    "padding": View(
        "Padding",
        drawn_from(padding_board, experiment.padded),
        pinnable=False,
        task="Short sequences are filled with zeros, to fit in one batch. Do the zeros change the final state?",
    ),
}
