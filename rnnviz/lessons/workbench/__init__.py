from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Workbench",
    "Why will my network not learn?",
    "Train on your own data, or open your own PyTorch model, and diagnose it.",
)
