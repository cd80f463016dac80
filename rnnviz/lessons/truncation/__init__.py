from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Truncation",
    "How long must the window be?",
    "Truncated BPTT cuts the gradient at each window's edge. See which targets lose their source.",
)
