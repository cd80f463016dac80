"""What autograd computes, and what it keeps in memory, when a tanh RNN's state is detached part of the way along."""

import torch
from torch import Tensor
from torch.autograd.graph import saved_tensors_hooks

from rnnviz.core.arrays import Array
from rnnviz.training.torch_tools import one_torch_thread


def gradient_and_memory(
    w_hh: Array, drive: Array, start: Array, targets: dict[int, Array], cut: int
) -> tuple[Array, list[int]]:
    """∂loss/∂W_hh with the state detached after step `cut`, and the bytes of activations held before and after it."""
    weights, h = torch.tensor(w_hh, requires_grad=True), torch.tensor(start)
    held: dict[int, int] = {}

    def note(saved: Tensor) -> Tensor:
        if saved is not weights:
            held[saved.data_ptr()] = saved.nbytes
        return saved.detach()

    memory = []
    for steps in range(1, cut + 1), range(cut + 1, len(drive) + 1):
        with one_torch_thread(), torch.enable_grad(), saved_tensors_hooks(note, lambda saved: saved):
            loss = torch.zeros((), dtype=h.dtype)
            for t in steps:
                h = torch.tanh(weights @ h + torch.tensor(drive[t - 1]))
                if t in targets:
                    loss = loss + (h - torch.tensor(targets[t])).square().sum() / 2
            if loss.requires_grad:
                torch.autograd.backward(loss)  # which frees what was held
        h = h.detach()  # the value crosses; its history does not, and is freed
        memory.append(sum(held.values()))
        held.clear()
    assert weights.grad is not None
    return weights.grad.numpy(), memory
