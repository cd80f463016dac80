"""Truncated BPTT: at each step of a stream, a network must name the symbol of LAG steps earlier. Needs PyTorch.

Training is chaotic, and PyTorch draws its own weights and data: expect the page's band, not its digits.
"""

from statistics import fmean

import torch
from torch import nn

WINDOW = 8
LAG = 4
LR = 0.01
CELL = "lstm"  # "rnn", "gru" or "lstm"
UPDATES = 1200
SEED = 0
SEEDS = 5

SYMBOLS, HIDDEN = 4, 64


def train(seed: int) -> float:
    torch.manual_seed(seed)
    network = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}[CELL](SYMBOLS, HIDDEN)
    head = nn.Linear(HIDDEN, SYMBOLS)
    optimiser = torch.optim.Adam([*network.parameters(), *head.parameters()], lr=LR)
    stream = torch.randint(SYMBOLS, (LAG + UPDATES * WINDOW,))
    inputs, targets = nn.functional.one_hot(stream[LAG:], SYMBOLS).float(), stream[:-LAG]
    state, accuracies = None, []
    for x, target in zip(inputs.split(WINDOW), targets.split(WINDOW), strict=True):
        states, state = network(x, state)
        scores = head(states)
        loss = nn.functional.cross_entropy(scores, target, reduction="sum")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        # Truncation is this line: the state crosses the window's edge, and the gradient does not.
        state = (state[0].detach(), state[1].detach()) if CELL == "lstm" else state.detach()
        accuracies.append((scores.argmax(dim=1) == target).float().mean().item())
    return fmean(accuracies[-100:])


torch.set_num_threads(1)  # fastest, for a network this small
print(f"{max(0, WINDOW - LAG) / WINDOW:.0%} of the targets are linked to their source. Chance is {1 / SYMBOLS}.")
for seed in range(SEED, SEED + SEEDS):
    print(f"seed {seed}: accuracy {train(seed):.3f} over the last 100 windows")
