from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Cost",
    "What does each design pay?",
    "Serial steps, operations and memory, in training and when generating.",
    live=("steps", "hidden"),
)
