from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "One weight",
    "Why do gradients vanish or explode?",
    "One weight, multiplied in once a step. The whole problem fits in a single number.",
    live=("w", "steps"),
)
