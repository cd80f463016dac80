"""Run a recurrent module one layer at a time, and recompute what each layer keeps to itself.

The hidden states come from PyTorch's own kernel, and the gates are worked out from them. Replaying the recurrence
instead would not do: a chaotic network drifts away from a replay of itself.

    T  steps     B  batch     H  hidden units     P  size of h: proj_size, or else H
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence

from rnnviz.cells.weights import GATE_NAMES
from rnnviz.core.arrays import Array
from rnnviz.inspection.modules import blank, cell_of, suffixes, tensor_names


def reordered(values: Array, lengths: Array, reverse: bool) -> Array:
    """[T, B, …] from input order to the order in which a direction reads it, or back. Padding stays at the end."""
    if not reverse:
        return values
    t = np.arange(len(values))[:, None]
    return np.asarray(values[np.where(t < lengths, lengths - 1 - t, t), np.arange(len(lengths))])


@dataclass(frozen=True)
class Pass:
    """One layer in one direction, on the CPU, with its steps in the order in which it reads them."""

    cell: str
    relu: bool
    reverse: bool
    weights: dict[str, Array]
    x: Array  # [T, B, inputs]
    h: Array  # [T + 1, B, P]  the initial state first
    c_0: Array  # [B, H]  zero outside an LSTM

    def in_float64(self) -> "Pass":
        weights = {name: tensor.astype(float) for name, tensor in self.weights.items()}
        return replace(self, weights=weights, **{name: getattr(self, name).astype(float) for name in ("x", "h", "c_0")})

    def _affine(self, values: Array, side: str) -> Tensor:
        bias = torch.from_numpy(self.weights[f"bias_{side}"]) if f"bias_{side}" in self.weights else None
        return linear(torch.from_numpy(values), torch.from_numpy(self.weights[f"weight_{side}"]), bias)

    def preactivations(self) -> list[Tensor]:
        """The gates' inputs, each [T, B, H]. A GRU's end with m = W_hn·h + b_hn, which the reset scales."""
        a, from_h = self._affine(self.x, "ih"), self._affine(self.h[:-1], "hh")
        if self.cell != "gru":
            return list(a.add_(from_h).chunk(len(GATE_NAMES[self.cell]) or 1, dim=2))
        (r, u, g), (r_from_h, u_from_h, m) = a.chunk(3, dim=2), from_h.chunk(3, dim=2)
        return [r.add_(r_from_h), u.add_(u_from_h), g.addcmul_(r.sigmoid(), m), m]

    @cached_property
    def gates(self) -> dict[str, Array]:
        if self.cell == "rnn":
            return {}
        return {
            name: (a.tanh() if name == "candidate" else a.sigmoid()).numpy()
            for name, a in zip(GATE_NAMES[self.cell], self.preactivations(), strict=False)
        }

    def cell_states(self) -> Array:
        """c[T + 1, B, H], the initial state first. With the gates given this is linear, and cannot be chaotic."""
        c = np.concatenate([self.c_0[None], self.gates["input"] * self.gates["candidate"]])
        for before, after, forget in zip(c, c[1:], self.gates["forget"], strict=False):
            after += forget * before  # c_t = f ⊙ c_{t−1} + i ⊙ g
        return c


@dataclass(frozen=True)
class Unrolled:
    passes: list[list[Pass]]  # [layer][direction]
    lengths: Array  # [B]
    output: Array  # laid out as the module lays it out


def _array(tensor: Tensor) -> Array:
    """The tensor in NumPy. Half precision becomes float32: NumPy has no bfloat16."""
    return tensor.detach().to("cpu", torch.promote_types(tensor.dtype, torch.float32)).numpy()


def _padded(x: Tensor | PackedSequence) -> Array:
    return _array(pad_packed_sequence(x)[0] if isinstance(x, PackedSequence) else x)


def _time_first(module: nn.RNNBase, x: Any, like: Tensor) -> Tensor | PackedSequence:
    packed = isinstance(x, PackedSequence)
    values = torch.as_tensor(x.data if packed else x, dtype=like.dtype, device=like.device)
    if values.ndim not in (2, 3) or values.shape[-1] != module.input_size or not values.numel():
        raise ValueError(
            f"The input has shape {tuple(values.shape)}, but this module takes at least one step of "
            f"{module.input_size} numbers: (steps, {module.input_size}), or the same with a batch axis."
        )
    if packed:
        return PackedSequence(values, x.batch_sizes, *(i if i is None else i.to(like.device) for i in x[2:]))
    return values[:, None] if values.ndim == 2 else values.transpose(0, 1) if module.batch_first else values


def _initial_state(module: nn.RNNBase, state: Any, batch: tuple[int, ...], like: Tensor) -> list[Tensor]:
    """[h_0], or an LSTM's [h_0, c_0], each [layer, direction, B, unit]. `batch` is empty for unbatched input."""
    layers, directions = module.num_layers, 1 + module.bidirectional
    sizes = [module.proj_size or module.hidden_size] + [module.hidden_size] * isinstance(module, nn.LSTM)
    shapes = [(layers * directions, *batch, size) for size in sizes]
    if state is None:
        state = [like.new_zeros(shape) for shape in shapes]
    given = state if isinstance(state, tuple | list) else [state]
    parts = [torch.as_tensor(part, dtype=like.dtype, device=like.device) for part in given]
    if [part.shape for part in parts] != shapes:
        wanted = f"a pair (h_0, c_0) of shapes {shapes[0]} and {shapes[1]}" if shapes[1:] else f"of shape {shapes[0]}"
        raise ValueError(f"For this module and input, the state has to be {wanted}.")
    return [part.reshape(layers, directions, -1, part.shape[-1]) for part in parts]


@torch.inference_mode(False)  # ordinary weights, which round as the module's do
def _single_layer(module: nn.RNNBase, layer: int, like: Tensor) -> Any:
    """A copy of one layer. The module itself is never called, so its mode, hooks and dropout play no part."""
    single = blank(
        cell_of(module),
        getattr(module, f"weight_ih_l{layer}").shape[1],
        module.hidden_size,
        getattr(module, "nonlinearity", "tanh"),
        module.proj_size,
        bias=module.bias,
        bidirectional=module.bidirectional,
        device=like.device,
        dtype=like.dtype,
    )
    for name, parameter in single.named_parameters():
        original = getattr(module, name.replace("_l0", f"_l{layer}"))
        parameter.requires_grad_(False).copy_(original.detach()).requires_grad_(original.requires_grad)
    return single.eval()


def unrolled(module: nn.RNNBase, x: Any, state: Any = None) -> Unrolled:
    """Runs the module layer by layer, in the caller's grad mode: under no_grad the LSTM kernel rounds differently."""
    cell, relu = cell_of(module), module.mode == "RNN_RELU"
    like = getattr(module, "weight_ih_l0")  # noqa: B009  it is set by name, so mypy does not know it
    flowing = _time_first(module, x, like)
    below = _padded(flowing)
    steps, batch, _ = below.shape
    packed = isinstance(x, PackedSequence)
    unbatched = not packed and np.ndim(x) == 2
    lengths = pad_packed_sequence(x)[1].numpy() if packed else np.full(batch, steps)
    initial = _initial_state(module, state, () if unbatched else (batch,), like)
    passes: list[list[Pass]] = [[] for _ in range(module.num_layers)]
    for layer, directions in enumerate(passes):
        single, (h_0, *c_0) = _single_layer(module, layer, like), [part[layer].contiguous() for part in initial]
        flowing = single(flowing, (h_0, *c_0) if c_0 else h_0)[0]
        above = _padded(flowing)
        for side, (suffix, h) in enumerate(zip(suffixes(module, 0), np.split(above, len(h_0), axis=2), strict=True)):
            reverse = bool(side)
            weights = {name: _array(getattr(single, name + suffix)) for name in tensor_names(module)}
            states = np.concatenate([_array(h_0[side])[None], reordered(h, lengths, reverse)])
            c = _array(c_0[0][side]) if c_0 else np.zeros_like(states[0])
            directions.append(Pass(cell, relu, reverse, weights, reordered(below, lengths, reverse), states, c))
        below = above
    return Unrolled(
        passes, lengths, below[:, 0] if unbatched else below.swapaxes(0, 1) if module.batch_first else below
    )
