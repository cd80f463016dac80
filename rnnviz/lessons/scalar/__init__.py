from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Vanishing and exploding gradients",
    "What does one weight do?",
    live=("w", "steps"),
    invitation="A recurrent network learns from a gradient that travels back through every step. "
    "Each step multiplies it by the same weight. <b>Drag the weight</b>, and see how much gradient arrives.",
)
