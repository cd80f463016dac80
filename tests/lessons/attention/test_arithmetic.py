"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

from xml.etree import ElementTree

import numpy as np
import pytest

from tests.arithmetic import checked
from tests.every_lesson import board_of
from tests.lessons.worked import (
    check_equations,
    table,
)


def attention(rng):
    rows, columns, size = rng.integers(1, 7), rng.integers(1, 5), rng.choice([1, 3, 9, 99])
    matrices = {name: table(rng, rows, columns, -size, size) for name in "qkv"}
    return matrices | {"mask": rng.choice(["off", "causal"]), "position": rng.integers(1, 7)}


@pytest.mark.parametrize(
    ("view", "draw", "tries", "fewest"),
    [
        ("example", attention, 60, 3),
        ("scaling", lambda rng: {"d_k": rng.integers(1, 99)}, 3, 1),
        ("softmax", lambda rng: {"d_k": rng.integers(1, 300), "divisor": rng.choice(["none", "root"])}, 8, 2),
        ("lookup", lambda rng: {"word": rng.choice(["she", "them"])}, 4, 2),
    ],
)
def test_printed_operands_give_the_printed_result(view, draw, tries, fewest):
    check_equations("attention", view, draw, tries, fewest)


def labels(picture):
    return [each.text for each in ElementTree.fromstring(picture["svg"]).iterfind(".//{*}text")]


def test_attention_draws_what_was_typed_and_logits_that_differ():
    board = board_of("attention", q="5 4; 2 0; -2 1; 12.5 0.125", k="2 3; 3 2; -1 0; 1 -1")
    assert "<mn>15.56</mn>" in board["worked"] and "<mn>16.26</mn>" in board["worked"]
    assert {"12.5", "0.125"} <= set(labels(board["panels"][0])) and {"15.56", "16.26"} <= set(
        labels(board["panels"][1])
    )
    assert "<b>99.9%</b>" in board_of("attention", q="7", k="1; 0", v="1; 0")["sentence"]


def test_each_logit_follows_from_the_product_under_it():
    for seed in range(20):
        drawn = labels(board_of("attention", **attention(np.random.default_rng(seed)))["panels"][1])
        pairs = [(label, drawn[at - 1]) for at, label in enumerate(drawn) if "√" in label]
        assert sum(checked(f"{product} = {logit}") for product, logit in pairs) == len(pairs) > 0
