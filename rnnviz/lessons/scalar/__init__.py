from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "Vanishing and exploding gradients",
    "What does one weight do?",
    invitation="A recurrent network learns from a gradient, an error signal that travels back through its steps. "
    "Each step multiplies it by the same weight. If little arrives, early inputs teach it nothing. "
    "<b>Drag the weight.</b>",
)
