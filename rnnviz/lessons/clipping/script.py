"""A network learns to sum its inputs, without and with gradient clipping. Needs PyTorch.

Training is chaotic, and PyTorch draws its own weights and data: expect the page's band, not its digits.
"""

import math
from statistics import median

import torch
from torch import nn

CLIP: float | None = 1.0  # None: off
STEPS = 60
LR = 0.1
CELL = "rnn"  # "rnn", "gru" or "lstm"
UPDATES = 400
SEED = 0
SEEDS = 5

HIDDEN, BATCH = 32, 16


def train(clip: float | None, seed: int) -> str:
    torch.manual_seed(seed)
    network = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}[CELL](1, HIDDEN)
    head = nn.Linear(HIDDEN, 1)
    parameters = [*network.parameters(), *head.parameters()]
    optimiser = torch.optim.SGD(parameters, lr=LR)
    losses, norms = [], []
    for update in range(1, UPDATES + 1):
        x = torch.randn(STEPS, BATCH, 1)
        states, _ = network(x)
        loss = nn.functional.mse_loss(head(states[-1]), x.sum(dim=0))
        optimiser.zero_grad()
        loss.backward()
        # Clipping is this line: the same direction, a capped length. It returns the length that the gradient had.
        norm = nn.utils.clip_grad_norm_(parameters, math.inf if clip is None else clip)
        if not (loss + norm).isfinite():
            return f"died at update {update}"
        optimiser.step()
        losses.append(loss.item())
        norms.append(norm.item())
    return f"loss {median(losses[-100:]):.4g} over the last 100 updates, largest raw gradient {max(norms):.4g}"


torch.set_num_threads(1)  # fastest, for a network this small
print(f"Always predicting 0 scores a loss of {STEPS}.")
for seed in range(SEED, SEED + SEEDS):
    print(f"seed {seed}, not clipped: {train(None, seed)}")
    if CLIP is not None:
        print(f"seed {seed}, clipped at {CLIP:g}: {train(CLIP, seed)}")
