"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import pytest

from tests.lessons.worked import check_equations, letters


def text(rng):
    return {"text": letters(rng, "etaoin ", 4, 12)}


@pytest.mark.parametrize(
    ("view", "draw", "tries", "fewest"), [("units", text, 6, 1), ("gates", text, 6, 1), ("next", text, 6, 1)]
)
def test_printed_operands_give_the_printed_result(view, draw, tries, fewest):
    check_equations("language", view, draw, tries, fewest)
