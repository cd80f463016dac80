"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import pytest

from tests.lessons.worked import check_equations


@pytest.mark.parametrize(
    ("view", "draw", "tries", "fewest"),
    [("letters", lambda rng: {"updates": 2, "seeds": 1, "seed": rng.integers(99)}, 3, 1)],
)
def test_printed_operands_give_the_printed_result(view, draw, tries, fewest):
    check_equations("elman", view, draw, tries, fewest)
