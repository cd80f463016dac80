"""Tells whether words follow the grammar that `sentences.clause` draws from, and where they leave it."""

from collections.abc import Iterator, Sequence
from itertools import product

from rnnviz.lessons.bidirectional.sentences import (
    ADJECTIVES,
    ADVERBS,
    AMBIGUOUS,
    ARTICLES,
    NOUNS,
    PLACES,
    PREPOSITIONS,
    VERBS,
    WORD_SENSES,
)

Shape = list[tuple[str, ...]]  # for each position, the words that may stand there


def clause_shapes() -> Iterator[Shape]:
    """article [adjective] noun [preposition article [adjective] place] [that] [adverb] [verb and] verb"""
    for sense in WORD_SENSES:
        parts: list[list[Shape]] = [
            [[ARTICLES], [ARTICLES, ADJECTIVES[sense] + ADJECTIVES["either"]]],
            [[NOUNS[sense] + AMBIGUOUS]],
            [[], [PREPOSITIONS, ARTICLES, PLACES], [PREPOSITIONS, ARTICLES, ADJECTIVES["either"], PLACES]],
            [[], [("that",)]],
            [[], [ADVERBS]],
            [[], [VERBS["either"], ("and",)]],
            [[VERBS[sense] + VERBS["either"]]],
        ]
        for chosen in product(*parts):
            yield [allowed for part in chosen for allowed in part]


def grammatical_length(words: Sequence[str], clauses: int = 2) -> int:
    """How many of the first words could begin a sentence. A sentence has one clause, or two joined by "but"."""
    longest = 0
    for shape in clause_shapes():
        fits = [word in allowed for word, allowed in zip(words, shape, strict=False)]
        length = [*fits, False].index(False)
        if length == len(shape) and clauses > 1 and "but" in words[length : length + 1]:
            return length + 1 + grammatical_length(words[length + 1 :], clauses - 1)
        longest = max(longest, length)
    return longest
