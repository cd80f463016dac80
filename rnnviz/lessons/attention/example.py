"""The queries, keys and values that a visitor types."""

from typing import NamedTuple

from rnnviz.core.arrays import Array
from rnnviz.core.typed_matrix import matrix


class Example(NamedTuple):
    queries: Array  # [query, d_k]
    keys: Array  # [key, d_k]
    values: Array  # [key, d_v]


def example(queries: str, keys: str, values: str) -> Example:
    q, k, v = matrix("Q", queries), matrix("K", keys), matrix("V", values)
    if q.shape[1] != k.shape[1]:
        raise ValueError(f"A query has length {q.shape[1]} and a key {k.shape[1]}. Make them equally long.")
    if len(k) != len(v):
        raise ValueError(f"K and V have {len(k)} and {len(v)} rows. Give each key one value.")
    return Example(q, k, v)


def raised(numbers: Array, row: int, column: int) -> str:
    """The matrix as text, with one number 1 higher. Past 3 it starts again from −3."""
    changed = numbers.copy()
    changed[row, column] = numbers[row, column] + 1 if numbers[row, column] < 3 else -3
    return "; ".join(" ".join(f"{number:g}" for number in each) for each in changed)
