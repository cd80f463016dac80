"""The worked examples: a sentence with vectors set by hand, and the queries, keys and values that a visitor types."""

from typing import NamedTuple

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.typed_matrix import LARGEST, matrix
from rnnviz.models.attention import softmax

# A key's two numbers say how much a word has to do with a person, and with food.
SENTENCE = {"Anna": (2, 0), "buys": (0, 0), "apples": (0, 2), "She": (1, 0), "eats": (0, 1), "them": (0, 0)}
PRONOUNS = {"She": ("a person", (2, 0)), "them": ("food", (0, 2))}  # what each looks for, and its query
LONGEST_TEXT = 320  # of a typed matrix


def look_up(pronoun: str) -> tuple[Array, Array]:
    """The score and the weight of each word of the sentence."""
    scores = np.array(list(SENTENCE.values()), dtype=float) @ PRONOUNS[pronoun][1]
    return scores, softmax(scores)


class Example(NamedTuple):
    queries: Array  # [query, d_k]
    keys: Array  # [key, d_k]
    values: Array  # [key, d_v]


def example(queries: str, keys: str, values: str) -> Example:
    q, k, v = matrix("Q", queries), matrix("K", keys), matrix("V", values)
    if q.shape[1] != k.shape[1]:
        raise ValueError(f"A query has length {q.shape[1]} and a key {k.shape[1]}. Make them equally long.")
    if len(k) != len(v):
        raise ValueError(f"K and V have {len(k)} and {len(v)} rows. Give each key one value: add or remove a row.")
    return Example(q, k, v)


def raised(numbers: Array, row: int, column: int) -> str:
    """The matrix as text, with one number 1 higher. Empty if the number or the text would pass its limit."""
    changed = numbers.copy()
    changed[row, column] = round(numbers[row, column] + 1, 13)
    text = "; ".join(" ".join(f"{number:.15g}" for number in each) for each in changed)
    return text if changed[row, column] <= LARGEST and len(text) <= LONGEST_TEXT else ""
