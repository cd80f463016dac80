"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import re

from tests.every_lesson import board_of
from tests.lessons.sentences import figures_in
from tests.lessons.worked import CELLS, SEEDS, evaluated, some, sums_in


def test_what_is_printed_gives_the_printed_result():
    queries = [
        {"cell": "lstm1997", "steps": 1000},
        *some(12, cell=[*CELLS, "lstm1997"], steps=[2, 7, 80, 1000], forget_bias=[-3, 2, 6], hidden=[2, 8], seed=SEEDS),
    ]
    for query in queries:
        powers = list(sums_in(board_of("flow", **query)["worked"]))
        assert len(powers) >= 4, query
        for power, result in powers:
            (figure,) = figures_in(result)
            assert figure.is_among([evaluated(re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"<sup>\g<0></sup>", power))]), (power, result)
