from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Encoder and decoder",
    "Does a whole word fit in one state?",
    paper=Paper(
        2014,
        "A decoder that looks back",
        "Bahdanau, Cho and Bengio",
        "Neural machine translation by jointly learning to align and translate",
        "https://arxiv.org/abs/1409.0473",
    ),
)
