"""A small grammar in which "bat" is an animal or a thing, and a word before or after it may say which."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from rnnviz.core.arrays import Array

TAGS = ("animal", "thing", "place", "article", "adjective", "verb", "adverb", "link")
WORD_SENSES = TAGS[:2]
CUES = ("before", "after")  # where the word that decides a sense can stand
AMBIGUOUS = ("bat", "crane", "mouse", "seal")
NOUNS = {"animal": ("owl", "cat"), "thing": ("chair", "hammer")}
ADJECTIVES = {"animal": ("hungry", "sleepy"), "thing": ("wooden", "plastic"), "either": ("old", "big", "small")}
VERBS = {
    "animal": ("flies", "hunts", "sleeps", "eats"),
    "thing": ("splinters", "cracks", "breaks", "rusts"),
    "either": ("falls", "moves"),
}
ARTICLES, PLACES, PREPOSITIONS = ("the", "a"), ("barn", "river", "garden"), ("in", "near", "by")
ADVERBS = ("suddenly", "often", "slowly")
VOCABULARY = {
    "nouns with two senses": AMBIGUOUS,
    "for an animal": (*NOUNS["animal"], *ADJECTIVES["animal"], *VERBS["animal"]),
    "for a thing": (*NOUNS["thing"], *ADJECTIVES["thing"], *VERBS["thing"]),
    "for either": (*ADJECTIVES["either"], *VERBS["either"], *ADVERBS),
    "others": (*ARTICLES, *PREPOSITIONS, *PLACES, "that", "and", "but"),
}
WORDS = tuple(word for words in VOCABULARY.values() for word in words)
MOST_WORDS = 14


class Token(NamedTuple):
    word: str
    tag: str
    cue: Literal["", "before", "after"] = ""  # for an ambiguous noun, where the first word that settles it stands


Sentence = tuple[Token, ...]


def clause(dice: random.Random) -> Sentence:
    """article [adjective] noun [preposition article [adjective] place] [that] [adverb] [verb and] verb"""

    def one(words: tuple[str, ...], tag: str, chance: float = 1) -> list[Token]:
        return [Token(dice.choice(words), tag)] if dice.random() < chance else []

    sense = dice.choice(WORD_SENSES)
    told_before, told_after = dice.random() < 0.25, dice.random() < 0.85
    adjective = one(ADJECTIVES[sense], "adjective") if told_before else one(ADJECTIVES["either"], "adjective", 0.4)
    noun = Token(dice.choice(AMBIGUOUS), sense, "before" if told_before else "after" if told_after else "")
    tokens = one(ARTICLES, "article") + adjective + (one(NOUNS[sense], sense, 0.2) or [noun])
    if preposition := one(PREPOSITIONS, "link", 0.5):
        tokens += preposition + one(ARTICLES, "article") + one(ADJECTIVES["either"], "adjective", 0.4)
        tokens += one(PLACES, "place")
    tokens += one(("that",), "link", 0.15) + one(ADVERBS, "adverb", 0.3)
    if first_verb := one(VERBS["either"], "verb", 0.2):
        tokens += [*first_verb, Token("and", "link")]
    return (*tokens, *one(VERBS[sense if told_after else "either"], "verb"))


@cache
def corpus() -> tuple[list[Sentence], list[Sentence]]:
    """Sentences of one or two clauses: 3,000 to train on, and 500 others. No wording occurs twice."""
    dice, by_words = random.Random(0), dict[tuple[str, ...], Sentence]()
    while len(by_words) < 3500:
        sentence = clause(dice)
        if dice.random() < 0.4:
            sentence += (Token("but", "link"), *clause(dice))
        if len(sentence) <= MOST_WORDS:
            by_words.setdefault(tuple(token.word for token in sentence), sentence)
    sentences = list(by_words.values())
    return sentences[:3000], sentences[3000:]


def difference(first: Array, second: Array) -> Array:
    """How much belief has to move to turn one [..., tag] into the other, from 0 to 1."""
    return np.asarray(np.abs(first - second).sum(axis=-1) / 2)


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
