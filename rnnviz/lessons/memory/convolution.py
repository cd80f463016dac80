"""A 1D CNN that stands where a recurrent layer would: x[T, B, I] in, a state for each position out."""

import torch
from torch import Tensor, nn


class CausalConvolution(nn.Module):
    """Layer k joins each position to the one 2^k before it, so the top layer sees the last 2^layers inputs.

    That is nn.Conv1d with kernel size 2 and dilation 2^k, written as a linear layer on each pair.
    """

    def __init__(self, inputs: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(2 * (hidden if k else inputs), hidden) for k in range(layers))
        for layer in self.layers:  # PyTorch's default shrinks the signal at every ReLU
            nn.init.kaiming_uniform_(layer.get_parameter("weight"), nonlinearity="relu")

    def forward(self, x: Tensor, last: int | None = None) -> Tensor:
        """[T, B, H], or only the `last` few positions. Before the sequence begins, the inputs are 0."""
        last = last or len(x)
        seen = 2 ** len(self.layers) + last - 1
        h = nn.functional.pad(x, (0, 0, 0, 0, max(0, seen - len(x)), 0))[-seen:].transpose(0, 1)  # [B, seen, I]
        for k, layer in enumerate(self.layers):
            # One output needs only a binary tree of pairs.
            pairs = (
                h.reshape(len(h), -1, 2 * h.shape[2]) if last == 1 else torch.cat([h[:, : -(2**k)], h[:, 2**k :]], 2)
            )
            h = layer(pairs).relu()
        return h.transpose(0, 1)
