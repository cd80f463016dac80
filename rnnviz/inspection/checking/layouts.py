"""The ways in which an output can hold a batch. Shapes suggest several, and experiments rule out the wrong ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from rnnviz.inspection.checking.batch import Batch


@dataclass(frozen=True)
class Layout:
    axis: int  # along which the sequences lie
    step_axis: int | None = None  # the same axis, if the two were flattened into one
    time_major: bool = False  # in a flattened axis
    padded: bool = True  # False if a flattened axis holds only the real steps
    longest_first: bool = False  # as in a PackedSequence

    def arranged(self, output: Tensor, batch: Batch) -> Tensor:
        """[B, steps, features] on the CPU. An output without steps gets one."""
        values = output.cpu()
        if self.step_axis not in (None, self.axis):
            values = values.movedim((self.axis, self.step_axis or 0), (0, 1))
            return values.reshape(*values.shape[:2], -1)
        values = values.movedim(self.axis, 0).reshape(values.shape[self.axis], -1)
        if self.padded:
            size, width = batch.size, values.shape[1]
            values = (
                values.reshape(-1, size, width).transpose(0, 1) if self.time_major else values.reshape(size, -1, width)
            )
            return values.reshape(size, 1, -1) if self.step_axis is None else values
        order = batch.lengths.sort(descending=True)[1] if self.longest_first else torch.arange(batch.size)
        step, rank = batch.real[order].T.nonzero().T if self.time_major else batch.real.nonzero().T.flip(0)
        return values.new_zeros(batch.size, batch.steps, values.shape[1]).index_put((order[rank], step), values)


def candidates(shape: torch.Size, batch: Batch) -> Iterator[Layout]:
    """The likeliest first."""
    steps, orders = (batch.steps, int(batch.lengths.max())), (not batch.batch_first, batch.batch_first)
    for axis, size in enumerate(shape):
        if size == batch.size:
            yield from (Layout(axis, other) for other in range(len(shape)) if other != axis and shape[other] in steps)
            yield Layout(axis)
    for axis, size in enumerate(shape):
        if size > batch.size and size % batch.size == 0:
            if size // batch.size in steps:
                yield from (Layout(axis, axis, time_major) for time_major in orders)
            yield from (Layout(axis, None, time_major) for time_major in orders)
        if size == batch.lengths.sum() and not batch.real.all():
            yield from (Layout(axis, axis, *order) for order in [(False, False), (True, False), (True, False, True)])
