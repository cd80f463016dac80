"""rnnviz.check beside one forward and backward pass, for 2 LSTM layers of 256 units on 32 sequences of 200 steps.

python -m benchmarks.check
"""

import time
import timeit
from functools import partial

import torch
from torch import nn

import rnnviz

BATCH, STEPS, UNITS, INPUTS, TOKENS = 32, 200, 256, 64, 100


class Model(nn.Module):
    def __init__(self, tokens):
        super().__init__()
        self.embedding = nn.Embedding(TOKENS, INPUTS) if tokens else None
        self.lstm, self.head = nn.LSTM(INPUTS, UNITS, 2, batch_first=True), nn.Linear(UNITS, TOKENS)

    def forward(self, x):
        if self.embedding is None:
            return self.head(self.lstm(x)[0][:, -1])
        return self.head(self.lstm(self.embedding(x))[0]).transpose(1, 2)


def cases():
    yield "classifier", Model(False), torch.randn(BATCH, STEPS, INPUTS), torch.randint(TOKENS, (BATCH,)), {}
    x, y = torch.randint(TOKENS, (2, BATCH, STEPS))
    lengths = torch.linspace(STEPS * 3 // 4, STEPS, BATCH).long()
    y[torch.arange(STEPS) >= lengths[:, None]] = -100
    yield "language model, every test", Model(True), x, y, {"lengths": lengths, "causal": True, "needs": 3}


def backward(model, x, y):
    nn.functional.cross_entropy(model(x), y).backward()


def fastest(function):
    """Seconds of processor time."""
    return min(timeit.repeat(function, timer=time.process_time, number=1, repeat=2))


def main():
    torch.set_num_threads(1)
    torch.manual_seed(0)
    print(f"{'model':<28}forward and backward s  check s  ratio (at most 20)")
    for name, model, x, y, options in cases():
        one = fastest(partial(backward, model, x, y))
        check = fastest(partial(rnnviz.check, model, x, y, nn.CrossEntropyLoss(), **options))
        print(f"{name:<28}{one:22.2f}{check:9.2f}{check / one:20.1f}")


if __name__ == "__main__":
    main()
