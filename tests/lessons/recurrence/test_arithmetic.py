"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import re

import pytest

from tests.every_lesson import board_of
from tests.lessons.worked import (
    check_equations,
    letters,
)


def recurrence(rng):
    sizes = {name: rng.integers(1, 4) for name in ("layers", "layer", "units", "inputs", "hidden", "seed")}
    return sizes | {"sequence": letters(rng, "abcdefg", 1, 4), "directions": rng.choice(["one", "two"])}


def one_unit(rng):
    return {name: rng.uniform(-1, 1, 1).round(rng.integers(1, 4)).item() for name in ("w_hh", "w_xh", "b")}


@pytest.mark.parametrize(
    ("view", "draw", "tries", "fewest"),
    [
        ("steps", recurrence, 30, 2),
        ("rule", one_unit, 15, 2),
        ("sharing", recurrence, 3, 1),
        ("parameters", recurrence, 15, 1),
        ("tensors", recurrence, 3, 2),
    ],
)
def test_printed_operands_give_the_printed_result(view, draw, tries, fewest):
    check_equations("recurrence", view, draw, tries, fewest)


def test_each_step_of_the_recurrence_has_its_own_worked_line():
    lines = re.findall(r'<div data-still="(\d+)"( hidden)?>.*?<mn>(\d+)</mn>', board_of("recurrence")["worked"])
    assert lines == [(str(t - 1), " hidden" * (t < 5), str(t)) for t in range(1, 6)]
