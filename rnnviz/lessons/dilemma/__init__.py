from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Memory versus gradient",
    "Can one unit both remember and learn?",
    paper=Paper(
        1994,
        "Why gradients vanish",
        "Bengio, Simard and Frasconi",
        "Learning long-term dependencies with gradient descent is difficult",
        "https://doi.org/10.1109/72.279181",
    ),
)
