from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Truncation",
    "How long must the window be?",
)
