"""The layers of layers.py, run against the clock."""

from collections.abc import Callable
from statistics import median
from time import thread_time

import torch

from rnnviz.lessons.cost.layers import LAYERS
from rnnviz.training.torch_tools import one_torch_thread, seeded


def processor_seconds(work: Callable[[], object], readings: int) -> float:
    """The median time that one call takes on this thread's own clock, which stands still while other work has the core.

    On some systems that clock ticks only every 16 ms, so a reading lasts from one tick to another.
    """
    each, last = [], thread_time()
    for _ in range(1 + readings):
        calls, start = 0, last
        while last == start:
            work()
            calls, last = calls + 1, thread_time()
        each.append((last - start) / calls)
    return median(each[1:])  # the first began between ticks, and set up PyTorch's kernels for this size


def seconds(design: str, steps: int, width: int, state_rows: int, seed: int) -> tuple[float, float]:
    """The time of a forward and backward pass over a sequence, and of one token from a state of that size."""
    with seeded(seed):
        layer, x, state = LAYERS[design](width), torch.randn(steps, width), torch.randn(state_rows, width)
    x.requires_grad_()
    with one_torch_thread():
        with torch.enable_grad():
            training = processor_seconds(lambda: torch.autograd.grad(layer(x).sum(), [x, *layer.parameters()]), 3)
        with torch.no_grad():
            return training, processor_seconds(lambda: layer.step(x[-1:], state), 5)
