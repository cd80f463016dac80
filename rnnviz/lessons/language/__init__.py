from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Language",
    "What does a language model keep track of?",
    typed=("text",),
)
