from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Language model",
    "What does an LSTM learn from text?",
    typed=("text",),
)
