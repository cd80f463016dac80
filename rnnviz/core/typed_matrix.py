"""A small matrix as people type it: numbers apart by spaces, rows apart by semicolons."""

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.settings import quoted
from rnnviz.core.typed_numbers import Ambiguous, read_number, words_of_rows

MOST_ROWS, MOST_COLUMNS, LARGEST = 6, 4, 99


def _number(name: str, word: str) -> float:
    try:
        number = read_number(word)
    except Ambiguous:
        raise
    except ValueError:
        number = np.nan
    if not abs(number) <= LARGEST:
        raise ValueError(f"{name} has {quoted(word)} where a number from -{LARGEST} to {LARGEST} belongs.")
    return number


def matrix(name: str, text: str) -> Array:
    try:
        rows = [[_number(name, word) for word in words] for words in words_of_rows(text)]
    except Ambiguous as question:
        raise ValueError(f"In {name}, {question}") from None
    if not rows:
        raise ValueError(f"{name} is empty. Type a row for each position, such as 1 0; 0 1.")
    if len({len(row) for row in rows}) > 1:
        commas = " Put a space between numbers: a comma may be a decimal point." * ("," in text)
        raise ValueError(f"The rows of {name} differ in length. Give each as many numbers as the first.{commas}")
    if len(rows) > MOST_ROWS or len(rows[0]) > MOST_COLUMNS:
        raise ValueError(f"{name} is too large. Keep to {MOST_ROWS} rows of {MOST_COLUMNS} numbers.")
    return np.array(rows)
