from rnnviz.core.lesson import Lesson

LESSON = Lesson(
    "LSTM cell",
    "How do gates make a gradient highway?",
    live=("forget_gate", "input_gate", "output_gate", "steps", "w", "forget_bias", "update_gate", "candidate"),
)
