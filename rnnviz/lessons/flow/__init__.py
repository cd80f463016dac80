from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Gradient flow",
    "How far back does a gradient reach?",
    "An RNN, a GRU and an LSTM on one chart, and what a forget-gate bias changes.",
    live=("forget_bias", "steps"),
)
