"""How much gradient reaches each input of an untrained RNN, GRU and LSTM. Needs PyTorch."""

import math
from statistics import median

import torch
from torch import Tensor, nn

STEPS = 80
HIDDEN = 32  # also the input size
FORGET_BIAS: float | None = 2.0  # adds an LSTM with this bias
CELL = "lstm"  # "lstm1997" adds the cell that has no forget gate
LOSS = "last"  # the sum of the "last" state, or of "all"
SEED = 0
SEEDS = 1


def tanh(c: Tensor) -> Tensor:
    """The slope of torch.tanh rounds to 0 beyond 19, where a cell state with an open forget gate does go."""
    return c.sign() * (1 - 2 * torch.sigmoid(-2 * c.abs()))


def step(cell: nn.RNNCellBase, x: Tensor, state: Tensor) -> Tensor:
    """`state` stacks h and c. Only an LSTM uses c."""
    h, c = state
    if not isinstance(cell, nn.LSTMCell):
        return torch.stack([cell(x, h), c])
    i, f, g, o = (cell.weight_ih @ x + cell.bias_ih + cell.weight_hh @ h + cell.bias_hh).chunk(4)
    c = f.sigmoid() * c + i.sigmoid() * g.tanh()
    return torch.stack([o.sigmoid() * tanh(c), c])


def log10_input_gradient(kind: str, forget_bias: float | None, seed: int) -> list[float]:
    torch.manual_seed(seed)
    cell = {"rnn": nn.RNNCell, "gru": nn.GRUCell, "lstm": nn.LSTMCell}[kind](HIDDEN, HIDDEN).requires_grad_(False)
    inputs = [torch.randn(HIDDEN).double().requires_grad_() for _ in range(STEPS)]
    if forget_bias is not None:  # PyTorch adds its two bias vectors
        cell.bias_ih[HIDDEN : 2 * HIDDEN] = cell.bias_hh[HIDDEN : 2 * HIDDEN] = forget_bias / 2
    cell.double()

    states = [torch.zeros(2, HIDDEN, dtype=torch.float64)]
    for x in inputs:
        states.append(step(cell, x, states[-1]).detach())

    # One backward() would underflow to 0, so go back a step at a time, with the gradient as 10^scale * d_state.
    d_loss = torch.stack([torch.ones(HIDDEN), torch.zeros(HIDDEN)]).double()
    d_state, scale, curve = d_loss, 0.0, []
    for t in reversed(range(STEPS)):
        before = states[t].requires_grad_()
        d_x, d_state = torch.autograd.grad(step(cell, inputs[t], before), [inputs[t], before], d_state)
        curve.append(scale + math.log10(d_x.norm()))
        if LOSS == "all":
            d_state = d_state + d_loss  # topped up at every step, so it cannot underflow
        else:
            d_state, scale = d_state / d_state.norm(), scale + math.log10(d_state.norm())
    return curve[::-1]


lines: dict[str, tuple[str, float | None]] = {kind: (kind, None) for kind in ("rnn", "gru", "lstm")}
if CELL == "lstm1997":
    lines["lstm1997"] = ("lstm", 1000)  # a forget gate of exactly 1
if FORGET_BIAS is not None:
    lines["biased"] = ("lstm", FORGET_BIAS)
runs = [[log10_input_gradient(*line, seed) for seed in range(SEED, SEED + SEEDS)] for line in lines.values()]

print(f"log10 of the norm of dloss/dx_t, median of {SEEDS} seed(s)")
print("    t" + "".join(f"{name:>14}" for name in lines))
for t in range(STEPS):
    print(f"{t + 1:5}" + "".join(f"{median(curve[t] for curve in curves):14.6f}" for curves in runs))
