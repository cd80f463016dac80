"""How the CTC lesson writes and colours its symbols, probabilities and counts."""

import math
from functools import partial

import numpy as np

from rnnviz.charts.equations import equation
from rnnviz.charts.theme import GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from rnnviz.core.notation import digits_for, from_log10, readable
from rnnviz.lessons.ctc.examples import BLANK_SIGN, alignments_of
from rnnviz.models.ctc import frames_needed

PALETTE = (ORANGE, GREEN, PURPLE, SKY, VERMILION)


def colours_of(symbols: str) -> dict[str, str]:
    """Grey for the blank, and a colour for each letter in the order that they come."""
    letters = dict.fromkeys(symbols.replace(BLANK_SIGN, ""))
    return {BLANK_SIGN: GREY} | {letter: PALETTE[index % len(PALETTE)] for index, letter in enumerate(letters)}


def drawn(symbol: str) -> str:
    """A symbol as it is drawn. A hyphen is too short to see from the back of a room."""
    return "–" if symbol == BLANK_SIGN else symbol


def typed(frames: str) -> str:
    return f'<span class="typed">{frames}</span>'


def in_quotes(word: str) -> str:
    return f"“{word}”" if word else "nothing"


def probability_digits(loss: float, loss_digits: int = 3) -> int:
    """How many digits P needs for −ln P to give the loss as it is printed."""
    return digits_for(lambda p: -np.log(p), math.exp(-loss), result=partial(readable, digits=loss_digits))


def probability(loss: float, loss_digits: int = 3) -> str:
    return from_log10(-loss / math.log(10), probability_digits(loss, loss_digits))


def alignments_equation(frames: int, word: str) -> str:
    letters = len(word)
    doubles = frames_needed(word) - letters
    return equation(
        r"\text{alignments} = \binom{T + U - D}{2U}",
        rf"= \binom{{{frames} + {letters} - {doubles}}}{{{2 * letters}}}",
        f"= {alignments_of(word, frames):,}",
        caption="T counts the frames, U the letters of the word, and D its double letters.",
    )


def loss_equation(loss: float, digits: int = 3) -> str:
    numbers = rf"= -\ln {probability(loss, digits)} = {readable(loss, digits)}" if math.isfinite(loss) else r"= \infty"
    return equation(r"\text{loss} = -\ln P", numbers)
