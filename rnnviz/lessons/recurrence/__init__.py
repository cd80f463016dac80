from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Recurrence",
    "How does an RNN remember what it has read?",
)
