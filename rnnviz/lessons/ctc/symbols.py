"""How the CTC lesson writes and colours its symbols."""

import math
from functools import partial

import numpy as np

from rnnviz.charts.theme import GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from rnnviz.core.notation import digits_for, from_log10, readable
from rnnviz.lessons.ctc.examples import BLANK_SIGN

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
