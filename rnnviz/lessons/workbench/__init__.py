from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Workbench",
    "Why will my network not learn?",
)
