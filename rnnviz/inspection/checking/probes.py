"""The gradient at each step of the input, also where that is a token id, which has none.

Ids are followed through indexing and reshaping, by doing the same to a tensor of their positions. Where they become
vectors, a zero is added, and the gradient at that zero belongs to those positions.
"""

from typing import Any

import torch
from torch import Tensor

from rnnviz.inspection.checking.batch import Batch
from rnnviz.inspection.checking.calls import Call

CONVERTING = {"long", "int", "to", "type", "type_as", "float", "double", "half", "cpu", "cuda", "clone", "contiguous"}
CONVERTING |= {"detach", "data", "clamp", "masked_fill", "add", "sub", "mul", "div", "remainder"}
MOVING = {"getitem", "t", "T", "transpose", "swapaxes", "permute", "movedim", "view", "reshape", "flatten", "squeeze"}
MOVING |= {"unsqueeze", "unbind", "split", "chunk", "select", "narrow", "index_select", "gather", "flip", "roll"}
MOVING |= {"pack_padded_sequence"}


class Probes:
    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.positions: dict[int, Tensor] = {}  # by id(tensor), which the recorded calls keep alive
        self.zeros: list[tuple[Tensor, Tensor]] = []  # each with its positions
        self.input = x = batch.laid_out(batch.x)
        numbers = torch.arange(batch.size * batch.steps, device=x.device).view(*batch.x.shape[:2], *[1] * (x.ndim - 2))
        positions = batch.laid_out(numbers).expand(x.shape)
        if x.is_floating_point():
            self.input = self._probed(x, positions)
        self.positions[id(self.input)] = positions

    @property
    def targets(self) -> list[Tensor]:
        """What to take the gradient with respect to."""
        return [zero for zero, _ in self.zeros]

    def _probed(self, values: Tensor, positions: Tensor) -> Tensor:
        self.zeros.append((zero := torch.zeros_like(values, requires_grad=True), positions))
        with torch.enable_grad():  # a frozen embedding may run under no_grad
            return values + zero

    def follow(self, call: Call) -> Any:
        """The call's result, with a probe added if it turns ids into vectors."""
        result, positions = call.result, self.positions.get(id(call.input))
        if call.name in ("getitem", "embedding") and call.args[1:] and positions is None:  # table[ids]
            ids = self.positions.get(id(call.args[1]))
            return self._probed(result, ids) if ids is not None and result.is_floating_point() else result
        if call.name == "scatter" and call.args[2:] and result.is_floating_point():  # one-hot rows, made by hand
            ids = self.positions.get(id(call.args[2]))
            if ids is not None and ids.shape == (*result.shape[:-1], 1):
                return result.add_(self._probed(torch.zeros_like(result), ids))  # in place, as scatter_ is
        if positions is None:
            return result
        if call.name == "embedding":
            return self._probed(result, positions)
        if call.name in CONVERTING and result.shape == call.input.shape:
            if result.is_floating_point() and not call.input.is_floating_point():
                return self._probed(result, positions.to(result.device))
            self.positions[id(result)] = positions.to(result.device)
        elif call.name == "one_hot":
            self.positions[id(result)] = positions[..., None].expand(result.shape)
        elif call.name in MOVING and call.args:
            moved = call.function(
                positions.contiguous() if call.name == "view" else positions, *call.args[1:], **call.kwargs
            )
            pairs = zip(result, moved, strict=True) if isinstance(result, tuple) else [(result, moved)]
            self.positions.update({id(part): where for part, where in pairs})
        return result

    def by_step(self, gradients: list[Tensor | None]) -> Tensor:
        """[B, T] the norm of the gradient, given that at each of `targets`. In float64, where its square fits."""
        squares = torch.zeros(self.batch.size * self.batch.steps, dtype=torch.float64)
        for gradient, (_, positions) in zip(gradients, self.zeros, strict=True):
            if gradient is not None and gradient.numel():
                each = gradient.cpu().double().square().reshape(positions.numel(), -1).sum(1)
                squares.index_add_(0, positions.flatten().cpu(), each)
        return squares.sqrt().view(self.batch.size, self.batch.steps)
