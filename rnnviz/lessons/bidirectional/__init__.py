from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Bidirectional RNN",
    "What if the clue comes later?",
    paper=Paper(
        1997,
        "Reading both ways",
        "Schuster and Paliwal",
        "Bidirectional recurrent neural networks",
        "https://doi.org/10.1109/78.650093",
    ),
)
