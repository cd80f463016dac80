"""Run someone's model many times from the same start, and leave it as it was.

The model itself is run, and not a copy: a loss or a lambda may refer to it, and one that keeps a state with its graph
cannot be copied.
"""

import random
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rnnviz.inspection.checking.nested import cloned

CONTAINERS = (dict, list, set, deque)


def _refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.update if isinstance(container, dict | set) else container.extend)(contents)


def _stand_in(value: Any) -> Any:
    """A kept state without its graph, which the run may overwrite."""
    if type(value) in (tuple, list):
        return type(value)(map(_stand_in, value))
    if type(value) is dict:
        return {key: _stand_in(item) for key, item in value.items()}
    return cloned(value) if isinstance(value, Tensor) and not (value.is_leaf and value.requires_grad) else value


class Snapshot:
    """A model's attributes, weights and buffers, and the random state of PyTorch, NumPy and Python."""

    def __init__(self, model: nn.Module, device: torch.device) -> None:
        if any(map(nn.parameter.is_lazy, model.parameters())):
            raise ValueError("The model has lazy layers, whose weights do not exist yet. Call it once first.")
        self.modules, self.device = list(model.modules()), device
        attributes = [vars(module) for module in self.modules]
        inner = [value for each in attributes for value in each.values() if isinstance(value, CONTAINERS)]
        self.containers = [(each, dict(each) if isinstance(each, dict) else list(each)) for each in attributes + inner]
        self.values = [(tensor, tensor.detach().clone()) for tensor in (*model.parameters(), *model.buffers())]
        self.python, self.numpy = random.getstate(), np.random.get_state()

    def _prepare(self, module: nn.Module) -> None:
        for name, value in list(vars(module).items()):
            if not name.startswith(("_parameters", "_buffers", "_modules", "_flat_weight")) and "hooks" not in name:
                vars(module)[name] = _stand_in(value)
        if not isinstance(module, torch.jit.ScriptModule):
            module._buffers.update({name: _stand_in(value) for name, value in module._buffers.items()})
        if isinstance(module, nn.RNNBase | nn.MultiheadAttention):
            module.dropout = 0.0
        if isinstance(module, nn.RNNBase) and self.device.type == "cuda":
            module.training = True  # cuDNN has no backward pass otherwise

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Whatever happens to the model or the random state inside is undone."""
        devices = [] if self.device.type == "cpu" else [self.device]
        try:
            with torch.random.fork_rng(devices, device_type=self.device.type):
                for module in self.modules:
                    self._prepare(module)
                yield
        finally:
            for container, contents in self.containers:
                _refill(container, contents)
            for tensor, value in self.values:
                tensor.data.copy_(value)  # through .data, so that a graph which awaits its backward pass stays valid
            random.setstate(self.python)
            np.random.set_state(self.numpy)
