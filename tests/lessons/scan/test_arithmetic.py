"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import pytest

from tests.lessons.worked import check_equations


def scan(rng):
    return {"seed": rng.integers(99)}


@pytest.mark.parametrize(
    ("view", "draw", "tries", "fewest"), [("tree", scan, 10, 2), ("rwkv", scan, 10, 1), ("totals", scan, 3, 1)]
)
def test_printed_operands_give_the_printed_result(view, draw, tries, fewest):
    check_equations("scan", view, draw, tries, fewest)
