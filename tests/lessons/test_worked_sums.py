"""The arithmetic written under the training and gradient-flow boards works out, from the digits that are printed."""

import random
import re
from decimal import Decimal

import pytest

from tests.every_lesson import board_of
from tests.lessons.sentences import figures_in

PLAIN = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−·×", "-0123456789-**")
FUNCTIONS = {"D": Decimal, "min": min, "max": max, "ln": Decimal.ln, "σ": lambda x: 1 / (1 + (-x).exp())}
SUM = re.compile(r"(?:(?:min|max|ln|σ|<sup>|</sup>|[-+−·×/(),. \d⁻⁰¹²³⁴⁵⁶⁷⁸⁹]))+")


def evaluated(written):
    """In decimal, which reaches 10⁻³⁶⁶."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", re.sub("×10(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "e", written)).translate(PLAIN)
    text = re.sub(r"ln (\d+)", r"ln(\1)", re.sub("<sup>(.*?)</sup>", r"**\1", text))
    return eval(re.sub(r"[\d.]+(?:e-?\d+)?", r"D('\g<0>')", text), FUNCTIONS)


def sums_in(worked):
    """Each (expression, result) that has numbers alone on both sides of an equals sign."""
    for statement in re.split("</?p>|, against |: ", re.sub("<small>.*?</small>|</?b>", "", worked)):
        *earlier, result = statement.strip().split(" = ")
        if earlier and SUM.fullmatch(earlier[-1]):
            yield earlier[-1], result


def some(count, **choices):
    dice = random.Random(str(choices))
    return [{name: dice.choice(values) for name, values in choices.items()} for _ in range(count)]


RATES, SEEDS, BRIEF = [0.003, 0.03, 0.0777, 0.3], range(100), {"seeds": [1], "updates": [25]}
CELLS = ["rnn", "gru", "lstm"]
CASES = {
    "flow": [
        {"cell": "lstm1997", "steps": 1000},
        *some(12, cell=[*CELLS, "lstm1997"], steps=[2, 7, 80, 1000], forget_bias=[-3, 2, 6], hidden=[2, 8], seed=SEEDS),
    ],
    "clipping": some(24, view=["training", "wall"], clip=["none", 0.3, 7, 1000], lr=RATES, seed=SEEDS, **BRIEF),
    "truncation": some(10, window=[1, 3, 7, 8, 128], lag=[1, 2, 7], seeds=[1], updates=[1]),
    "memory": some(
        10,
        task=["recall", "adding", "copy"],
        steps=[2, 17, 100],
        symbols=[1, 7],
        forget_bias=[-2, 0.5, 8],
        layers=[1, 7],
        entrants=["plain"],
        seeds=[1],
        updates=[1],
    ),
    "pitfalls": some(8, seed=SEEDS, **BRIEF) + some(2, view=["detach"], cell=CELLS, windows=[2, 5]),
}


@pytest.mark.parametrize("lesson", CASES)
def test_what_is_printed_gives_the_printed_result(lesson):
    for query in CASES[lesson]:
        sums = list(sums_in(board_of(lesson, **query)["worked"]))
        assert sums, query
        for written, result in sums:
            (figure,) = figures_in(result)
            assert figure.is_among([evaluated(written)]), f"{written} = {result} at {query}"


def test_a_sum_with_too_few_digits_would_be_caught():
    ((written, result),) = sums_in("<p>LSTM, fitted: 1.002<sup>999</sup> = <b>7.78</b></p>")
    assert not next(figures_in(result)).is_among([evaluated(written)])
