"""The tensors inside tuples, lists, dicts and records, which is how models take and return them."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from types import SimpleNamespace
from typing import Any

from torch import Tensor
from torch.distributions import Distribution


def mapped(function: Callable[[str, Tensor], Any], value: Any, path: str = "") -> Any:
    """The same structure with `function(path, tensor)` for each tensor. A path reads as Python does: `[0]['h']`."""
    if isinstance(value, Tensor):
        return function(path, value)
    if isinstance(value, tuple | list):
        items = [mapped(function, item, f"{path}[{index}]") for index, item in enumerate(value)]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    if isinstance(value, Mapping):
        entries: Any = copy.copy(value) if isinstance(value, dict) else {}
        for key, item in value.items():
            entries[key] = mapped(function, item, f"{path}[{key!r}]")
        return entries
    if is_dataclass(value) or isinstance(value, SimpleNamespace | Distribution):
        record = copy.copy(value)
        for name in getattr(value, "__dict__", None) or getattr(value, "__slots__", ()):
            object.__setattr__(record, name, mapped(function, getattr(value, name), f"{path}.{name}"))
        return record
    return value


def tensors(value: Any, path: str = "") -> dict[str, Tensor]:
    """Every tensor by its path."""
    found: dict[str, Tensor] = {}
    mapped(found.setdefault, value, path)
    return found


def cloned(value: Any) -> Any:
    return mapped(lambda _, tensor: tensor.detach().clone(), value)
