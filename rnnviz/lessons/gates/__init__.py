from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Gates",
    "What do an LSTM's gates do?",
    paper=Paper(
        1997,
        "The LSTM",
        "Hochreiter and Schmidhuber",
        "Long short-term memory",
        "https://doi.org/10.1162/neco.1997.9.8.1735",
    ),
)
