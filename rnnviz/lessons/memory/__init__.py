from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Long-term dependencies",
    "Which networks can learn them?",
)
