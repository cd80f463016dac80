"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

from tests.lessons.worked import BRIEF, RATES, SEEDS, check_sums, some


def test_what_is_printed_gives_the_printed_result():
    queries = some(24, view=["training", "wall"], clip=["none", 0.3, 7, 1000], lr=RATES, seed=SEEDS, **BRIEF)
    check_sums("clipping", queries)
