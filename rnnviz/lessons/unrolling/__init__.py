from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Backpropagation through time",
    "How does an RNN learn?",
    paper=Paper(
        1990,
        "Backpropagation through time",
        "Werbos",
        "Backpropagation through time: what it does and how to do it",
        "https://doi.org/10.1109/5.58337",
    ),
)
