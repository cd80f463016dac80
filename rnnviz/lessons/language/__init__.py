from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Language",
    "What does a language model keep track of?",
    "Type anything into a character LSTM, find its units, and switch them off.",
    typed=("text",),
)
