"""Things that a unit might keep track of, as one number for each character of a text: the value once it is read."""

import re

import numpy as np
from pydantic_core import SchemaError, SchemaValidator, core_schema

from rnnviz.core.arrays import Array

# A comment, or a string up to its closing quote or the end of its line. The apostrophe in a word opens nothing.
SKIPPED = re.compile(r"""#.*|(?:(?<!\w)|(?<=\b[bfr]))(?P<string>(?P<quote>["'])(?:\\.|(?!(?P=quote)).)*+)(?P=quote)?""")


def line_position(text: str) -> Array:
    """How many characters the line has so far. A newline brings it back to 0."""
    steps = np.arange(len(text))
    newlines = np.array([character == "\n" for character in text], bool)
    return np.asarray(steps - np.maximum.accumulate(np.where(newlines, steps, -1)), float)


def inside_quotes(text: str) -> Array:
    """1 from an opening quote to just before the closing one."""
    inside = np.zeros(len(text))
    for match in SKIPPED.finditer(text):
        if match["string"]:
            inside[slice(*match.span("string"))] = 1
    return inside


def inside_brackets(text: str) -> Array:
    """1 while any (, [ or { is open. Those in strings and comments do not count."""
    depth, inside = 0, []
    for character in SKIPPED.sub(lambda match: " " * len(match[0]), text):
        depth = max(0, depth + (character in "([{") - (character in ")]}"))
        inside.append(depth > 0)
    return np.array(inside, float)


def ends_a_match(text: str, pattern: str) -> Array:
    """1 where the line so far ends with a match of a regular expression. A bad one is a ValueError.

    Python's `re` can take for ever on a pattern such as (a*)*b. pydantic's engine never backtracks.
    """
    if "{" in re.sub(r"\\.", "", pattern):  # nested counts multiply the size of the automaton
        raise ValueError(r"A pattern cannot hold counts such as {3}. Write them out, or use \{ for a brace.")
    try:
        SchemaValidator(core_schema.str_schema(pattern=pattern))  # alone, or a stray bracket could pair with ours
        ending = SchemaValidator(core_schema.str_schema(pattern=rf"(?:{pattern})\z"))
    except SchemaError as error:
        cause = str(error).splitlines()[-1].strip().removeprefix("error: ").rstrip(".")
        raise ValueError(f"The pattern is not a regular expression that can be used here: {cause}.") from None
    so_far = (line[: end + 1] for line in re.findall(r".*\n|.+", text) for end in range(len(line)))
    return np.array([ending.isinstance_python(start) for start in so_far], float)


def correlations(values: Array, feature: Array) -> Array:
    """Pearson's r of each column of values[t, unit] with feature[t]. It is 0 for a constant."""
    values, feature = values - values.mean(axis=0, dtype=float), feature - feature.mean()
    sizes = np.linalg.norm(values, axis=0) * np.linalg.norm(feature)
    return np.asarray(feature @ values / np.where(sizes > 0, sizes, np.inf))
