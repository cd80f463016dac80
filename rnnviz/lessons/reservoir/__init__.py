from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Reservoir",
    "What does an untrained network remember?",
    "Random recurrent weights, and only the read-out fitted.",
    live=("radius", "delay"),
)
