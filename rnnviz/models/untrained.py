"""An untrained RNN, GRU or LSTM, and the gradient that reaches each of its inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from rnnviz.cells import weights
from rnnviz.cells.kernels.reach import log10_input_gradient
from rnnviz.cells.kernels.unroll import Tape, record
from rnnviz.core.arrays import Array, log10
from rnnviz.core.plan import Memory
from rnnviz.core.settings import CELL_LABELS

CELLS = {**CELL_LABELS, "lstm1997": "LSTM 1997"}


class Reach(NamedTuple):
    log10_input_gradient: Array  # [t]
    log10_cell_path: Array  # [t]
    mean_forget_gate: float


def draw(cell: str, hidden: int, steps: int, seed: int) -> tuple[dict[str, Array], Array]:
    """A cell's tensors and x[T, H], as torch.manual_seed(seed) would draw them."""
    import torch  # here, because it takes seconds to load and most lessons do without

    generator = torch.Generator().manual_seed(seed)
    empty = partial(torch.empty, dtype=torch.float32, device="cpu")  # whatever defaults the caller has set
    tensors = weights.draw(
        cell, hidden, hidden, lambda k, shape: empty(shape).uniform_(-k, k, generator=generator).numpy()
    )
    x = empty(steps, hidden)
    # Early inputs must stay put as T grows. One call keeps them only if 16 divides the row.
    for rows in [x] if hidden % 16 == 0 else x:
        rows.normal_(generator=generator)
    return tensors, x.numpy()


def log10_cell_path(forget: Array) -> Array:
    """From forget[T, H]: log10 Π_{s>t} f_s for each t, as a root mean square over the units."""
    after = np.zeros_like(forget)
    after[:-1] = np.cumsum(log10(forget[:0:-1]), axis=0)[::-1]
    largest = after.max(axis=1, keepdims=True)
    return np.asarray(largest[:, 0] + np.log10(np.exp((after - largest) * np.log(100)).mean(axis=1)) / 2)


@dataclass(frozen=True)
class Network:
    """One untrained cell on one random sequence, as a part of a plan."""

    cell: str
    forget_bias: float | None
    hidden: int
    steps: int
    every_step: bool
    seed: int

    @property
    def drawing_cost(self) -> float:
        return 5e-4 + (5e-6 * self.steps if self.hidden % 16 else 0)  # `draw` then calls torch once a step

    @property
    def pass_cost(self) -> float:
        """Of one step, forward or back."""
        return 2e-7 + 1e-7 * self.hidden + 2e-9 * self.hidden**2

    @property
    def cost(self) -> float:
        return self.drawing_cost + 2 * self.steps * self.pass_cost

    @property
    def memory(self) -> Memory:
        curve, weights = 8 * self.steps, 64 * self.hidden**2
        rows_of_x = 700 * self.steps if self.hidden % 16 else 0  # torch makes a tensor for each
        return Memory(12 * curve * self.hidden + 4 * weights + rows_of_x, 2_000 + 2 * curve, 6 * curve)

    def forward(self) -> tuple[Array, Tape]:
        tensors, x = draw(self.cell, self.hidden, self.steps, self.seed)
        if self.forget_bias is not None:
            weights.set_forget_bias(tensors, self.forget_bias)
        packed = weights.pack(self.cell, tensors)
        return packed, record(self.cell, packed, x[:, :, None])

    def backward(self, packed: Array, tape: Tape, steps: int) -> Array:
        return log10_input_gradient(self.cell, packed, tape, np.ones(self.hidden), self.every_step, steps)

    def compute(self) -> Iterator[tuple[float, Reach]]:
        packed, tape = self.forward()
        gradient = self.backward(packed, tape, self.steps)
        if self.cell == "rnn":
            yield 1.0, Reach(gradient, np.full(self.steps, np.nan), np.nan)
        else:
            forget = tape.gates[:, self.hidden : 2 * self.hidden, 0]
            yield 1.0, Reach(gradient, log10_cell_path(forget), float(forget.mean()))
