"""Once an experiment has shown a fault: the line that most likely causes it, and its fix."""

import math
from typing import NamedTuple

from torch import Tensor, nn

from rnnviz.inspection.checking.calls import CELLS, LAYERS, Call, Line
from rnnviz.inspection.checking.trial import Trial

REDUCTIONS = ("mean", "sum", "max", "amax", "min", "amin", "std", "var", "norm", "cumsum", "normalize")
SOFTMAXES = ("softmax", "log_softmax")
POOLS = ("adaptive_avg_pool1d", "adaptive_max_pool1d", "avg_pool1d", "max_pool1d")
ATTENTION = ("multi_head_attention_forward", "scaled_dot_product_attention")
PACK = "Pack the input with `pack_padded_sequence(x, lengths, batch_first=…, enforce_sorted=False)`"


class Suspect(NamedTuple):
    line: Line | None
    fix: str


def _along(trial: Trial, names: tuple[str, ...], *sizes: int) -> list[Call]:
    """The calls that work along an axis of one of these sizes, on something that has a gradient."""
    return [
        call
        for call in trial.calls(*names)
        if isinstance(call.input, Tensor) and call.input.requires_grad and call.input.ndim
        if not (call.args[1:] and isinstance(call.args[1], Tensor))
        if any(call.input.shape[axis] in sizes for axis in call.axes or range(call.input.ndim))
    ]


def _across_steps(trial: Trial, names: tuple[str, ...]) -> list[Call]:
    return _along(trial, names, trial.batch.steps, int(trial.batch.lengths.max()))


def last_index(trial: Trial, *wanted: int) -> Line | None:
    """Where an axis of one of these sizes is indexed with −1."""
    for call in trial.calls("getitem"):
        index = call.args[1] if isinstance(call.args[1], tuple) else call.args[1:]
        sizes = [size for size, at in zip(call.input.shape, index, strict=False) if isinstance(at, int) and at == -1]
        if call.input.ndim == 3 and set(wanted) & set(sizes):
            return call.line
    return None


def last_step(trial: Trial) -> Line | None:
    return last_index(trial, trial.batch.steps, int(trial.batch.lengths.max()))


def _is_learned(value: object) -> bool:
    """Unlike an initial state of zeros that was merely given `requires_grad`."""
    return isinstance(value, Tensor) and value.requires_grad and (not value.is_leaf or isinstance(value, nn.Parameter))


def cuts(calls: list[Call]) -> list[Call]:
    """The calls that take a tensor with a gradient and return its values without one."""
    found = []
    for call in calls:
        result = call.output
        lost = isinstance(result, Tensor) and result.is_floating_point() and not result.requires_grad
        shape_only = call.name.endswith("_like") or call.name.startswith("new") or call.name in ("to", "type_as")
        had = any(map(_is_learned, call.args)) or (call.name == "detach" and call.input is call.result)  # or detach_()
        if had and not shape_only and (lost or call.name in ("item", "tolist")):
            found.append(call)
    return found


def of_cut(calls: list[Call]) -> Suspect:
    found = cuts(calls)
    used = {id(each) for call in calls for each in call.arguments}
    found = [call for call in found if id(call.result) in used] or found  # not one that is only kept or printed
    fix = (
        "Remove the `.detach()`, `.data`, `torch.tensor(…)` or `no_grad` on the way. "
        "Detach a state between batches, and not between the steps of one."
    )
    return Suspect(found[0].line if found else None, fix)


def of_mixing(trial: Trial) -> Suspect:
    batch, layers = trial.batch, [call for call in trial.calls(*LAYERS) if not call.packed]
    for call in layers:
        first = call.batch_first
        steps, size = call.input.shape[1::-1] if first else call.input.shape[:2]
        if steps == batch.size and size == 1 != batch.steps:
            fix = "reads the batch as one sequence. Give it three axes, with `x.unsqueeze(-1)` for one number a step."
            return Suspect(call.line, f"{trial.name_of(call)} {fix}")
        as_given = not trial.calls("transpose", "permute", "t", "T")
        if steps == batch.size and (size != batch.size or (as_given and first != batch.batch_first)):
            fix = f"takes the sequences for steps. Create it with `batch_first={not first}`, or transpose its input."
            return Suspect(call.line, f"{trial.name_of(call)} {fix}")
    for call in trial.calls("view", "reshape"):
        before, after = ([size for size in each.shape if size > 1] for each in (call.input, call.result))
        if batch.size in before and batch.size in after and call.input.ndim > 1:
            ahead = [math.prod(sizes[: sizes.index(batch.size)]) for sizes in (before, after)]
            if ahead[0] != ahead[1]:
                shapes = f"{tuple(call.input.shape)} into {tuple(call.result.shape)}"
                fix = (
                    f"`{call.name}` turns {shapes} without moving any number. Swap axes with `transpose` or `permute`."
                )
                return Suspect(call.line, fix)
    for call in trial.calls(*CELLS):
        if len(call.input) == batch.steps != batch.size:
            return Suspect(call.line, "The loop runs over the sequences. Loop over the steps, as in `x[:, t]`.")
    for call in _along(trial, SOFTMAXES, batch.size):
        if call.axes:
            return Suspect(call.line, "This softmax runs across the batch. Set `dim` to the axis of classes or steps.")
    for call in trial.calls("sort", "argsort")[:1]:
        if not any(each.packed for each in trial.calls(*LAYERS)) or len(trial.calls("sort", "argsort")) == 1:
            fix = "The sequences are sorted and never put back. Let `enforce_sorted=False` do the sorting."
            return Suspect(call.line, fix)
    for call in _along(trial, REDUCTIONS, batch.size):
        return Suspect(call.line, f"This `{call.name}` runs across the batch. Give it a `dim` within one sequence.")
    return Suspect(None, "Check `batch_first`, the axis of each loop, `dim` and index, and every `view` or `reshape`.")


def of_padding(trial: Trial) -> Suspect:
    unpacked = [call for call in trial.calls(*LAYERS) if not call.packed]
    for call in (call for call in unpacked if call.bidirectional):
        return Suspect(call.line, f"The reverse direction starts in the padding. {PACK}.")
    if line := last_step(trial):
        return Suspect(line, "Step −1 of a short sequence is padding. Take `out[torch.arange(len(out)), lengths - 1]`.")
    for call in _across_steps(trial, SOFTMAXES) + trial.calls(*ATTENTION):
        return Suspect(call.line, "Attention reads the padding. Set its scores there to `-inf` before the softmax.")
    for call in _across_steps(trial, REDUCTIONS) + trial.calls(*POOLS):
        return Suspect(call.line, "This pools over the padding too. Mask it, and divide a sum by the true length.")
    for call in unpacked:
        return Suspect(call.line, f"The layer reads on through the padding. {PACK}.")
    line = next((call.line for call in trial.calls(*CELLS, "tanh")), None)
    return Suspect(line, "Keep the state once a sequence ends: `h = torch.where((t < lengths)[:, None], new, h)`.")


def of_leak(trial: Trial) -> Suspect:
    for call in (call for call in trial.calls(*LAYERS) if call.bidirectional):
        return Suspect(call.line, f"{trial.name_of(call)} also reads backwards. Create it with `bidirectional=False`.")
    for call in trial.calls("conv1d"):
        if call.args[4:] and call.args[4] not in (0, (0,), "valid"):
            return Suspect(
                call.line, "This convolution looks ahead. Pad on the left only: `F.pad(x, (kernel - 1, 0))`."
            )
    for call in trial.calls(*ATTENTION) + _across_steps(trial, SOFTMAXES):
        return Suspect(call.line, "Attention sees later steps. Mask them with `-inf` before the softmax.")
    for call in _across_steps(trial, REDUCTIONS) + trial.calls("flip", "instance_norm", "group_norm", *POOLS):
        return Suspect(call.line, f"This `{call.name}` takes in later steps. Use only the steps so far.")
    return Suspect(None, "Look for a final state that is used at every step, or an index such as `t + 1`.")
