"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import pytest

from tests.lessons.worked import check_equations, letters


@pytest.mark.parametrize("cell", ["lstm", "gru"])
def test_what_is_printed_gives_the_printed_result(cell):
    def draw(rng):
        return {"cell": cell, "sequence": f"a{letters(rng, 'abc.?', 2, 12)}..", "updates": 40, "seed": rng.integers(99)}

    check_equations("gates", "unit", draw, 5, 2)
