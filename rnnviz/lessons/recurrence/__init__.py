from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "The loop",
    "What is a hidden state?",
)
