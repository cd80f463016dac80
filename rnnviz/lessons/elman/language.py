"""A small language of two- and three-word sentences, as an endless stream of words or of letters with no spaces."""

import string
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np
from scipy.special import entr

from rnnviz.core.arrays import Array
from rnnviz.training.tasks import Task, one_hot

# No word begins another, so letters without spaces have only one reading.
NOUNS = {
    "people": ("baker", "pilot", "nurse", "child"),
    "animals": ("fox", "owl", "goat"),
    "food": ("soup", "plum", "rice"),
    "things": ("vase", "jug", "lamp"),
}
VERBS = {
    "resting": ("yawn", "wait", "snore"),
    "meeting": ("follow", "greet"),
    "eating": ("nibble", "gulp"),
    "handling": ("drop", "mend"),
    "mishaps": ("fall", "vanish"),
}
LEXICON = NOUNS | VERBS
WORDS = tuple(word for words in LEXICON.values() for word in words)
LETTERS = string.ascii_lowercase
# From each state, the classes that may come next, all equally likely, and the state that each leads to.
GRAMMAR = {
    "subject": {"people": "person's verb", "animals": "animal's verb", "food": "mishap", "things": "mishap"},
    "person's verb": {"resting": "subject", "meeting": "someone", "eating": "meal", "handling": "thing"},
    "animal's verb": {"resting": "subject", "meeting": "someone", "eating": "meal"},
    "mishap": {"mishaps": "subject"},
    "someone": {"people": "subject", "animals": "subject"},
    "meal": {"food": "subject"},
    "thing": {"things": "subject"},
}


@dataclass(frozen=True, eq=False)
class Source:
    """A state machine that starts in state 0. Its chances are also the best that any predictor can do."""

    chance: Array  # [state, symbol]
    after: Array  # [state, symbol]  the next state
    place: Array  # [state]  how many letters of the present word are already out

    def walk(self, state: Array, uniform: Array) -> tuple[Array, Array]:
        """Symbols [T, B] from states [B] and uniform draws [T, B], and the states [T + 1, B] around them."""
        ladder = self.chance.cumsum(axis=1)
        ladder /= ladder[:, -1:]
        symbols, states = [], [state]
        for draws in uniform[..., None]:
            symbols.append((ladder[states[-1]] > draws).argmax(axis=1))
            states.append(self.after[states[-1], symbols[-1]])
        return np.array(symbols), np.array(states)

    def time_in_state(self) -> Array:
        """[state]  in the long run."""
        moves = np.einsum("sk,skt->st", self.chance, np.eye(len(self.chance))[self.after])
        return np.asarray(np.linalg.matrix_power(moves, 4096)[0])

    def frequencies(self) -> Array:
        return np.asarray(self.time_in_state() @ self.chance)

    def entropies(self) -> Array:
        """[state]  the surprise, in nats, that even the best predictor has to expect."""
        return np.asarray(entr(self.chance).sum(axis=1))

    def surprises(self, symbols: Array) -> Array:
        """−ln P of each symbol of one stream. NaN from the first that the language does not allow."""
        state, surprises = 0, np.full(len(symbols), np.nan)
        for t, symbol in enumerate(symbols):
            if not self.chance[state, symbol]:
                break
            surprises[t], state = np.log(1 / self.chance[state, symbol]), self.after[state, symbol]
        return surprises


@cache
def word_source(shuffled: bool) -> Source:
    """The stream of words. Shuffled, they are as frequent as ever, and each is drawn with no regard to the last."""
    if shuffled:
        return Source(word_source(False).frequencies()[None], np.zeros((1, len(WORDS)), int), np.zeros(1, int))
    chance, after = np.zeros((len(GRAMMAR), len(WORDS))), np.zeros((len(GRAMMAR), len(WORDS)), int)
    for state, choices in enumerate(GRAMMAR.values()):
        for kind, following in choices.items():
            words = [WORDS.index(word) for word in LEXICON[kind]]
            chance[state, words], after[state, words] = 1 / len(choices) / len(words), list(GRAMMAR).index(following)
    return Source(chance, after, np.zeros(len(GRAMMAR), int))


@cache
def letter_source(shuffled: bool) -> Source:
    """The same words, spelled out. A state is one of the grammar's, with the letters of the word so far."""
    words = word_source(shuffled)
    spellings = [(state, word, WORDS[word]) for state, word in np.argwhere(words.chance).tolist()]
    begun = dict.fromkeys((state, text[:end]) for state, _, text in spellings for end in range(len(text)))
    number = {key: index for index, key in enumerate(begun)}
    weight, after = np.zeros((len(number), len(LETTERS))), np.zeros((len(number), len(LETTERS)), int)
    for state, word, text in spellings:
        path = [number[state, text[:end]] for end in range(len(text))] + [number[words.after[state, word], ""]]
        letters = [LETTERS.index(letter) for letter in text]
        weight[path[:-1], letters] += words.chance[state, word]
        after[path[:-1], letters] = path[1:]
    return Source(weight / weight.sum(axis=1, keepdims=True), after, np.array([len(start) for _, start in number]))


@dataclass(frozen=True)
class NextSymbol(Task):
    """At each step, predict the next symbol. Nothing marks the end of a word or of a sentence."""

    shuffled: bool = False

    symbols: ClassVar[tuple[str, ...]]
    stream = True

    @property
    def source(self) -> Source:
        return (word_source if self.symbols == WORDS else letter_source)(self.shuffled)

    def windows(self, rng: np.random.Generator, count: int) -> Iterator[tuple[Array, Array]]:
        shape = count, self.steps, self.batch
        symbols, states = self.source.walk(np.zeros(self.batch, int), rng.random((1, self.batch)))
        while True:
            latest = symbols[-1:]
            symbols, states = self.source.walk(states[-1], rng.random((count * self.steps, self.batch)))
            seen = np.concatenate([latest, symbols[:-1]])
            yield one_hot(seen.reshape(shape), self.inputs), symbols.reshape(shape).astype(np.float32)


@dataclass(frozen=True)
class NextLetter(NextSymbol):
    symbols = tuple(LETTERS)
    inputs = outputs = len(LETTERS)


@dataclass(frozen=True)
class NextWord(NextSymbol):
    symbols = WORDS
    inputs = outputs = len(WORDS)
