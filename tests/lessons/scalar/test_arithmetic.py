"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import pytest

from tests.every_lesson import board_of
from tests.lessons.veiled import shown_board
from tests.lessons.worked import (
    check_equations,
)


def scalar(rng):
    w, activation = round(rng.uniform(-3, 3), rng.integers(1, 7)), rng.choice(["linear", "tanh"])
    return {"w": w, "steps": rng.integers(2, 6), "activation": activation, "noise": rng.choice([0, 0.1, 1, 10])}


@pytest.mark.parametrize(("view", "draw", "tries", "fewest"), [("distance", scalar, 60, 2)])
def test_printed_operands_give_the_printed_result(view, draw, tries, fewest):
    check_equations("scalar", view, draw, tries, fewest)


@pytest.mark.parametrize(
    ("w", "steps", "gradient", "from_first"),
    [(-1.5, 5, "−7.594", "5.063"), (-1.5, 4, "5.063", "−3.375"), (-1, 5, "−1", "1"), (-1, 50, "1", "−1")],
)
def test_a_negative_weight_gives_the_gradient_its_sign(w, steps, gradient, from_first):
    board = shown_board("scalar", w=w, steps=steps)
    assert f" {gradient}</b>" in board["sentence"] and "flips sign" in board["sentence"]
    assert "stays" not in board["sentence"] and board["note"].endswith(f" {from_first}.")


def test_a_gradient_that_changes_is_not_printed_as_1():
    assert "grows to 1.0001</b>" in board_of("scalar", w=1.00001, steps=5)["sentence"]
