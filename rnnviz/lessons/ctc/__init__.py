from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "CTC",
    "How do frames of speech become a word?",
    paper=Paper(
        2006,
        "Learning with no alignment",
        "Graves et al.",
        "Connectionist temporal classification",
        "https://doi.org/10.1145/1143844.1143891",
    ),
)
