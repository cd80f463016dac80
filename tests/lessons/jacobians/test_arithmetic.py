"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import pytest

from tests.lessons.worked import check_equations


def jacobians(rng):
    return {"gain": round(rng.uniform(0.1, 2.5), 2), "steps": rng.integers(1, 99), "hidden": 4}


@pytest.mark.parametrize(("view", "draw", "tries", "fewest"), [("product", jacobians, 15, 1)])
def test_printed_operands_give_the_printed_result(view, draw, tries, fewest):
    check_equations("jacobians", view, draw, tries, fewest)
