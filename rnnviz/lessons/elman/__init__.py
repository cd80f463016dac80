from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Prediction",
    "What does prediction alone teach?",
    paper=Paper(
        1990,
        "The simple recurrent network",
        "Elman",
        "Finding structure in time",
        "https://doi.org/10.1207/s15516709cog1402_1",
    ),
)
