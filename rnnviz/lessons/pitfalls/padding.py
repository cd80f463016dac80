"""One padded batch, read wrongly and in two right ways, beside each of its sequences run with no padding at all."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from rnnviz.core.arrays import Array
from rnnviz.training.torch_tools import one_torch_thread, seeded

INPUTS, UNITS = 3, 16


class Batch(NamedTuple):
    x: Tensor  # [t, sequence, input]  0 past a sequence's end
    y: Tensor  # [t, sequence, 1]  a target for each step, padded likewise
    lengths: Tensor  # [sequence]


class Reading(NamedTuple):
    final: Array  # [sequence, unit]
    loss: float
    gradient: Array  # of every weight, end to end


def broken(rnn: nn.RNNBase, head: nn.Linear, batch: Batch) -> tuple[Tensor, Tensor]:
    """The final states and the loss. The cell cannot tell padding from input, and neither can the loss."""
    out, _ = rnn(batch.x)
    return out[-1], (head(out) - batch.y).square().mean()


def packed(rnn: nn.RNNBase, head: nn.Linear, batch: Batch) -> tuple[Tensor, Tensor]:
    """The cell never sees the padding."""
    x, y = (pack_padded_sequence(each, batch.lengths, enforce_sorted=False) for each in (batch.x, batch.y))
    out, state = rnn(x)
    h_n = state[0] if isinstance(state, tuple) else state
    return h_n[-1], (head(out.data) - y.data).square().mean()


def masked(rnn: nn.RNNBase, head: nn.Linear, batch: Batch) -> tuple[Tensor, Tensor]:
    """The cell runs through the padding, and nothing that it makes there is used."""
    out, _ = rnn(batch.x)
    real = torch.arange(len(out))[:, None] < batch.lengths
    return out[batch.lengths - 1, torch.arange(out.shape[1])], (head(out) - batch.y)[real].square().mean()


def unpadded(rnn: nn.RNNBase, head: nn.Linear, batch: Batch) -> tuple[Tensor, Tensor]:
    """The right answer: sequences of one length at a time."""
    final, errors = batch.x.new_zeros(len(batch.lengths), UNITS), []
    for length in sorted(set(batch.lengths.tolist())):
        chosen = batch.lengths == length
        out, _ = rnn(batch.x[:length, chosen])
        final[chosen] = out[-1]
        errors.append((head(out) - batch.y[:length, chosen]).ravel())
    return final, torch.cat(errors).square().mean()


def read_each_way(cell: str, sequences: Sequence[Array], seed: int) -> tuple[dict[str, Reading], Array]:
    """Each way by its name, and the head's answer[t, sequence]. A row of a sequence is its inputs, then its target."""
    with seeded(seed):
        rnn, head = getattr(nn, cell.upper())(INPUTS, UNITS).double(), nn.Linear(UNITS, 1).double()
    both, lengths = pad_sequence([torch.tensor(each) for each in sequences]), [len(each) for each in sequences]
    batch, found = Batch(both[..., :INPUTS], both[..., INPUTS:], torch.tensor(lengths)), {}
    with one_torch_thread(), torch.enable_grad():
        for read in (unpadded, broken, packed, masked):
            final, loss = read(rnn, head, batch)
            gradient = torch.autograd.grad(loss, [*rnn.parameters(), *head.parameters()])
            flat = torch.cat([each.ravel() for each in gradient])
            found[read.__name__] = Reading(final.detach().numpy(), loss.item(), flat.numpy())
        return found, head(rnn(batch.x)[0])[..., 0].detach().numpy()
