"""PyTorch as a guest in a shared process: its own generator, and one thread."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

DRAWS = {"uniform_", "normal_", "kaiming_uniform_", "orthogonal_", "rand", "randn", "randint", "randperm"}


class seeded(TorchFunctionMode):
    """Modules built inside `with seeded(n):` get the weights that torch.manual_seed(n) would give them.

    It holds for this thread alone and leaves the global generator be, which visitors would otherwise share.
    """

    def __init__(self, seed: int) -> None:
        self.generator = torch.Generator().manual_seed(seed)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        own = {"generator": self.generator} if func.__name__ in DRAWS else {}
        return func(*args, **{**(kwargs or {}), **own})


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Limits PyTorch to one thread. On small tensors more get in the way, and their number can change the last bit."""
    threads = torch.get_num_threads()
    if threads > 1:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        if threads > 1:
            torch.set_num_threads(threads)
