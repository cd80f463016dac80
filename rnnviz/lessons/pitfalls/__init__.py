from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Pitfalls",
    "Which bug is this?",
)
