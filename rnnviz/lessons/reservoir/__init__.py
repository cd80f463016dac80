from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Reservoir",
    "What does an untrained network remember?",
    live=("radius", "delay"),
)
