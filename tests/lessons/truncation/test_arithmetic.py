"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

from tests.lessons.worked import check_equations


def test_what_is_printed_gives_the_printed_result():
    def draw(rng):
        return {"window": rng.choice([1, 2, 4, 5, 8, 10, 20]), "lag": rng.choice([2, 4, 6])}

    check_equations("truncation", "sequence", draw, tries=10, fewest=1)
