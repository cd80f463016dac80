"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

from tests.lessons.worked import check_sums, some


def test_what_is_printed_gives_the_printed_result():
    queries = some(10, window=[1, 3, 7, 8, 128], lag=[1, 2, 7], seeds=[1], updates=[1])
    check_sums("truncation", queries)
