from rnnviz.core.lesson import Lesson

LESSON = Lesson("Pitfalls", "Which bug is this?", "Four classic bugs, each run broken and then fixed.")
