from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Cost",
    "What does each design pay?",
    live=("steps", "hidden"),
)
