"""The LSTM lesson's self-check question."""

import math
from random import Random

from rnnviz.core.notation import exact
from rnnviz.core.study import Link, Question, written_sum


def _tenths(dice: Random, low: int, high: int) -> float:
    return dice.choice([each for each in range(low, high + 1) if each]) / 10


def lstm_step(dice: Random) -> Question:
    (f, i, o), g, before = (_tenths(dice, 1, 9) for _ in range(3)), _tenths(dice, -9, 9), _tenths(dice, -25, 25)
    c, swapped = round(f * before + i * g, 10), i * before + f * g
    return Question(
        f"An LSTM unit has cell state {exact(before)}. Its gates are f = {f}, i = {i} and o = {o}, and its candidate "
        f"is g = {exact(g)}. What is its next hidden state h?",
        o * math.tanh(c),
        f"c = f·c + i·g = {written_sum(f * before, i * g)} = {written_sum(c)}, and then h = o·tanh c",
        {
            c: "That is the cell state. The hidden state is o·tanh c.",
            o * c: "That leaves out the tanh.",
            o * math.tanh(swapped): "The forget gate scales the old state, and the input gate the candidate.",
        },
        Link("lstm", {"forget_gate": f, "input_gate": i, "output_gate": o, "candidate": g, "c_prev": before}),
    )


QUESTIONS = {"LSTM": [lstm_step]}
