"""Plain PyTorch, as the independent check of the compiled kernels."""

import numpy as np
import torch
from torch import nn

CELLS = {"rnn": nn.RNNCell, "gru": nn.GRUCell, "lstm": nn.LSTMCell}


def new_cell(kind, inputs, hidden, seed):
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        return CELLS[kind](inputs, hidden)


def tensors_of(cell):
    return {name: tensor.detach().numpy() for name, tensor in cell.named_parameters()}


def cell_with(kind, tensors):
    """A float64 cell that holds these tensors."""
    cell = new_cell(kind, tensors["weight_ih"].shape[1], tensors["weight_hh"].shape[1], 0).double()
    cell.load_state_dict({name: torch.tensor(np.array(tensor)) for name, tensor in tensors.items()})
    return cell


def unroll(cell, x, state=None):
    """h[T, B, H] and c[T, B, H] for x[T, B, I]. Outside an LSTM, c stays 0."""
    h, c = state or torch.zeros(2, x.shape[1], cell.hidden_size, dtype=x.dtype)
    hs, cs = [], []
    for x_t in x:
        h, c = cell(x_t, (h, c)) if isinstance(cell, nn.LSTMCell) else (cell(x_t, h), c)
        hs.append(h)
        cs.append(c)
    return torch.stack(hs), torch.stack(cs)


def input_gradient(cell, x, readout=1.0, every_step=False):
    """∂loss/∂x as [T, B, I], by autograd in float64."""
    x = torch.tensor(np.array(x), dtype=torch.float64, requires_grad=True)
    h, _ = unroll(cell.double(), x)
    loss = ((h if every_step else h[-1]) * torch.tensor(np.array(readout))).sum()
    return torch.autograd.grad(loss, x)[0].numpy()


def printed_as(value, figure):
    """`value`, with as many digits as the printed figure has."""
    decimals = len(figure.split("e")[0].partition(".")[2])
    return f"{value:.{decimals}{'e' if 'e' in figure else 'f'}}"
