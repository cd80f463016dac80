from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Attention",
    "How can a word look directly at any other word?",
    paper=Paper(
        2017, "The transformer", "Vaswani et al.", "Attention is all you need", "https://arxiv.org/abs/1706.03762"
    ),
)
