"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

import pytest

from tests.lessons.worked import RATES, check_equations


@pytest.mark.parametrize("view", ["training", "spike", "vector", "wall"])
def test_what_is_printed_gives_the_printed_result(view):
    def draw(rng):
        chosen = {
            "clip": rng.choice(["none", 0.3, 7, 1000]),
            "lr": rng.choice([1.25e-6, *RATES]),
            "norm": 10 ** rng.uniform(-6, 6),
        }
        return chosen | {"seed": rng.integers(100), "seeds": 1, "updates": 25}

    check_equations("clipping", view, draw, tries=10, fewest=1)
