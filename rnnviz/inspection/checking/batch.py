"""The arguments of a model, and the changes that the experiments make to them.

B  sequences     T  steps, with the padding
"""

from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from rnnviz.inspection.checking.nested import cloned

DRAWS = 8  # of a replacement for a step, until it differs


def _lengths(given: Any, size: int, steps: int) -> Tensor:
    try:
        lengths = torch.as_tensor(given).detach().cpu()
    except (TypeError, ValueError, RuntimeError):
        raise ValueError("lengths must be a list or a tensor of whole numbers, one for each sequence.") from None
    if lengths.shape != (size,):
        raise ValueError(
            f"lengths has shape {tuple(lengths.shape)}, but the batch has {size} sequences of {steps} steps. "
            "Give one length for each sequence. If the batch is steps × sequences, pass batch_first=False."
        )
    if lengths.dtype == torch.bool or (lengths != lengths.long()).any() or lengths.min() < 1 or lengths.max() > steps:
        raise ValueError(f"Each of lengths must be a whole number from 1 to {steps}, the steps in the batch.")
    return lengths.long()


@dataclass(frozen=True)
class Batch:
    x: Tensor  # [B, T, …] whichever way the model takes it
    others: tuple[Any, ...]  # the model's further arguments
    lengths: Tensor  # [B] on the CPU
    has_lengths: bool
    batch_first: bool
    packed: bool
    padded_left: bool = False  # then every step counts as real

    @classmethod
    def checked(cls, inputs: Any, lengths: Any, batch_first: bool) -> "Batch":
        several = isinstance(inputs, tuple | list) and not isinstance(inputs, PackedSequence) and len(inputs) > 0
        x, *others = inputs if several else (inputs,)
        if packed := isinstance(x, PackedSequence):
            (x, lengths), batch_first = pad_packed_sequence(x, batch_first=True), True
        if not isinstance(x, Tensor):
            raise ValueError(
                f"inputs must be a tensor, or a tuple of the model's arguments that starts with one, not "
                f"{type(x).__name__}. Use torch.as_tensor(x) for an array, and next(iter(loader)) for a DataLoader."
            )
        if x.ndim < 2 or not x.numel():
            raise ValueError(
                f"inputs has shape {tuple(x.shape)}, but a batch has an axis of sequences and an axis of steps, "
                "and neither is empty. For one sequence, add the axis with x[None]."
            )
        x = (x if batch_first else x.transpose(0, 1)).detach()
        size, steps = x.shape[:2]
        true = torch.full((size,), steps) if lengths is None else _lengths(lengths, size, steps)
        batch = cls(x, tuple(others), true, lengths is not None, batch_first, packed)
        before, after = x[~batch.real.flip(1)], x[~batch.real]
        if len(before) and (before == before[0]).all() and not (after == after[0]).all() and after.isfinite().all():
            return replace(batch, lengths=torch.full((size,), steps), has_lengths=False, padded_left=True)
        return batch

    @property
    def size(self) -> int:
        return self.x.shape[0]

    @property
    def steps(self) -> int:
        return self.x.shape[1]

    @property
    def real(self) -> Tensor:
        """[B, T] False in the padding."""
        return torch.arange(self.steps) < self.lengths[:, None]

    def laid_out(self, x: Tensor) -> Tensor:
        """A copy of [B, T, …] with its axes as the model takes them."""
        return (x if self.batch_first else x.transpose(0, 1)).clone(memory_format=torch.contiguous_format)

    def arguments(self, x: Tensor) -> tuple[Any, ...]:
        first = pack_padded_sequence(x, self.lengths, batch_first=True, enforce_sorted=False) if self.packed else x
        return first, *cloned(self.others)

    def content(self) -> Tensor:
        """[B, T] the real steps. With no lengths, zeros at either end may be padding that the model looks for."""
        filled = (self.x != 0).reshape(self.size, self.steps, -1).any(2).cpu()
        if self.has_lengths or not filled.any():
            return self.real
        inside = (filled.cumsum(1) > 0) & (filled.flip(1).cumsum(1) > 0).flip(1)
        return self.real if (self.x[inside] == self.x[inside][0]).all() else inside

    def changed(self, where: Tensor) -> "Batch":
        """With other steps of the batch at where[B, T], so that token ids and one-hot rows stay valid."""
        pool, old, generator = self.x[self.content()], self.x[where], torch.Generator().manual_seed(0)
        new = old.clone()
        for _ in range(DRAWS):
            same = (new == old).reshape(len(old), pool[0].numel()).all(1)
            new[same] = pool[torch.randint(len(pool), (int(same.sum()),), generator=generator)]
        if self.x.is_floating_point() and (pool == pool[0]).all():
            new += torch.randn(new.shape, generator=generator).to(new)
        x = self.x.clone()
        x[where] = new
        return replace(self, x=x)

    def cut(self, steps: int, only_masks: bool) -> "Batch":
        """The first steps alone. Lengths and masks among the further arguments are cut to match.

        Without `only_masks`, so is whatever else has an axis of as many steps.
        """
        lengths = self.lengths.clamp(max=steps)

        def shortened(other: Any) -> Any:
            if isinstance(other, list | tuple) and all(isinstance(item, int) for item in other):
                return lengths.tolist() if list(other) == self.lengths.tolist() else other
            if not isinstance(other, Tensor):
                return other
            if other.numel() == self.size and other.flatten().tolist() == self.lengths.tolist():
                return other.clamp(max=steps)
            layouts = [((self.size, self.steps), 1), ((self.steps, self.size), 0)]
            for shape, axis in layouts if self.batch_first else layouts[::-1]:
                if other.shape[:2] == shape:
                    filled = (other != 0).reshape(*shape, -1).any(2).movedim(axis, 1).cpu()
                    is_mask = not self.real.all() and (filled.equal(self.real) or filled.equal(~self.real))
                    return other.narrow(axis, 0, steps) if is_mask or not only_masks else other
            return other

        return replace(self, x=self.x[:, :steps], others=tuple(map(shortened, self.others)), lengths=lengths)
