from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "LSTM cell",
    "How do gates make a gradient highway?",
)
