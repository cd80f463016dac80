"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import pytest

from tests.lessons.worked import check_equations


def unrolling(rng):
    sizes = {"steps": rng.integers(2, 8), "cut": rng.integers(1, 9), "seed": rng.integers(99)}
    return sizes | {"gain": round(rng.uniform(0.1, 3), 2), "loss": rng.choice(["last", "all"])}


def weight(rng):
    return {"w": round(rng.uniform(-1.5, 1.5), 1)}


@pytest.mark.parametrize(("view", "fewest"), [("unroll", 2), ("back", 2), ("add", 1), ("update", 1)])
def test_the_one_unit_example_works_out(view, fewest):
    check_equations("unrolling", view, weight, 15, fewest)


@pytest.mark.parametrize(
    ("view", "draw", "tries", "fewest"), [("passes", unrolling, 15, 2), ("detach", unrolling, 15, 2)]
)
def test_printed_operands_give_the_printed_result(view, draw, tries, fewest):
    check_equations("unrolling", view, draw, tries, fewest)
