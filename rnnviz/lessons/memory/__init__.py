from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "The race",
    "Which network learns a long dependency?",
)
