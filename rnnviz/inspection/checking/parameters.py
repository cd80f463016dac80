"""Find the parameters that training would never change, or that do far less than they were meant to.

A gradient can be 0 because no path leads there, or because a factor on the path is 0. Sending NaN back tells them
apart, since NaN × 0 is NaN.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn

from rnnviz.core.notation import counted
from rnnviz.inspection.checking import suspects
from rnnviz.inspection.checking.calls import CELLS, LAYERS, Call
from rnnviz.inspection.checking.report import Finding, fault, passed
from rnnviz.inspection.checking.trial import Loss, NotRun, Run, Trial, gradients, noise_like


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:4]) + f" and {len(names) - 4} more" * (len(names) > 4)


def _ends(trial: Trial, run: Run) -> list[Tensor]:
    """What training takes the gradient of: the outputs that the loss reads, or with no loss all of them."""
    read = trial.loss.gradients if isinstance(trial.loss, Loss) else run.outputs
    return [run.outputs[path] for path in read if path in run.outputs]


def _is_zero(gradient: Tensor | None) -> bool:
    return gradient is None or not (gradient.coalesce().values() if gradient.is_sparse else gradient).any()


def unreached(trial: Trial, run: Run) -> dict[str, nn.Parameter]:
    """The trainable parameters to which no path leads."""
    in_loss = {id(arg) for call in trial.loss.calls for arg in call.arguments} if isinstance(trial.loss, Loss) else ()
    left = {
        name: each for name, each in trial.model.named_parameters() if each.requires_grad and id(each) not in in_loss
    }
    ends = _ends(trial, run)
    for scale in (1.0, math.nan):
        found = gradients(ends, [noise_like(end) * scale for end in ends], list(left.values()))
        left = {name: left[name] for name, gradient in zip(left, found, strict=True) if _is_zero(gradient)}
    return left


def _one_step(trial: Trial) -> Finding | None:
    """A recurrent layer whose state is used after a single step, or is never passed on."""
    steps = [call for call in trial.calls(*LAYERS, *CELLS) if call.module is not None]
    for module in dict.fromkeys(call.module for call in steps):
        calls = [call for call in steps if call.module is module]
        call, name = calls[0], trial.name_of(calls[0])
        single = all(
            each.name in CELLS or (not each.packed and each.input.shape[int(each.batch_first)] == 1) for each in calls
        )
        if single and not any(part.any() or part.requires_grad for each in calls for part in each.state):
            evidence = f"{name} reads one step at a time from a zero state, so its recurrent weights get no gradient."
            fix = "Pass the state that it returns back in." if calls[1:] else "Give it the steps along its time axis."
            return fault("unused", "The recurrence is never used", evidence, 1, call.line, fix, "recurrence")
        if single:
            continue
        if call.bidirectional and all(_used_after_one_step(trial, each, reverse=True) for each in calls):
            evidence = f"The reverse direction of {name} is used only at the last step, where it has read one input."
            fix = "Join the two final states: `torch.cat([h_n[-2], h_n[-1]], dim=1)`."
            line = suspects.last_step(trial) or call.line
            return fault("unused", "The reverse direction reads one step", evidence, 1, line, fix, "bidirectional")
        if all(_used_after_one_step(trial, each, reverse=False) for each in calls):
            evidence = f"The output of {name} is used only at the first step, where it has read one input."
            line = next((each.line for each in trial.calls("getitem") if each.input is call.output), call.line)
            fix = "Take the last step, or the final state `h_n`."
            return fault("unused", "Only the first step is used", evidence, 1, line, fix, "recurrence")
    return None


def _used_after_one_step(trial: Trial, call: Call, reverse: bool) -> bool:
    """Whether the gradient enters this direction of a layer only where the direction starts."""
    if not call.output.requires_grad:
        return False
    ends, directions = _ends(trial, trial.first), 1 + call.bidirectional
    at_output, *at_states = gradients(ends, [noise_like(end) for end in ends], list(call.result))
    if at_output is None or any(each is not None and each[reverse - directions].any() for each in at_states):
        return False
    used = at_output.chunk(directions, dim=-1)[reverse].ne(0).any(-1).cpu()
    used = used.T if call.batch_first and not call.packed else used
    sizes = call.args[1].tolist() if call.packed else [used.shape[1]] * len(used)  # of the batch at each step
    read_before = [*sizes[1:], 0] if reverse else [0, *sizes[:-1]]
    later = torch.cat([torch.arange(size) < before for size, before in zip(sizes, read_before, strict=True)])
    return bool(used.any() and not used.flatten()[later].any())


def _only_zeros(trial: Trial) -> Finding | None:
    """A hand-written cell's recurrent matrix, if the state that it multiplies is reset at every step."""
    products = trial.calls("linear", "matmul", "mm")
    for name, matrix in trial.model.named_parameters():
        calls = [call for call in products if any(each is matrix for each in call.args[1:2])]
        if calls[1:] and not any(call.input.requires_grad or call.input.any() for call in calls):
            evidence = f"`{name}` multiplies zeros each time, so it gets no gradient and nothing is remembered."
            fix = "Set the state to zeros once, before the loop, and assign the new state to it at each step."
            return fault("unused", "The recurrence is never used", evidence, 1, calls[0].line, fix, "recurrence")
    return None


def _plain_weights(trial: Trial, known: set[int]) -> list[str]:
    """Attributes that want a gradient, yet are no parameter and come from none, as a kept state would."""

    def from_parameter(node: Any) -> bool:
        seen, waiting = set(), [node]
        while waiting:
            if (node := waiting.pop()) is not None and node not in seen:
                if id(getattr(node, "variable", None)) in known:
                    return True
                seen.add(node)
                waiting += [before for before, _ in node.next_functions]
        return False

    return [
        f"{prefix}.{name}".lstrip(".")
        for prefix, module in trial.model.named_modules()
        for name, value in vars(module).items()
        if isinstance(value, Tensor) and value.requires_grad and value.ndim == 2 and id(value) not in known
        if value.any() and not from_parameter(value.grad_fn)
    ]


def unused(trial: Trial) -> Finding:
    parameters = dict(trial.model.named_parameters())
    known = set(map(id, parameters.values()))
    for call in trial.first.calls:
        if any(isinstance(arg, nn.Parameter) and arg.requires_grad and id(arg) not in known for arg in call.arguments):
            evidence = (
                "The model computes with weights that are not in `model.parameters()`, so no optimizer trains them."
            )
            fix = "Create each layer in `__init__`, and keep several in an `nn.ModuleList`, not in a list."
            return fault("unused", "A layer is not registered", evidence, 0, call.line, fix)
    if names := _plain_weights(trial, known):
        evidence = f"Gradients go to {_listed(names)}, but `model.parameters()` leaves it out, so it is never trained."
        fix = "Make `nn.Parameter(…)` the last step: `nn.Parameter(0.1 * torch.randn(…))`."
        return fault("unused", "A weight is not registered", evidence, len(names), None, fix)
    trainable = sum(each.requires_grad for each in parameters.values())
    if not trainable:
        raise NotRun("The model has no trainable parameter.")
    left = unreached(trial, trial.first)
    if left and not trial.model.training:  # some layers are used only in training
        left = {
            name: each
            for name, each in unreached(trial, trial.run(trial.batch, prepare=trial.model.train)).items()
            if name in left
        }
    if left:
        evidence = (
            f"No gradient reaches {_listed(list(left))}, so training never changes {'them' if len(left) > 1 else 'it'}."
        )
        return fault("unused", "Parameters get no gradient", evidence, len(left), *_why_unreached(trial, left))
    if finding := _one_step(trial) or _only_zeros(trial):
        return finding
    frozen = f" The other {len(parameters) - trainable:,} are frozen." * (trainable < len(parameters))
    return passed(
        "unused", "Every layer is used", f"The gradient reaches all {counted(trainable, 'trainable tensor')}.{frozen}"
    )


def _why_unreached(trial: Trial, left: dict[str, nn.Parameter]) -> suspects.Suspect:
    missed, loss = set(map(id, left.values())), trial.loss
    calls = [call for call in trial.first.calls if any(id(arg) in missed for arg in call.arguments)]
    if isinstance(loss, Loss) and not loss.gradients:
        line = next(
            (call.line for call in loss.calls if call.name in ("argmax", "round")), suspects.of_cut(loss.calls).line
        )
        return suspects.Suspect(
            line, "The loss has no gradient. Give it the output itself, with no `argmax` or `detach`."
        )
    if not calls:
        also = " If the loss uses it, pass `loss_fn`." * (loss is None)
        return suspects.Suspect(None, f"`forward` never uses it. Call that layer, or delete it.{also}")
    call = calls[0]
    if call.name in LAYERS and any(isinstance(arg, nn.Parameter) and id(arg) not in missed for arg in call.arguments):
        line = next((each.line for each in trial.calls("getitem") if each.input is call.result[1]), call.line)
        fix = "Take the top layer's state: `h_n[-1]`, or with two directions `torch.cat([h_n[-2], h_n[-1]], dim=1)`."
        return suspects.Suspect(line, fix)
    if (cut := suspects.of_cut(trial.first.calls)).line:
        return cut
    return suspects.Suspect(call.line, "This result never reaches the loss. Check that the next line takes it.")
