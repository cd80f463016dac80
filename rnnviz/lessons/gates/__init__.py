from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "LSTM gates",
    "What does a trained network do with them?",
    paper=Paper(
        1997,
        "The LSTM",
        "Hochreiter and Schmidhuber",
        "Long short-term memory",
        "https://doi.org/10.1162/neco.1997.9.8.1735",
    ),
)
