from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Truncated BPTT",
    "How long must the window be?",
)
