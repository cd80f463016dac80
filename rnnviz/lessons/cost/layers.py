"""Five ways to mix a sequence, each as one bare layer of width d, with no biases.

`forward` takes a whole sequence x[T, d], as training does. `step` takes one token x[1, d] and the state[rows, d]
that earlier tokens left, as generating does. The two give the same outputs.
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from rnnviz.models.state_space import linear_recurrence

KERNEL = 3


class Design(nn.Module, ABC):
    rows: int  # of the state before the first token

    @abstractmethod
    def step(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The output and the new state."""


class Recurrent(Design):
    module: type[nn.RNN] | type[nn.LSTM]

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cell = self.module(width, width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = self.cell(x)[0]
        return output


class Rnn(Recurrent):
    module, rows = nn.RNN, 1

    def step(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        h = torch.rnn_tanh_cell(x, state, *self.cell.parameters())
        return h, h


class Lstm(Recurrent):
    module, rows = nn.LSTM, 2

    def step(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        h, c = torch.lstm_cell(x, (state[:1], state[1:]), *self.cell.parameters())
        return h, torch.cat([h, c])


class Cnn(Design):
    """Causal: each output sees its own token and the two before."""

    rows = KERNEL - 1

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolve = nn.Conv1d(width, width, KERNEL, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.convolve(pad(x.T, (self.rows, 0)))).T

    def step(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        window = torch.cat([state, x])
        return torch.relu(self.convolve(window.T)).T, window[1:]


class Attention(Design):
    """One causal head. Its state is the KV cache: the key and the value of every token so far, in turn."""

    rows = 0

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(width, width, bias=False) for _ in range(4))

    def read(self, x: Tensor, keys: Tensor, values: Tensor, mask: Tensor | float) -> Tensor:
        logits = self.query(x) / x.shape[1] ** 0.5 @ keys.T + mask
        output: Tensor = self.mix(logits.softmax(dim=1) @ values)
        return output

    def forward(self, x: Tensor) -> Tensor:
        return self.read(x, self.key(x), self.value(x), x.new_full((len(x), len(x)), -torch.inf).triu_(1))

    def step(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        cache = torch.cat([state, self.key(x), self.value(x)])
        return self.read(x, cache[0::2], cache[1::2], 0.0), cache


class Scan(Design):
    """h_t = a_t·h_{t−1} + (1 − a_t)·W·x_t, where the gate a_t sees x_t and not the state."""

    rows = 1

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate, self.candidate = (nn.Linear(width, width, bias=False) for _ in range(2))

    def pair(self, x: Tensor) -> tuple[Tensor, Tensor]:
        a = torch.sigmoid(self.gate(x))
        return a, (1 - a) * self.candidate(x)

    def forward(self, x: Tensor) -> Tensor:
        return linear_recurrence(*self.pair(x))

    def step(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        a, b = self.pair(x)
        h = a * state + b
        return h, h


LAYERS: dict[str, type[Design]] = {"rnn": Rnn, "lstm": Lstm, "cnn": Cnn, "attention": Attention, "scan": Scan}
