"""What nn.LSTM takes and returns, found by running it."""

import torch
from torch import nn

from rnnviz.core.arrays import Array
from rnnviz.training.torch_tools import one_torch_thread, seeded


def run_lstm(
    steps: int, batch: int, inputs: int, hidden: int, layers: int, directions: int, batch_first: bool, seed: int
) -> dict[str, Array]:
    with seeded(seed), one_torch_thread(), torch.no_grad():
        lstm = nn.LSTM(inputs, hidden, layers, batch_first=batch_first, bidirectional=directions == 2)
        head = nn.Linear(directions * hidden, 1)
        x = torch.randn((batch, steps, inputs) if batch_first else (steps, batch, inputs))
        out, (h_n, c_n) = lstm(x)
        last = torch.cat(list(h_n[-directions:]), dim=1)  # the top layer's final state, in each direction
        tensors = {"x": x, "out": out, "h_n": h_n, "c_n": c_n, "each_step": head(out), "each_sequence": head(last)}
    return {name: tensor.numpy() for name, tensor in tensors.items()}
