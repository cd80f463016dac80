"""Two networks that learn to transcribe noisy frames with no alignment: one by CTC, and one as a transducer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from rnnviz.core.arrays import Array
from rnnviz.lessons.ctc import transducer, utterances
from rnnviz.lessons.ctc.decoding import greedy
from rnnviz.lessons.ctc.utterances import BLANK, CHANNELS, CLASSES, FRAMES, MOST_LETTERS, Utterances, example
from rnnviz.training.torch_loop import TorchRecipe
from rnnviz.training.torch_tools import one_torch_thread

BATCH = 16
MOST_LABELS = 7  # that a transducer may write; an untrained one might never stop


def batches(noise: float, rng: np.random.Generator) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Frames, labels and the number of labels. Each batch has as many words of each length."""
    lengths = 1 + np.arange(BATCH) % MOST_LETTERS
    while True:
        x, labels, _ = utterances.random_words(lengths, noise, rng)
        yield torch.from_numpy(x), torch.from_numpy(labels), torch.from_numpy(lengths)


def share_right(transcripts: list[list[int]], words: Utterances) -> float:
    return float(np.mean([heard == said for heard, said in zip(transcripts, words.labels.tolist(), strict=True)]))


class CtcNetwork(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.lstm, self.head = nn.LSTM(CHANNELS, hidden, bidirectional=True), nn.Linear(2 * hidden, len(CLASSES))

    def forward(self, x: Tensor) -> Tensor:
        """ln p[t, B, class]."""
        return torch.log_softmax(self.head(self.lstm(x)[0]), dim=2)


@dataclass(frozen=True, kw_only=True)
class CtcTraining(TorchRecipe[CtcNetwork]):
    hidden: int
    noise: float

    @property
    def cost(self) -> float:
        return 0.005 * self.snapshots + self.updates * (0.002 + 6e-5 * self.hidden)

    @property
    def sizes(self) -> tuple[float, float]:
        return 8 * (self.hidden + 2 * CHANNELS) ** 2, 40_000 * self.hidden

    def build(self) -> CtcNetwork:
        return CtcNetwork(self.hidden)

    def losses(self, model: CtcNetwork, rng: np.random.Generator) -> Iterator[tuple[Tensor, float]]:
        frames = torch.full([BATCH], FRAMES)
        for x, labels, lengths in batches(self.noise, rng):  # PyTorch's loss is that of ctc.py, for a whole batch
            yield nn.functional.ctc_loss(model(x), labels, frames, lengths, BLANK, reduction="sum") / BATCH, math.nan

    def measure(self, model: CtcNetwork) -> dict[str, Array | float]:
        words = utterances.held_out(self.noise)
        probs = model(torch.from_numpy(words.x)).exp().numpy()
        return {
            "right": share_right([list(greedy(each, BLANK)) for each in probs.swapaxes(0, 1)], words),
            "blank": float(np.mean(probs.argmax(axis=2)[words.timing > 0] == BLANK)),  # while a letter is said
            "example": model(torch.from_numpy(example(self.noise, self.seed).x))[:, 0].exp().half().numpy(),
        }


class Transducer(nn.Module):
    """One LSTM reads the frames forward, another the labels written so far, and a small network joins the two."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.listener = nn.LSTM(CHANNELS, hidden)
        self.embedding, self.predictor = nn.Embedding(len(CLASSES), CHANNELS), nn.LSTM(CHANNELS, hidden)
        self.from_frames, self.from_labels = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden)
        self.head = nn.Linear(hidden, len(CLASSES))

    def join(self, heard: Tensor, written: Tensor) -> Tensor:
        return torch.log_softmax(self.head(torch.tanh(self.from_frames(heard) + self.from_labels(written))), dim=-1)

    def moves(self, x: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """ln p of a blank [T, U + 1, B] and of the right label [T, U, B] at each node of the lattice."""
        written, _ = self.predictor(self.embedding(nn.functional.pad(labels, (1, 0), value=BLANK).T))
        log_probs = self.join(self.listener(x)[0][:, None], written[None])
        right = labels.T[None, :, :, None].expand(len(x), -1, -1, -1)
        return log_probs[..., BLANK], log_probs[:, :-1].gather(3, right)[..., 0]

    @torch.no_grad()
    def stream(self, x: Tensor) -> list[list[tuple[int, int]]]:
        """The (frame, label) pairs written for each of x[T, B, channel]. Only a blank moves on to the next frame."""
        written, state = self.predictor(self.embedding(torch.full((1, x.shape[1]), BLANK)))
        emitted: list[list[tuple[int, int]]] = [[] for _ in x[0]]
        room = torch.full([len(emitted)], MOST_LABELS)
        for t, heard in enumerate(self.listener(x)[0]):  # a forward LSTM: `heard` owes nothing to later frames
            while (writes := ((labels := self.join(heard, written[0]).argmax(dim=1)) != BLANK) & (room > 0)).any():
                _, after = self.predictor(self.embedding(labels[None]), state)
                state = tuple(new.where(writes[:, None], old) for new, old in zip(after, state, strict=True))
                written, room = state[0], room - writes.int()
                for index, label in zip(writes.nonzero()[:, 0].tolist(), labels[writes].tolist(), strict=True):
                    emitted[index].append((t, label))
        return emitted

    def follow(self, word: Utterances) -> tuple[list[tuple[int, int]], transducer.Transduction]:
        """For one utterance: what is written and when, and the lattice of what was said."""
        x, labels = torch.from_numpy(word.x), torch.from_numpy(word.labels)
        with one_torch_thread(), torch.no_grad():
            log_blank, log_label = (each[..., 0].numpy() for each in self.moves(x, labels))
            return self.stream(x)[0], transducer.forward_backward(log_blank, log_label, labels.shape[1])


def transducer_loss(log_blank: Tensor, log_label: Tensor, lengths: Tensor) -> Tensor:
    """The batch's mean loss. Its gradient is each move's posterior, so autograd need not walk the lattice."""
    lattice = transducer.forward_backward(log_blank.detach().numpy(), log_label.detach().numpy(), lengths.numpy())
    moves = (log_blank, lattice.blank_posterior), (log_label, lattice.label_posterior)
    slope = torch.stack([(log_p * torch.from_numpy(posterior)).sum() for log_p, posterior in moves]).sum()
    return (float(lattice.loss.sum()) - (slope - slope.detach())) / len(lattice.loss)


@dataclass(frozen=True, kw_only=True)
class TransducerTraining(TorchRecipe[Transducer]):
    hidden: int
    noise: float

    @property
    def cost(self) -> float:
        return 0.01 * self.snapshots + self.updates * (0.004 + 6e-5 * self.hidden)

    @property
    def sizes(self) -> tuple[float, float]:
        return 10 * (self.hidden + 2 * CHANNELS) ** 2, 40_000 * self.hidden

    def build(self) -> Transducer:
        return Transducer(self.hidden)

    def losses(self, model: Transducer, rng: np.random.Generator) -> Iterator[tuple[Tensor, float]]:
        for x, labels, lengths in batches(self.noise, rng):
            yield transducer_loss(*model.moves(x, labels), lengths), math.nan

    def measure(self, model: Transducer) -> dict[str, Array | float]:
        words = utterances.held_out(self.noise)
        transcripts = [[label for _, label in each] for each in model.stream(torch.from_numpy(words.x))]
        return {"right": share_right(transcripts, words)}
