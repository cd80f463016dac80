"""Watch the PyTorch functions that a `forward` or a loss calls, and the line that calls each."""

import inspect
import linecache
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence
from torch.overrides import TorchFunctionMode

LIBRARIES = (f"{Path(torch.__file__).parent}{os.sep}", f"{Path(__file__).parents[1]}{os.sep}")
LAYERS = ("lstm", "gru", "rnn_tanh", "rnn_relu")
CELLS = tuple(f"{layer}_cell" for layer in LAYERS)
DROPOUT = ("dropout", "dropout1d", "dropout2d", "dropout3d", "alpha_dropout", "feature_alpha_dropout")
BATCH_NORM = inspect.signature(functional.batch_norm)

Statistics = dict[tuple[int, int, int], tuple[Tensor, Tensor]]


@dataclass(frozen=True)
class Line:
    file: str
    number: int

    def __str__(self) -> str:
        code = linecache.getline(self.file, self.number).strip()
        return f"{Path(self.file).name}, line {self.number}" + f": {code}" * bool(code)


def _frames() -> Iterator[FrameType]:
    """From here out to `Watcher.called`."""
    frame = inspect.currentframe()
    while frame is not None and not (frame.f_code.co_name == "called" and frame.f_code.co_filename == __file__):
        yield frame
        frame = frame.f_back


def current_line() -> Line | None:
    """The innermost line of the user's own code. There is none inside a bare nn.Sequential or a built-in loss."""
    own = (frame for frame in _frames() if not frame.f_code.co_filename.startswith(LIBRARIES))
    return next((Line(frame.f_code.co_filename, frame.f_lineno) for frame in own), None)


def current_module() -> nn.Module | None:
    return next((owner for frame in _frames() if isinstance(owner := frame.f_locals.get("self"), nn.Module)), None)


def packing_order() -> Tensor | None:
    """How the PackedSequence that the running layer was given is sorted. Its kernel is not told."""
    given = (value for frame in _frames() for value in frame.f_locals.values() if isinstance(value, PackedSequence))
    return next((packed.sorted_indices for packed in given), None)


@dataclass(frozen=True, eq=False)
class Call:
    name: str  # "softmax" for torch.softmax, F.softmax, nn.Softmax and Tensor.softmax alike
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: Any
    line: Line | None
    module: nn.Module | None  # of a recurrent layer or cell

    @property
    def input(self) -> Any:
        return self.args[0] if self.args else next(iter(self.kwargs.values()), None)

    @property
    def output(self) -> Any:
        return self.result[0] if isinstance(self.result, tuple) and self.result else self.result

    @property
    def arguments(self) -> list[Any]:
        """With those inside a list, such as a layer's weights."""
        given = [*self.args, *self.kwargs.values()]
        return [each for value in given for each in (value if isinstance(value, list | tuple) else [value])]

    @property
    def bidirectional(self) -> bool:
        return self.name in LAYERS and bool(self.args[7 + self.packed])

    @property
    def batch_first(self) -> bool:
        """Of a recurrent layer."""
        return bool(getattr(self.module, "batch_first", False) if self.packed else self.args[8])

    @property
    def packed(self) -> bool:
        """Whether a recurrent layer read a PackedSequence. Its batch sizes then come before the state."""
        return self.name in LAYERS and isinstance(self.args[3], list | tuple)

    @property
    def state(self) -> list[Tensor]:
        """Of a recurrent layer or cell: [h], or an LSTM's [h, c]."""
        state = self.args[1 + self.packed]
        return [state] if isinstance(state, Tensor) else list(state)

    @property
    def axes(self) -> list[int] | None:
        """Those that a reduction or a softmax works along. None for all of them."""
        given = self.kwargs.get("dim", self.kwargs.get("axis", self.args[1] if self.args[1:] else None))
        axes = [given] if isinstance(given, int) else given if isinstance(given, list | tuple) else None
        return [axis % max(1, self.input.ndim) for axis in axes] if axes else None


class Watcher(TorchFunctionMode):
    """Leaves dropout out, and holds batch normalization to the statistics of the first run.

    So the model gives what it gives in training, yet sequences do not meet in a batch's mean. `replace` may give
    another result for a call. Calls are kept only if `record` is set.
    """

    def __init__(
        self, statistics: Statistics, record: bool = True, replace: Callable[[Call], Any] | None = None
    ) -> None:
        self.statistics, self.record, self.replace = statistics, record, replace
        self.calls: list[Call] = []
        self.normalized: Counter[tuple[int, int]] = Counter()

    def called(self, function: Callable[..., Any], *args: Any) -> Any:
        with self:
            return function(*args)

    def _batch_norm(self, *args: Any, **kwargs: Any) -> Tensor:
        given = BATCH_NORM.bind(*args, **kwargs).arguments
        if given.get("training"):
            x = given["input"].detach()
            layer = id(given.get("weight")), x.shape[1]
            self.normalized[layer] += 1
            measured = torch.var_mean(x.transpose(0, 1).flatten(1), dim=1, correction=0)
            variance, mean = self.statistics.setdefault((*layer, self.normalized[layer]), measured)
            given.update(running_mean=mean, running_var=variance, training=False)
        return functional.batch_norm(**given)

    def __torch_function__(self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, getattr(func, "__name__", "")
        if name in DROPOUT and args:
            return args[0]
        result = (self._batch_norm if func is functional.batch_norm else func)(*args, **kwargs)
        if name == "__get__":  # a property, such as .data or .T
            name = getattr(func.__self__, "__name__", "")
        holds_values = isinstance(result, Tensor | tuple) and not isinstance(result, torch.Size)
        if not self.record or not (holds_values or name in ("item", "tolist", "__setitem__")):
            return result
        module = current_module() if name in LAYERS + CELLS else None
        self.calls.append(call := Call(name.strip("_"), func, args, kwargs, result, current_line(), module))
        return self.replace(call) if self.replace else result
