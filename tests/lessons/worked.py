"""Doing a board's written arithmetic again from its printed numbers, for each lesson's test_arithmetic.py."""

import random
import re
from decimal import Decimal

import numpy as np

from tests.arithmetic import checked, without_mathml
from tests.every_lesson import board_of
from tests.lessons.sentences import figures_in

PLAIN = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−·×", "-0123456789-**")
FUNCTIONS = {"D": Decimal, "min": min, "max": max, "ln": Decimal.ln, "σ": lambda x: 1 / (1 + (-x).exp())}
SUM = re.compile(r"(?:(?:min|max|ln|σ|<sup>|</sup>|[-+−·×/(),. \d⁻⁰¹²³⁴⁵⁶⁷⁸⁹]))+")
RATES, SEEDS, BRIEF = [0.003, 0.03, 0.0777, 0.3], range(100), {"seeds": [1], "updates": [25]}
CELLS = ["rnn", "gru", "lstm"]


def evaluated(written):
    """In decimal, which reaches 10⁻³⁶⁶."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", re.sub("×10(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "e", written)).translate(PLAIN)
    text = re.sub(r"ln (\d+)", r"ln(\1)", re.sub("<sup>(.*?)</sup>", r"**\1", text))
    return eval(re.sub(r"[\d.]+(?:e-?\d+)?", r"D('\g<0>')", text), FUNCTIONS)


def sums_in(worked):
    """Each (expression, result) that has numbers alone on both sides of an equals sign."""
    for statement in re.split("</?p>|, against |: ", re.sub("<small>.*?</small>|</?b>", "", without_mathml(worked))):
        *earlier, result = statement.strip().split(" = ")
        if earlier and SUM.fullmatch(earlier[-1]):
            yield earlier[-1], result


def some(count, **choices):
    dice = random.Random(str(choices))
    return [{name: dice.choice(values) for name, values in choices.items()} for _ in range(count)]


def table(rng, rows, columns, low, high):
    places = rng.integers(0, 4)
    return "; ".join(" ".join(map(str, row)) for row in rng.uniform(low, high, (rows, columns)).round(places))


def letters(rng, alphabet, least, most):
    return "".join(rng.choice(list(alphabet), rng.integers(least, most + 1)))


def check_equations(lesson, view, draw, tries, fewest):
    """At `tries` settings from `draw`, the board prints at least `fewest` equations, and each works out."""
    for seed in range(tries):
        board = board_of(lesson, view=view, **draw(np.random.default_rng(seed)))
        stills = board["panels"][0].get("stills", [board])
        assert sum(map(checked, [board["worked"], *(still["sentence"] for still in stills)])) >= fewest, board["worked"]


def check_sums(lesson, queries):
    for query in queries:
        sums = list(sums_in(board_of(lesson, **query)["worked"]))
        assert sums, query
        for written, result in sums:
            (figure,) = figures_in(result)
            assert figure.is_among([evaluated(written)]), f"{written} = {result} at {query}"
