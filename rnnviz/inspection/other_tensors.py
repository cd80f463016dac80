"""The tensors that lie beside a recurrent module in its file, and whether they would change its states."""

import re
from collections.abc import Iterable

import torch
from torch import Tensor

from rnnviz.inspection.architectures import FLOATS, Architecture

OPTIMIZER = re.compile(r"(^|\.)state\.\d+\.\w+$")
INITIAL = re.compile(r"_?(?:(h|c|hx|cx|hidden|cell|state)_?(?:0|init\w*)|init(?:ial)?_?(h|c|hidden|cell|state)\w*)")
MOST_DEPTH = 16  # of the modules in a name


def _owners(name: str) -> set[str]:
    """The modules that hold a tensor: `a` and `a.b` for `a.b.weight`."""
    path = name.split(".", MOST_DEPTH)
    return {".".join(path[:end]) for end in range(1, len(path))}


def beside(tensors: dict[str, Tensor], own: Iterable[str], recurrent: Iterable[str]) -> dict[str, Tensor]:
    """The weights that are not `own`, an optimizer's, or nearer to another of the `recurrent` tensors."""
    own = set(own)
    foreign = set().union(*map(_owners, recurrent)) - set().union(*map(_owners, own))
    return {
        name: tensor
        for name, tensor in tensors.items()
        if tensor.ndim and tensor.dtype in FLOATS and not OPTIMIZER.search(name)
        if name not in own and not _owners(name) & foreign
    }


def _state_part(name: str) -> int | None:
    """0 for a name such as h0 or initial_state, and 1 for one such as c0."""
    match = INITIAL.fullmatch(name.rpartition(".")[2].lower())
    return int((match[1] or match[2]).startswith("c") or name.endswith("_c")) if match else None


def initial_state(stack: list[Architecture], others: dict[str, Tensor]) -> dict[str, Tensor]:
    """A learned h_0 and c_0 by name, each [layers × directions, unit]. Empty unless each fits in just one way."""
    first, *rest = stack
    rows = first.layers * (1 + first.bidirectional)
    sizes = [first.proj_size or first.hidden] + [first.hidden] * (first.cell == "lstm")
    parts = {name: part for name in others if (part := _state_part(name)) is not None}
    if rest or len(set(parts.values())) < len(parts):
        return {}
    for name, part in parts.items():
        shape, count = others[name].shape, others[name].numel()
        if part >= len(sizes) or shape[-1] != sizes[part] or count not in (shape[-1], rows * shape[-1]):
            return {}
    return {name: others[name].reshape(-1, sizes[part]).expand(rows, -1) for name, part in parts.items()}


def as_argument(first: Architecture, state: dict[str, Tensor]) -> Tensor | tuple[Tensor, Tensor] | None:
    """The state as the module takes it. A part that is not learned starts at 0."""
    if not state:
        return None
    rows = first.layers * (1 + first.bidirectional)
    parts = [torch.zeros(rows, first.proj_size or first.hidden), torch.zeros(rows, first.hidden)]
    for name, tensor in state.items():
        parts[_state_part(name) or 0] = tensor
    return (parts[0], parts[1]) if first.cell == "lstm" else parts[0]


def cell_prefixes(stack: list[Architecture]) -> tuple[str, ...]:
    return tuple(each.names["weight_ih_l0"].rpartition("weight_ih")[0] for each in stack if each.single_step)


def in_the_way(stack: list[Architecture], others: dict[str, Tensor]) -> list[str]:
    """The tensors that are likely to change the states: part of a cell, a normalization, or an initial state."""
    cells, widths = cell_prefixes(stack), {each.inputs for each in stack}
    for each in stack:
        if each.single_step:  # the loop is the author's own, and may normalize the state
            widths |= {each.hidden, each.shapes()["weight_hh_l0"][0]}
    states = {(each.layers * (1 + each.bidirectional), 1, each.hidden) for each in stack}
    norms = {
        owner
        for name, tensor in others.items()
        for owner, _, kind in [name.rpartition(".")]
        if kind in ("weight", "running_mean", "gamma") and tensor.ndim < 3 and tensor.shape[-1] in widths
        if tensor.ndim == 1 or "norm" in owner.lower()
    }
    return [
        name
        for name, tensor in others.items()
        if name.startswith(cells)
        or name.rpartition(".")[0] in norms
        or _state_part(name) is not None
        or tuple(tensor.shape) in states
    ]
