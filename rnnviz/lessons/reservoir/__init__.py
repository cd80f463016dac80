from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Reservoir computing",
    "What does an untrained RNN remember?",
)
