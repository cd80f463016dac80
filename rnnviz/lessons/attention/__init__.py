from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Attention",
    "Why did attention take over?",
    "Work one example by hand, and see that any position is one step from any other.",
    live=("d_k",),
    paper=Paper(
        2017, "The transformer", "Vaswani et al.", "Attention is all you need", "https://arxiv.org/abs/1706.03762"
    ),
)
