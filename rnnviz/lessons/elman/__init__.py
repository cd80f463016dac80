from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Elman network",
    "Can an RNN discover words and word classes?",
    paper=Paper(
        1990,
        "The simple recurrent network",
        "Elman",
        "Finding structure in time",
        "https://doi.org/10.1207/s15516709cog1402_1",
    ),
)
