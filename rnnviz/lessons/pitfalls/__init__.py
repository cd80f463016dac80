from rnnviz.core.lesson import Lesson

LESSON = Lesson("pitfalls", "Pitfalls", "Which bug is this?", "Four classic bugs, each run broken and then fixed.")
