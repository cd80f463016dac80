from rnnviz.core.lesson import Lesson, Paper

LESSON = Lesson(
    "Parallel scan",
    "Can a recurrence run in parallel?",
    paper=Paper(
        2023,
        "Mamba: recurrence returns",
        "Gu and Dao",
        "Mamba: linear-time sequence modeling with selective state spaces",
        "https://arxiv.org/abs/2312.00752",
    ),
)
