from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Computational cost",
    "Is attention cheaper than an LSTM?",
)
