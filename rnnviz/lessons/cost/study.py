"""The cost lesson's self-check question."""

from random import Random

from rnnviz.core.study import Link, Question


def serial_steps(dice: Random) -> Question:
    steps, batch = dice.randint(5, 90) * 10, dice.choice([8, 16, 32, 64])
    return Question(
        f"One LSTM layer reads a batch of {batch} sequences of {steps} tokens, on as many processors as you like. "
        "How many steps have to run one after another?",
        steps,
        "each state needs the one before, where attention does all the positions at once",
        {steps * batch: "The sequences of a batch run side by side.", 1: "That is attention."},
        Link("cost", {"steps": steps}),
    )


QUESTIONS = {"Why attention": [serial_steps]}
