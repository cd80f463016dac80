"""The kernels in three sets that compile apart, so that a job need wait only for those that it calls."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from numba.core import event

from rnnviz.cells.kernels.reach import carry_back, log10_input_gradient
from rnnviz.cells.kernels.unroll import forward, record
from rnnviz.training.bptt import train_windows
from rnnviz.training.optimisers import adam, clip, clip_norm, sgd
from rnnviz.training.tasks import Sum
from rnnviz.training.trainer import Recipe


def _call_tape() -> None:
    weights = np.ones((1, 4))
    log10_input_gradient("rnn", weights, record("rnn", weights, np.ones((2, 1, 1))), np.ones(1))


def _call_training() -> None:
    list(Recipe(Sum(2), "rnn", 2, "sgd", lr=0.01, updates=1, seed=0).compute())


def _call_optimisers() -> None:
    vector, gradient, mean, square = np.ones((4, 2), np.float32)
    clip_norm(gradient, 1.0)
    sgd(vector, gradient, 0.01)
    adam(vector, gradient, 0.01, mean, square, 1)


# For each set, a tiny job that calls all of it, and its kernels.
SETS: dict[str, tuple[Callable[[], None], tuple[Callable[..., Any], ...]]] = {
    "tape": (_call_tape, (forward, carry_back)),  # states and input gradients, in float64
    "training": (_call_training, (train_windows,)),
    "optimisers": (_call_optimisers, (clip, sgd, adam)),  # for models that PyTorch differentiates
}


class NotCompiled(Exception):
    """A kernel was called that is neither loaded nor in the cache, by a thread that may not compile."""

    def __init__(self, name: str) -> None:
        super().__init__(f"The kernels of the set {name!r} are not compiled yet.")
        self.name = name


_may_compile = ContextVar("may_compile", default=True)


class _Refusal(event.Listener):  # type: ignore[misc]
    def on_start(self, compiling: Any) -> None:
        for name, (_, kernels) in SETS.items():
            if compiling.data["dispatcher"].py_func in map(inspect.unwrap, kernels) and not _may_compile.get():
                raise NotCompiled(name)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Refusal())


@contextmanager
def without_compiling() -> Iterator[None]:
    """On this thread, a kernel that would have to be compiled raises NotCompiled instead."""
    token = _may_compile.set(False)
    try:
        yield
    finally:
        _may_compile.reset(token)


def load(name: str) -> None:
    """Load a set from the cache, or else compile it and save it there."""
    call, _ = SETS[name]
    call()


def load_if_cached(name: str) -> bool:
    """Load a set if that takes no compiling. Returns whether it is loaded."""
    try:
        with without_compiling():
            load(name)
    except NotCompiled:
        return False
    return True
