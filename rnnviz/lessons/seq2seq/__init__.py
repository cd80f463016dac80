from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Seq2seq",
    "Does a sequence fit in one vector?",
    paper=Paper(
        2014,
        "A decoder that looks back",
        "Bahdanau, Cho and Bengio",
        "Neural machine translation by jointly learning to align and translate",
        "https://arxiv.org/abs/1409.0473",
    ),
)
