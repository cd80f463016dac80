"""The seq2seq lesson's exercise and self-check question."""

from random import Random

import numpy as np

from rnnviz.core.notation import percent
from rnnviz.core.study import Exercise, Link, Outcome, Question
from rnnviz.lessons.seq2seq.experiment import SIZES, Result, Settings, plan


def _longer_strings(result: Result) -> Outcome:
    right = dict(zip(result.lengths, np.median(result.exact[1], axis=0), strict=True))
    return Outcome(
        0 if right[16] > 0.75 else 1 if right[16] > 0.25 else 2,
        f"With attention it gets <b>{percent(right[12])}</b> of the strings of 12 letters right, and "
        f"<b>{percent(right[16])}</b> of 16. Attention removes the bottleneck, but the model still has to work out "
        "where to look, and it learned that for 12 places.",
    )


def bottleneck(dice: Random) -> Question:
    steps, hidden = dice.randint(10, 80), dice.choice(SIZES)
    return Question(
        f"An LSTM encoder of {hidden} units reads {steps} words, and hands its whole state to the decoder. "
        "With no attention, how many numbers reach the decoder?",
        2 * hidden,
        f"only the last h and c are handed over, {hidden} numbers each, however long the input",
        {
            hidden: "That is h alone, as a GRU would hand over. An LSTM also has its cell state c.",
            steps * hidden: "That is what attention would let it see.",
            2 * steps * hidden: "Only the last state is handed over, not one for each word.",
        },
        Link("seq2seq", {"hidden": hidden}),
    )


EXERCISES = {
    "longer": Exercise(
        "Longer strings",
        "An encoder and decoder with attention learn to reverse up to 12 letters. How many strings of 16 come out "
        "wholly right?",
        ["Nearly all", "About half", "Hardly any"],
        Link("seq2seq", {"view": "bottleneck"}),
        lambda: plan(Settings()).then(_longer_strings),
    ),
}
QUESTIONS = {"Why attention": [bottleneck]}
