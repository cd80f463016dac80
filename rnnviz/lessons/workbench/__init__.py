from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Workbench",
    "Can a network learn your own data?",
)
