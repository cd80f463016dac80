from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Gradient flow",
    "How far back does a gradient reach?",
)
