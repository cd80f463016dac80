"""A state-space layer in the manner of Mamba (Gu and Dao 2023), selective or time-invariant.

x is [T, B, D]. Each of the D channels has N states, and each state has its own rate A < 0.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from rnnviz.models.scans import scan


class LinearRecurrence(torch.autograd.Function):
    """h_t = a_t·h_{t−1} + b_t by the tree. Its gradient is a linear recurrence too, run backwards by the same tree."""

    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor) -> Tensor:
        h = torch.from_numpy(scan(a.detach().numpy(), b.detach().numpy()))
        ctx.save_for_backward(a, h)
        return h

    @staticmethod
    def backward(ctx: Any, d_h: Tensor) -> tuple[Tensor, Tensor]:
        a, h = (saved.detach().numpy() for saved in ctx.saved_tensors)
        # d_b_t = d_h_t + a_{t+1}·d_b_{t+1}, and d_a_t = d_b_t·h_{t−1}
        d_b = scan(np.roll(a, -1, axis=0)[::-1], d_h.numpy()[::-1])[::-1].copy()
        d_a = np.zeros_like(d_b)
        d_a[1:] = d_b[1:] * h[:-1]
        return torch.from_numpy(d_a), torch.from_numpy(d_b)


def linear_recurrence(a: Tensor, b: Tensor) -> Tensor:
    h: Tensor = LinearRecurrence.apply(a, b)  # type: ignore[no-untyped-call]
    return h


class StateSpace(nn.Module):
    def __init__(self, channels: int, states: int, selective: bool) -> None:
        super().__init__()
        self.selective, self.sizes = selective, [channels, states, states]
        self.project = nn.Linear(channels, sum(self.sizes))
        self.log_rate = nn.Parameter(torch.arange(1.0, states + 1).log()[:, None].repeat(1, channels))
        step = torch.empty(channels).uniform_(math.log(0.01), math.log(0.3)).exp()
        self.project.bias.data = torch.cat([step.expm1().log(), torch.ones(states), torch.randn(states)])

    def select(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Δ[T, B, D], B[T, B, N] and C[T, B, N]. A time-invariant layer has the same three whatever its input."""
        chosen = self.project(x) if self.selective else self.project.bias.expand(*x.shape[:2], -1)
        step, write, read = torch.split(chosen, self.sizes, dim=-1)
        return softplus(step), write, read

    def forget_gate(self, step: Tensor) -> Tensor:
        """[T, B, N, D]  exp(Δ·A). A step of 0 keeps the state, and a long one clears it."""
        return torch.exp(step[..., None, :] * -self.log_rate.exp())

    def forward(self, x: Tensor) -> Tensor:
        step, write, read = self.select(x)
        # h_t = exp(Δ_t·A)·h_{t−1} + Δ_t·B_t·x_t, and y_t = C_t·h_t
        h = linear_recurrence(self.forget_gate(step), write[..., None] * (step * x)[..., None, :])
        return (read[..., None] * h).sum(dim=-2)
