from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Common pitfalls",
    "How do you recognize a bug?",
)
