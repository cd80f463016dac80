"""Networks without recurrence, trained on the very batches that the compiled loop gets from the same seed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from rnnviz.core.arrays import Array, log10
from rnnviz.lessons.memory.trials import Entry
from rnnviz.models.transformer import TransformerBlock
from rnnviz.training.torch_loop import TorchRecipe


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


class BaselineNetwork(nn.Module):
    def __init__(self, body: nn.Module, head: nn.Linear) -> None:
        super().__init__()
        self.body, self.head = body, head

    def forward(self, x: Tensor, last: int) -> Tensor:
        """The answers [last, B, K] at the last few steps of x[T, B, I]."""
        answers: Tensor = self.head(self.body(x, last))
        return answers


@dataclass(frozen=True, kw_only=True)
class RivalRecipe(TorchRecipe[BaselineNetwork]):
    entry: Entry

    @property
    def cost(self) -> float:
        return self.entry.cost

    @property
    def sizes(self) -> tuple[float, float]:
        return self.entry.sizes

    def build(self) -> BaselineNetwork:
        inputs, hidden, layers = self.entry.task.inputs, self.entry.hidden, self.entry.layers
        body = CausalConvolution(inputs, hidden, layers) if layers else TransformerBlock(inputs, hidden, 2 - hidden % 2)
        return BaselineNetwork(body, nn.Linear(hidden, self.entry.task.outputs))

    def losses(self, model: BaselineNetwork, rng: np.random.Generator) -> Iterator[tuple[Tensor, float]]:
        task = self.entry.task
        for windows, targets in task.windows(rng, 10):
            asked = targets[:, ~np.isnan(targets[0, :, 0])]  # the last step, or all of them
            for x, target in zip(torch.from_numpy(windows).mT.contiguous(), torch.from_numpy(asked), strict=True):
                y = model(x, len(target)).flatten(0, 1)
                if task.classify:
                    yield nn.functional.cross_entropy(y, target.flatten().long()), math.nan
                else:
                    yield nn.functional.mse_loss(y[:, 0], target.flatten()), math.nan

    def measure(self, model: BaselineNetwork) -> Array:
        """log10 ‖∂y_T/∂x_t‖ for each t, as a root mean square over the probe's sequences."""
        with torch.enable_grad():
            x = torch.from_numpy(self.entry.probe()).mT.requires_grad_()
            (gradient,) = torch.autograd.grad(model(x, 1)[0, :, 0].sum(), x)
        return log10(gradient.double().square().sum(dim=2).mean(dim=1).sqrt().numpy())
