"""An LSTM that gives each word of a sentence a tag, reading forward only or both ways."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from rnnviz.core.arrays import Array
from rnnviz.lessons.bidirectional.sentences import CUES, TAGS, WORDS, Sentence, corpus, difference
from rnnviz.training.torch_loop import TorchRecipe
from rnnviz.training.torch_tools import one_torch_thread

EMBEDDING = 8
BATCH = 32


class Tagger(nn.Module):
    """An LSTM tagger. Reading forward only, it gets twice the units, so both heads see a state of the same size."""

    def __init__(self, hidden: int, both_ways: bool) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(WORDS), EMBEDDING)
        self.lstm = nn.LSTM(EMBEDDING, hidden if both_ways else 2 * hidden, bidirectional=both_ways)
        self.head = nn.Linear(2 * hidden, len(TAGS))

    def forward(self, words: Tensor) -> Tensor:
        """Scores [T, B, tag] for words[T, B]. Both ways, the state at t joins one of words 1…t to one of words T…t."""
        states, _ = self.lstm(self.embedding(words))
        scores: Tensor = self.head(states)
        return scores

    @torch.no_grad()
    @one_torch_thread()
    def beliefs(self, words: Sequence[int]) -> Array:
        """[T, tag]  probabilities."""
        return self.forward(torch.tensor(words)[:, None])[:, 0].double().softmax(dim=1).numpy()

    @torch.no_grad()
    @one_torch_thread()
    def influence(self, words: Sequence[int]) -> Array:
        """[t, s]  how far the belief at t moves when word s is replaced, on average over all the other words."""
        before, moved = self.beliefs(words)[:, None], np.empty((len(words), len(words)))
        for place in range(len(words)):  # all places at once would take tens of megabytes
            edited = torch.tensor(words)[:, None].repeat(1, len(WORDS))  # [T, replacement]
            edited[place] = torch.arange(len(WORDS))
            moved[:, place] = difference(self.forward(edited).softmax(dim=2).numpy(), before).sum(axis=1)
        return moved / (len(WORDS) - 1)


def by_length(sentences: Sequence[Sentence]) -> list[Tensor]:
    """Each [3, T, sentence]: word, tag, and place in CUES or −1. Padding would be the first thing read backwards."""
    groups: dict[int, list[list[tuple[int, int, int]]]] = {}
    for each in sentences:
        numbers = [(WORDS.index(word), TAGS.index(tag), CUES.index(cue) if cue else -1) for word, tag, cue in each]
        groups.setdefault(len(each), []).append(numbers)
    return [torch.from_numpy(np.array(group).T.copy()) for group in groups.values()]


@cache
def training_and_held_out() -> tuple[list[Tensor], list[Tensor]]:
    training, held_out = corpus()
    return by_length(training), by_length(held_out)


@dataclass(frozen=True, kw_only=True)
class Tagging(TorchRecipe[Tagger]):
    hidden: int
    both_ways: bool

    @property
    def cost(self) -> float:
        return 0.01 * self.snapshots + self.updates * (0.002 + 5e-5 * self.hidden)

    @property
    def sizes(self) -> tuple[float, float]:
        return 16 * (self.hidden + EMBEDDING) ** 2, 60_000 * self.hidden

    def build(self) -> Tagger:
        return Tagger(self.hidden, self.both_ways)

    def losses(self, model: Tagger, rng: np.random.Generator) -> Iterator[tuple[Tensor, float]]:
        groups = training_and_held_out()[0]
        while True:
            group = groups[rng.integers(len(groups))]
            _, length, count = group.shape
            if rng.random() < 0.3:  # cut short, so that an unfinished sentence is nothing new to it
                length = int(rng.integers(1, length + 1))
            words, tags, _ = group[:, :length, torch.from_numpy(rng.integers(count, size=BATCH))]
            scores = model(words)
            right = (scores.argmax(dim=2) == tags).float().mean().item()
            yield nn.functional.cross_entropy(scores.flatten(0, 1), tags.flatten()), right

    def measure(self, model: Tagger) -> dict[str, Array]:
        """The share of held-out ambiguous nouns that are tagged right, for each place of the cue."""
        groups = training_and_held_out()[1]
        right = np.concatenate([(model(words).argmax(dim=2) == tags).numpy().ravel() for words, tags, _ in groups])
        cues = np.concatenate([group[2].numpy().ravel() for group in groups])
        return {cue: right[cues == number].mean() for number, cue in enumerate(CUES)}
