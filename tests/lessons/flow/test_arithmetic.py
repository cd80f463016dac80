"""The arithmetic that the lesson writes out works out from the printed numbers, at random settings."""

from tests.lessons.worked import CELLS, SEEDS, check_sums, some


def test_what_is_printed_gives_the_printed_result():
    queries = [
        {"cell": "lstm1997", "steps": 1000},
        *some(12, cell=[*CELLS, "lstm1997"], steps=[2, 7, 80, 1000], forget_bias=[-3, 2, 6], hidden=[2, 8], seed=SEEDS),
    ]
    check_sums("flow", queries)
