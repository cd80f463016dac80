from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Gradient clipping",
    "What stops an exploding gradient?",
    paper=Paper(
        2013,
        "Gradient clipping",
        "Pascanu, Mikolov and Bengio",
        "On the difficulty of training recurrent neural networks",
        "https://arxiv.org/abs/1211.5063",
    ),
)
