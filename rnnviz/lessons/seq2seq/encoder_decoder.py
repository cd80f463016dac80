"""An LSTM encoder and an LSTM decoder that learn to reverse strings of letters, with or without attention."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from rnnviz.core.arrays import Array
from rnnviz.training.torch_loop import TorchRecipe
from rnnviz.training.torch_tools import one_torch_thread

LETTERS = 26
END = LETTERS  # the decoder starts from it, and writes it to stop
EMBEDDING = 12
BATCH = 32
HELD_OUT = 100  # strings of each length
State = tuple[Tensor, Tensor]


class EncoderDecoder(nn.Module):
    def __init__(self, hidden: int, attention: bool) -> None:
        super().__init__()
        self.embedding = nn.Embedding(LETTERS + 1, EMBEDDING)
        self.encoder, self.decoder = nn.LSTM(EMBEDDING, hidden), nn.LSTM(EMBEDDING, hidden)
        self.query = nn.Linear(hidden, hidden, bias=False) if attention else None
        self.head = nn.Linear(hidden * (1 + attention), LETTERS + 1)

    def decode(self, previous: Tensor, state: State, memory: Tensor) -> tuple[Tensor, State, Tensor | None]:
        """Scores [U, B, class] for what follows previous[U, B], the next state, and the attention [U, B, T].

        Without attention the encoder's states memory[T, B, H] go unread: all that is known of the input is in `state`.
        """
        s, state = self.decoder(self.embedding(previous), state)
        if self.query is None:
            return self.head(s), state, None
        weights = torch.einsum("ubh,tbh->ubt", self.query(s), memory).softmax(dim=2)  # a_ut ∝ exp(W s_u · h_t)
        context = torch.einsum("ubt,tbh->ubh", weights, memory)  # Σ_t a_ut h_t
        return self.head(torch.cat([s, context], dim=2)), state, weights

    def forward(self, x: Tensor, targets: Tensor) -> Tensor:
        """Teacher forcing: each step is given the right letter before it. targets[U, B] end with END."""
        memory, state = self.encoder(self.embedding(x))
        return self.decode(targets.roll(1, dims=0), state, memory)[0]

    @torch.no_grad()
    @one_torch_thread()
    def write(self, letters: list[int], most: int) -> tuple[list[int], Array]:
        """Feed each likeliest letter back in, until END. Also the attention [written, T], NaN if there is none."""
        memory, state = self.encoder(self.embedding(torch.tensor(letters)[:, None]))
        written, attention = [END], np.full((most, len(letters)), np.nan)
        for row in attention:
            scores, state, weights = self.decode(torch.tensor([written[-1:]]), state, memory)
            written.append(int(scores.argmax()))
            if weights is not None:
                row[:] = weights[0, 0].numpy()
            if written[-1] == END:
                break
        return written[1:], attention[: len(written) - 1]


def reversal(rng: np.random.Generator, length: int, count: int) -> tuple[Tensor, Tensor]:
    """Random strings x[length, count], and each reversed with END after it."""
    x = rng.integers(LETTERS, size=(length, count))
    return torch.from_numpy(x), torch.from_numpy(np.vstack([x[::-1], np.full(count, END)]))


@dataclass(frozen=True, kw_only=True)
class Reversal(TorchRecipe[EncoderDecoder]):
    hidden: int
    attention: bool
    steps: int  # the longest string in training
    lengths: tuple[int, ...]  # at which it is tested

    @property
    def cost(self) -> float:
        measuring = 2e-6 * sum(self.lengths) * self.hidden * (self.snapshots + 1)
        return 0.05 + measuring + self.updates * (0.0015 + 4e-6 * self.steps * self.hidden)

    @property
    def sizes(self) -> tuple[float, float]:
        longest = max(self.steps, *self.lengths)
        return 9 * (self.hidden + 2 * EMBEDDING) ** 2, 40 * HELD_OUT * longest * (self.hidden + longest)

    def build(self) -> EncoderDecoder:
        return EncoderDecoder(self.hidden, self.attention)

    def losses(self, model: EncoderDecoder, rng: np.random.Generator) -> Iterator[tuple[Tensor, float]]:
        while True:
            x, targets = reversal(rng, int(rng.integers(1, self.steps + 1)), BATCH)
            scores = model(x, targets)
            right = (scores.argmax(dim=2) == targets).float().mean().item()
            yield nn.functional.cross_entropy(scores.flatten(0, 1), targets.flatten()), right

    def measure(self, model: EncoderDecoder) -> dict[str, Array]:
        """The share of fresh strings of each length that come out wholly right.

        Until its first mistake, `write` is fed just what teacher forcing feeds, so one pass tells.
        """
        tests = (reversal(np.random.default_rng([length, 2]), length, HELD_OUT) for length in self.lengths)
        right = [(model(x, targets).argmax(dim=2) == targets).all(dim=0).sum().item() for x, targets in tests]
        return {"exact": np.array(right) / HELD_OUT}
