"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

from tests.lessons.worked import check_sums, some


def test_what_is_printed_gives_the_printed_result():
    queries = some(
        10,
        task=["recall", "adding", "copy"],
        steps=[2, 17, 100],
        symbols=[1, 7],
        forget_bias=[-2, 0.5, 8],
        layers=[1, 7],
        entrants=["plain"],
        seeds=[1],
        updates=[1],
    )
    check_sums("memory", queries)
