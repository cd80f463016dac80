"""One state-space layer that learns selective copying, and what it does with a typed sequence."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from rnnviz.core.arrays import Array
from rnnviz.lessons.scan.selective_copy import ALPHABET, COPIED, CUE, LETTERS, examples
from rnnviz.models.state_space import StateSpace
from rnnviz.training.torch_loop import TorchRecipe
from rnnviz.training.torch_tools import one_torch_thread

CHANNELS, STATES, BATCH, HELD_OUT = 16, 4, 32, 200


class Copier(nn.Module):
    def __init__(self, selective: bool) -> None:
        super().__init__()
        self.embed = nn.Embedding(CUE + 1, CHANNELS)
        self.layer = StateSpace(CHANNELS, STATES, selective)
        self.head = nn.Sequential(
            nn.LayerNorm(CHANNELS), nn.Linear(CHANNELS, 64), nn.ReLU(), nn.Linear(64, len(LETTERS) * COPIED)
        )

    def forward(self, symbols: Array) -> Tensor:
        """Logits [B, letter, COPIED], all read from the layer's output at the cue."""
        cued = torch.tensor(np.pad(symbols, [(0, 1), (0, 0)], constant_values=CUE))
        logits: Tensor = self.head(self.layer(self.embed(cued))[-1])
        return logits.view(-1, len(LETTERS), COPIED)

    def read(self, text: str) -> tuple[Array, Array, str]:
        """Δ[t] and the forget gate[t], each a mean over the layer, and the answer."""
        symbols = np.array([[ALPHABET.index(symbol)] for symbol in text])
        with one_torch_thread(), torch.no_grad():
            step, _, _ = self.layer.select(self.embed(torch.tensor(symbols)))
            gate, answer = self.layer.forget_gate(step), self(symbols)[0].argmax(dim=0)
        return step.numpy().mean(axis=(1, 2)), gate.numpy().mean(axis=(1, 2, 3)), "".join(LETTERS[i] for i in answer)


@dataclass(frozen=True, kw_only=True)
class SelectiveCopying(TorchRecipe[Copier]):
    selective: bool

    @property
    def cost(self) -> float:
        return 0.03 + 0.005 * self.updates

    @property
    def sizes(self) -> tuple[float, float]:
        return 5_000, 4e6

    def build(self) -> Copier:
        return Copier(self.selective)

    def losses(self, model: Copier, rng: np.random.Generator) -> Iterator[tuple[Tensor, float]]:
        held_out = {sequence.tobytes() for sequence in self.held_out()[0].T}
        while True:
            symbols, letters = examples(rng, BATCH)
            fresh = [sequence.tobytes() not in held_out for sequence in symbols.T]
            yield cross_entropy(model(symbols[:, fresh]), torch.tensor(letters[fresh])), np.nan

    def held_out(self) -> tuple[Array, Array]:
        return examples(np.random.default_rng([self.seed, 2]), HELD_OUT)

    def measure(self, model: Copier) -> dict[str, float]:
        """The share of held-out sequences that are copied without a mistake."""
        symbols, letters = self.held_out()
        return {"accuracy": float((model(symbols).argmax(dim=1).numpy() == letters).all(axis=1).mean())}
