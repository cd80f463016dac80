from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Jacobians",
    "What changes when the weight is a matrix?",
)
