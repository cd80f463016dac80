"""The views of the clipping lesson."""

from typing import Literal

from rnnviz.charts.board import Board, View, drawn_from
from rnnviz.core.settings import setting
from rnnviz.lessons.clipping import experiment, spike, wall
from rnnviz.lessons.clipping.loss_views import task_board, training_board
from rnnviz.lessons.clipping.reach_view import reach_board
from rnnviz.lessons.clipping.spike_view import spike_board
from rnnviz.lessons.clipping.vector_view import vector_board
from rnnviz.lessons.clipping.wall_view import wall_board

NORMS = (0.001, 0.01, 0.1, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 10.0, 100.0, 1000.0)


class Settings(experiment.Settings):
    norm: float = setting(5.0, "Gradient norm", "The length of the arrow in the vector view.", 1e-6, 1e6, stops=NORMS)
    direction: Literal["4:3", "3:4", "12:5", "5:12", "8:15"] = setting(
        "4:3", "Direction", "The ratio of that arrow's two entries."
    )


def example_board(settings: Settings) -> Board:
    return vector_board(settings.direction, settings.norm, settings.clip, settings.lr)


VIEWS = {
    "training": View("Training", drawn_from(training_board, experiment.comparison)),
    "task": View("The task", drawn_from(task_board, experiment.comparison)),
    "spike": View("One spike", drawn_from(spike_board, spike.plan), pinnable=False),
    "vector": View(
        "Clipping a vector",
        drawn_from(example_board),
        pinnable=False,
        task="A gradient is a vector with one entry for each weight. This example has two entries. Clipping "
        "compares its norm with the threshold, which is the radius of the circle.",
    ),
    "reach": View(
        "What it does not fix",
        drawn_from(reach_board, experiment.plan),
        task="A network is trained to add up a sequence of numbers. In a correct sum, raising any input by 1 "
        "raises the answer by 1. The chart shows the effect that each input really has.",
    ),
    "wall": View(
        "The wall",
        drawn_from(wall_board, wall.comparison),
        task="A tiny RNN has one weight and one bias. The surface is its loss for each pair of values. Gradient "
        "descent walks downhill on it, without and with clipping.",
    ),
}
