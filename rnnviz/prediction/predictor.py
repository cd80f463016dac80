"""A plain PyTorch model that predicts the next character or value, and its training by truncated BPTT."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from rnnviz.core.arrays import Array
from rnnviz.prediction.streams import Alphabet, Coding, Scaling, Stream
from rnnviz.training.torch_loop import TorchRecipe

MODULES = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}
EMBEDDING = 32  # numbers a character
PASSAGE = 512  # in training, the state starts from zero about this often
LEAD_IN = 100  # steps read, and not scored, before each stretch of held-out data

State = Tensor | tuple[Tensor, Tensor]


class Predictor(nn.Module):
    """embedding → rnn → head. A model of a series has no embedding, and one input and one output."""

    def __init__(self, coding: Coding, cell: str, hidden: int, layers: int = 1, embedding: int = EMBEDDING) -> None:
        super().__init__()
        self.coding, self.cell = coding, cell
        self.embedding = nn.Embedding(coding.size, embedding) if isinstance(coding, Alphabet) else None
        self.rnn = MODULES[cell](1 if self.embedding is None else embedding, hidden, layers)
        self.head = nn.Linear(hidden, coding.size if isinstance(coding, Alphabet) else 1)

    def inputs(self, steps: Tensor) -> Tensor:
        """What `rnn` reads, [T, B, I], for coded steps[T, B]."""
        return steps[..., None] if self.embedding is None else self.embedding(steps)

    def forward(self, steps: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """The logits [T, B, alphabet] or the coded step [T, B, 1] predicted after each step, and the last state."""
        hidden, state = self.rnn(self.inputs(steps), state)
        return self.head(hidden), state


def step_losses(outputs: Tensor, targets: Tensor) -> Tensor:
    """For outputs[N, O] and targets[N]: the surprise in bits, or the squared error in scaled units."""
    if targets.is_floating_point():
        return (outputs[:, 0] - targets).square()
    return cross_entropy(outputs, targets, reduction="none") / math.log(2)


def held_out_outputs(model: Predictor, stream: Stream) -> Tensor:
    """The prediction [N, O] of each held-out step from the true steps before it.

    Long data is read as several stretches side by side, each after a lead-in that brings the state up to date.
    """
    count = len(stream.steps) - stream.split
    lanes, lead_in = min(32, math.ceil(count / PASSAGE)), min(LEAD_IN, stream.split - 1)
    length = math.ceil(count / lanes)
    read = stream.split - 1 + np.arange(-lead_in, length)[:, None] + length * np.arange(lanes)
    steps = torch.from_numpy(stream.steps.take(read, mode="clip"))
    pieces, state = [], None
    with torch.no_grad():
        for piece in torch.split(steps, PASSAGE):
            outputs, state = model(piece, state)
            pieces.append(outputs)
    return torch.cat(pieces)[lead_in:].transpose(0, 1).flatten(0, 1)[:count]


def held_out_loss(model: Predictor, stream: Stream) -> float:
    """Bits per character, or mean squared error in scaled units."""
    return step_losses(held_out_outputs(model, stream), torch.tensor(stream.steps[stream.split :])).mean().item()


@dataclass(frozen=True, kw_only=True)
class NextStep(TorchRecipe[Predictor]):
    """Truncated BPTT on `window` steps of `batch` passages. The state crosses windows and the gradient does not.

    A run's `loss` and `measures` are the training and held-out losses, in the units of `step_losses`.
    """

    stream: Stream
    cell: str = "lstm"
    hidden: int = 64
    layers: int = 1
    window: int = 32
    batch: int = 32
    forget_bias: float | None = None
    dropout: float = 0.0  # the share of the last layer's outputs hidden from the head
    anneal: bool = True
    private: bool = False  # the stream is a visitor's own

    def __post_init__(self) -> None:
        if self.forget_bias is not None and self.cell != "lstm":
            raise ValueError("Only an LSTM has a forget bias. Choose that cell, or leave the bias out.")

    @property
    def cost(self) -> float:
        weights = {"rnn": 1, "gru": 3, "lstm": 4}[self.cell] * self.hidden * (self.hidden * (2 * self.layers - 1) + 40)
        overhead = self.layers * {"rnn": 4e-5, "gru": 1.2e-4, "lstm": 1e-5}[self.cell]  # only the LSTM is fused
        per_step = 2e-6 + 1.2e-10 * weights
        measuring = (self.snapshots + 1) * self.stream.measured * per_step / 3
        return measuring + self.updates * (1e-3 + self.window * (overhead + self.batch * per_step))

    @property
    def sizes(self) -> tuple[float, float]:
        gates, coding = {"rnn": 1, "gru": 3, "lstm": 4}[self.cell], self.stream.coding
        outputs = coding.size if isinstance(coding, Alphabet) else 1
        parameters = gates * self.hidden * (self.hidden * (2 * self.layers - 1) + 70) + outputs * (self.hidden + 70)
        per_step = (8 + 4 * gates) * self.hidden * self.layers + 4 * outputs
        held_out = len(self.stream.steps) - self.stream.split
        measuring = min(held_out + LEAD_IN, 32 * PASSAGE) * 10 * self.hidden + held_out * (4 * outputs + 16)
        return parameters, max(self.window * self.batch * per_step, measuring)

    def build(self) -> Predictor:
        model = Predictor(self.stream.coding, self.cell, self.hidden, self.layers)
        with torch.no_grad():
            if model.embedding is not None:
                model.embedding.weight[-1] = 0  # training may never meet the unknown character
            if isinstance(model.coding, Scaling) and model.coding.changes:
                for weights in model.head.parameters():
                    weights.mul_(0.01)  # so it starts as the baseline, which predicts no change
            if self.forget_bias is not None:
                for name, bias in model.rnn.named_parameters():
                    if name.startswith("bias"):  # PyTorch adds two of them
                        bias[self.hidden : 2 * self.hidden] = self.forget_bias / 2
        return model

    def passages(self, rng: np.random.Generator) -> Iterator[Array]:
        """Batches [length + 1, B] of the training part, which is cut up anew and shuffled for every pass."""
        pairs = self.stream.split - self.stream.validation - 1
        length = min(pairs, self.window * max(1, min(PASSAGE, pairs // 4) // self.window))

        def starts() -> Iterator[int]:
            while True:
                cuts = np.arange(-rng.integers(length), pairs, length)
                yield from rng.permutation(cuts.clip(0, pairs - length))

        source = starts()
        while True:
            yield self.stream.steps[np.add.outer(np.arange(length + 1), list(islice(source, self.batch)))]

    def losses(self, model: Predictor, rng: np.random.Generator) -> Iterator[tuple[Tensor, float]]:
        for passage in map(torch.from_numpy, self.passages(rng)):
            state: State | None = None
            for steps, targets in zip(*(torch.split(x, self.window) for x in (passage[:-1], passage[1:])), strict=True):
                hidden, last = model.rnn(model.inputs(steps), state)
                state = last.detach() if isinstance(last, Tensor) else (last[0].detach(), last[1].detach())
                if self.dropout:
                    kept = rng.random(hidden.shape, np.float32) >= self.dropout
                    hidden = hidden * torch.from_numpy(kept / np.float32(1 - self.dropout))
                yield step_losses(model.head(hidden).flatten(0, 1), targets.flatten()).mean(), math.nan

    def measure(self, model: Predictor) -> float:
        return held_out_loss(model, self.stream)
