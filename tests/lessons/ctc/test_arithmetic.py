"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import math
import re

import numpy as np
import pytest

from rnnviz.core.notation import value_of
from tests.arithmetic import checked, slack
from tests.every_lesson import board_of
from tests.lessons.worked import (
    check_equations,
    letters,
    table,
)


def lattice(rng):
    confidence = round(rng.uniform(0.05, 0.99), rng.integers(2, 5))
    return {"frames": letters(rng, "ab-", 5, 9), "target": letters(rng, "ab", 1, 3), "confidence": confidence}


@pytest.mark.parametrize(
    ("view", "draw", "tries", "fewest"),
    [
        ("lattice", lattice, 25, 7),
        ("decoding", lambda rng: {"probs": table(rng, 2, rng.integers(2, 5), 1, 9)}, 40, 1),
        ("transducer", lambda rng: {"seeds": 1, "updates": 20}, 1, 2),
    ],
)
def test_printed_operands_give_the_printed_result(view, draw, tries, fewest):
    check_equations("ctc", view, draw, tries, fewest)


def test_the_printed_probability_gives_the_printed_loss():
    boards = [board_of("ctc", view="lattice", **lattice(np.random.default_rng(seed))) for seed in range(25)]
    for board in [*boards, board_of("ctc", view="lattice", frames="ab", target="ab", confidence=0.9999)]:
        (pair,) = re.findall("P = <b>(.*?)</b>.* is <b>(.*?)</b>", board["sentence"])
        probability, loss = map(value_of, pair)
        assert -math.log(probability) == pytest.approx(loss, abs=slack(str(loss)))
        assert checked(board["worked"]) >= 3
