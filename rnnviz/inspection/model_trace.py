"""The gates of every recurrent layer and cell in a whole model, as its `forward` called them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from rnnviz.inspection.checking.calls import CELLS, LAYERS, Call, Watcher, packing_order
from rnnviz.inspection.checking.nested import cloned
from rnnviz.inspection.checking.snapshot import Snapshot
from rnnviz.inspection.modules import blank
from rnnviz.inspection.passes import unrolled
from rnnviz.inspection.results import Layer, Trace
from rnnviz.inspection.trace import trace_of


@dataclass(frozen=True, eq=False)
class ModelTrace:
    output: Any  # what the model returned, detached
    modules: dict[str, Trace]  # by name, in the order of their first calls. A second run of `lstm` is `lstm#2`

    def __getitem__(self, name: str) -> Trace:
        if name not in self.modules:
            raise KeyError(f"The model ran no recurrent module {name!r}. It ran: {', '.join(self.modules)}.")
        return self.modules[name]

    @property
    def layers(self) -> list[Layer]:
        return [layer for trace in self.modules.values() for layer in trace.layers]


def _weights(call: Call) -> list[Tensor]:
    return [each for each in call.args[2:] if each is not None] if call.name in CELLS else call.args[2 + call.packed]


def _layer_of(call: Call) -> Any:
    """A plain module with the weights that the call used, which may be computed ones."""
    cell, _, nonlinearity = call.name.removesuffix("_cell").partition("_")
    weights, (h, *c) = _weights(call), call.state
    options = {"bias": len(weights) > 2}
    if call.name in LAYERS:
        bias, layers, _, _, both = call.args[3 + call.packed : 8 + call.packed]
        options = {"bias": bias, "num_layers": layers, "bidirectional": both, "batch_first": call.batch_first}
    hidden = (c or [h])[0].shape[-1]
    projection = h.shape[-1] * (h.shape[-1] != hidden)
    module = blank(
        cell, call.input.shape[-1], hidden, nonlinearity, projection, device=h.device, dtype=h.dtype, **options
    )
    for parameter, weight in zip(module.parameters(), weights, strict=True):
        parameter.requires_grad_(weight.requires_grad).data.copy_(weight.detach())
    return module


def _of_layer(call: Call, order: Tensor | None) -> Trace:
    """`order` is that into which packing sorted the sequences."""
    if not call.packed:
        return trace_of(unrolled(_layer_of(call), call.input, call.state))
    state = call.state if order is None else [part[:, order.argsort()] for part in call.state]
    return trace_of(unrolled(_layer_of(call), PackedSequence(call.input, call.args[1], order), state))


def _of_cell(calls: list[Call]) -> Trace:
    """Each step from the state that it was really given, so all of them run at once as one wide batch."""
    state = [torch.cat(parts)[None] for parts in zip(*(call.state for call in calls), strict=True)]
    (wide,) = trace_of(unrolled(_layer_of(calls[0]), torch.cat([call.input for call in calls])[None], state)).layers

    def by_step(values: Any) -> Any:
        return values if values is None else values.reshape(len(calls), -1, values.shape[2])

    gates = {name: by_step(gate) for name, gate in wide.gates.items()}
    layer = replace(wide, hidden=by_step(wide.hidden), cell=by_step(wide.cell), gates=gates)
    return Trace(layer.hidden, [layer], np.full(len(calls[0].input), len(calls)))


def _joined(traces: list[Trace], batch_first: bool) -> Trace:
    """Consecutive stretches of the same sequences, end to end."""
    layers = [
        replace(
            parts[0],
            hidden=np.concatenate([part.hidden for part in parts]),
            cell=None if parts[0].cell is None else np.concatenate([part.cell for part in parts]),
            gates={name: np.concatenate([part.gates[name] for part in parts]) for name in parts[0].gates},
        )
        for parts in zip(*(trace.layers for trace in traces), strict=True)
    ]
    output = np.concatenate([trace.output for trace in traces], axis=int(batch_first))
    return Trace(output, layers, np.sum([trace.lengths for trace in traces], axis=0))


def _continues(run: list[Call], call: Call) -> bool:
    """Whether a call takes up where these left off, and does not start again as they started."""
    first, h = run[0], call.state[0]
    if call.packed or first.packed or h.shape != first.state[0].shape:
        return False
    if call.name in LAYERS:
        return not call.bidirectional and h.equal(run[-1].result[1])
    same_weights = all(a is b or a.equal(b) for a, b in zip(_weights(first), _weights(call), strict=True))
    return same_weights and (h.equal(run[-1].output) or not h.equal(first.state[0]))


def trace_model(model: nn.Module, x: Any, state: Any = None) -> ModelTrace:
    """See `rnnviz.trace`."""
    arguments = (x if isinstance(x, tuple) and not isinstance(x, PackedSequence) else (x,)) + (state,) * (
        state is not None
    )
    names = {module: name for name, module in model.named_modules()}
    orders: dict[Call, Tensor | None] = {}

    def note_order(call: Call) -> Any:
        if call.packed:
            orders[call] = packing_order()
        return call.result

    watcher = Watcher({}, replace=note_order)
    runs: dict[str, list[list[Call]]] = {}
    modules = {}
    with Snapshot(model, next(model.parameters(), torch.empty(0)).device).borrowed():
        output = cloned(watcher.called(model, *cloned(arguments)))
        for call in (call for call in watcher.calls if call.name in LAYERS + CELLS):
            own = runs.setdefault(names.get(call.module) or type(call.module).__name__, [])
            if not own or not _continues(own[-1], call):
                own.append([])
            own[-1].append(call)
        for name, own in runs.items():
            for number, calls in enumerate(own, 1):
                if calls[0].name in CELLS:
                    trace = _of_cell(calls)
                else:
                    traces = [_of_layer(call, orders.get(call)) for call in calls]
                    trace = _joined(traces, calls[0].batch_first) if traces[1:] else traces[0]
                modules[name + f"#{number}" * (number > 1)] = trace
    if not modules:
        raise ValueError(
            f"Expected a model that runs an nn.RNN, nn.GRU, nn.LSTM or one of their cells, not {type(model).__name__}. "
            "Pass the recurrent module itself, or a model that calls one. A hand-written cell has no gates that rnnviz "
            "knows, but rnnviz.check works on it."
        )
    return ModelTrace(output, modules)
