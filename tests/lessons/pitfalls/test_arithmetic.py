"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

from tests.lessons.worked import BRIEF, CELLS, SEEDS, check_sums, some


def test_what_is_printed_gives_the_printed_result():
    queries = some(8, seed=SEEDS, **BRIEF) + some(2, view=["detach"], cell=CELLS, windows=[2, 5])
    check_sums("pitfalls", queries)
