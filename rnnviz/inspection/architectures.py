"""The recurrent modules among a file's tensors, worked out from their names and shapes."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

import torch
from torch import Tensor, nn

from rnnviz.core.notation import counted
from rnnviz.core.settings import quoted
from rnnviz.inspection.modules import blank

RECURRENT = re.compile(r"(?:(.*)\.)?((?:weight|bias)_(?:ih|hh|hr))(_l\d{1,3}(?:_reverse)?)?(_raw)?")
CELLS = {1: "rnn", 3: "gru", 4: "lstm"}  # by the number of blocks in weight_hh
FLOATS = (torch.float16, torch.bfloat16, torch.float32, torch.float64)
UNNAMED = "model"  # a module that was saved by itself, with no prefix


@dataclass(frozen=True)
class Architecture:
    """One nn.RNN, nn.GRU or nn.LSTM. An RNNCell, GRUCell or LSTMCell is one of them with a single layer."""

    cell: str
    inputs: int
    hidden: int
    layers: int
    bidirectional: bool
    bias: bool
    proj_size: int
    single_step: bool  # it was saved as a cell
    names: dict[str, str]  # from each tensor's name in the module to its name in the file

    @property
    def outputs(self) -> int:
        return (self.proj_size or self.hidden) * (1 + self.bidirectional)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        rows = self.hidden * next(blocks for blocks, cell in CELLS.items() if cell == self.cell)
        shapes: dict[str, tuple[int, ...]] = {}
        for layer in range(self.layers):
            own: dict[str, tuple[int, ...]] = {
                "weight_ih": (rows, self.outputs if layer else self.inputs),
                "weight_hh": (rows, self.proj_size or self.hidden),
            }
            own |= {"bias_ih": (rows,), "bias_hh": (rows,)} if self.bias else {}
            own |= {"weight_hr": (self.proj_size, self.hidden)} if self.proj_size else {}
            for direction in ["", "_reverse"][: 1 + self.bidirectional]:
                shapes |= {f"{name}_l{layer}{direction}": shape for name, shape in own.items()}
        return shapes

    def described(self) -> str:
        extras = ["both directions"] * self.bidirectional + ["no bias"] * (not self.bias)
        extras += [f"projected to {self.proj_size:,}"] * bool(self.proj_size)
        size = f"{counted(self.layers, 'layer')} of {counted(self.hidden, 'unit')}"
        return ", ".join([f"{self.cell.upper()}{'Cell' * self.single_step} with {size}", *extras])

    def built(self, tensors: dict[str, Tensor], nonlinearity: str, dtype: torch.dtype) -> nn.RNNBase:
        options = {"num_layers": self.layers, "bidirectional": self.bidirectional, "bias": self.bias, "dtype": dtype}
        module: nn.RNNBase = blank(self.cell, self.inputs, self.hidden, nonlinearity, self.proj_size, **options)
        module.load_state_dict({name: tensors[saved] for name, saved in self.names.items()})
        return module.eval().requires_grad_(False)


def _architecture(prefix: str, names: dict[str, str], tensors: dict[str, Tensor]) -> Architecture:
    def shape(name: str) -> tuple[int, ...]:
        if name not in names:
            start = "" if prefix == UNNAMED else f"{prefix}."
            stand_ins = [quoted(each, 120) for each in tensors if each.startswith(start) and name in each]
            only = f", only {' and '.join(stand_ins[:2])}" * bool(stand_ins)
            fix = "Save the whole state_dict, with any pruning or weight norm removed."
            raise ValueError(f"{quoted(prefix)} has no {name}{only}. {fix}")
        return tuple(tensors[names[name]].shape)

    misfit = f"The shapes in {quoted(prefix)} are not those of an nn.RNN, nn.GRU or nn.LSTM"
    projected = "weight_hr_l0" in names
    first = shape("weight_ih_l0"), shape("weight_hh_l0"), shape("weight_hr_l0" if projected else "weight_hh_l0")
    if any(len(each) != 2 or 0 in each for each in first):
        raise ValueError(f"{misfit}: its weights are not matrices.")
    (_, inputs), (rows, size), (_, hidden) = first
    if rows / hidden not in CELLS or (projected and (rows != 4 * hidden or size >= hidden)):
        raise ValueError(f"{misfit}: weight_hh is {rows:,} × {size:,}.")
    found = Architecture(
        cell=CELLS[rows // hidden],
        inputs=inputs,
        hidden=hidden,
        layers=1 + max(int(re.sub(r"\D", "", name)) for name in names),
        bidirectional=any(name.endswith("_reverse") for name in names),
        bias=any(name.startswith("bias") for name in names),
        proj_size=size * projected,
        single_step=not names["weight_hh_l0"].removesuffix("_raw").endswith("_l0"),
        names=names,
    )
    expected = found.shapes()
    for name in {**expected, **names}:
        if shape(name) != expected.get(name):
            raise ValueError(f"{misfit}: {name} has shape {shape(name)}, and should have {expected.get(name, 'none')}.")
        if (dtype := tensors[names[name]].dtype) not in FLOATS:
            raise ValueError(f"{quoted(names[name])} holds {dtype}. Save the weights as floats, before quantising.")
    return found


def recurrent_modules(tensors: dict[str, Tensor]) -> dict[str, list[Architecture]]:
    """Each module by its prefix. Numbered ones that fit end to end are offered as a stack too, named `a+b`."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    # Weight dropout keeps the true weights as …_raw, in the module or in its wrapper. They replace a dropped copy.
    for saved in sorted(tensors, key=lambda name: name.endswith("_raw")):
        if match := RECURRENT.fullmatch(saved):
            prefix, wrapped = match[1] or UNNAMED, f"{match[1]}.module" if match[1] else "module"
            groups[wrapped if match[4] and wrapped in groups else prefix][match[2] + (match[3] or "_l0")] = saved
    alone = {prefix: _architecture(prefix, names, tensors) for prefix, names in groups.items()}
    families = defaultdict(list)
    for prefix in sorted(alone, key=lambda prefix: (len(prefix), prefix)):  # 9 before 10
        families[re.sub(r"_?\d+(?=\D*$)", "", prefix)].append(prefix)
    stacks = [
        family
        for family in families.values()
        if family[1:] and all(alone[low].outputs == alone[high].inputs for low, high in pairwise(family))
    ]
    return {"+".join(stack): [alone[prefix] for prefix in stack] for stack in [*stacks, *([each] for each in alone)]}


def described(stack: list[Architecture]) -> str:
    first, rest = stack[0], stack[1:]
    if all(replace(each, inputs=first.inputs, names=first.names) == first for each in rest):
        return replace(first, layers=first.layers * len(stack)).described()
    return "; then ".join(each.described() for each in stack)
