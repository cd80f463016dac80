"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import pytest

from tests.lessons.worked import check_equations


def cost(rng):
    return {"steps": int(2 ** rng.uniform(0, 18)), "hidden": int(2 ** rng.uniform(3, 12))}


@pytest.mark.parametrize(
    ("view", "draw", "tries", "fewest"),
    [("training", cost, 10, 2), ("generating", cost, 10, 1), ("parallel", cost, 5, 1)],
)
def test_printed_operands_give_the_printed_result(view, draw, tries, fewest):
    check_equations("cost", view, draw, tries, fewest)
