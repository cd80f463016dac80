"""Find the faults of a user's own model by experiment. Start at `check`, which lists the experiments."""

import warnings
from collections.abc import Callable
from numbers import Integral
from typing import Any

import torch
from torch import nn

from rnnviz.core.notation import counted
from rnnviz.inspection.checking import backward, dependence, losses, parameters, values
from rnnviz.inspection.checking.batch import Batch
from rnnviz.inspection.checking.report import Finding, Report
from rnnviz.inspection.checking.trial import NotRun, Trial, described

# A cause comes before its effects, here and so in the report.
EXPERIMENTS: dict[str, Callable[[Trial], Finding]] = {
    "weights": values.weights,
    "input": values.input_scale,
    "in_place": backward.in_place,
    "overflow": values.overflow,
    "batch_mixing": dependence.batch_mixing,
    "future_leak": dependence.future_leak,
    "loss_shape": losses.loss_shape,
    "double_softmax": losses.double_softmax,
    "padding": dependence.padding,
    "cut_gradient": backward.cut_gradient,
    "unused": parameters.unused,
    "reach": backward.reach,
}
BY_SEQUENCE = ("future_leak", "padding", "cut_gradient", "reach")
# The tests that a fault leaves without meaning.
SPOILS = {
    "in_place": ("overflow", "cut_gradient", "unused", "reach"),
    "overflow": ("batch_mixing", "double_softmax", "unused", *BY_SEQUENCE),
    "batch_mixing": BY_SEQUENCE,
}


def _require_valid(model: Any, targets: Any, loss_fn: Any, needs: Any, **switches: Any) -> None:
    if not isinstance(model, nn.Module):
        given = f"the class {model.__name__}" if isinstance(model, type) else type(model).__name__
        raise ValueError(f"model must be an nn.Module, not {given}. Create the model, load any weights, and pass it.")
    if isinstance(model, torch.jit.ScriptModule):
        raise ValueError("A TorchScript model hides its forward. Pass the model that it was made from.")
    if loss_fn is None and targets is not None:
        raise ValueError("targets needs a loss_fn, such as nn.MSELoss(). Lengths go in lengths=, and in inputs too.")
    if loss_fn is not None and (isinstance(loss_fn, type) or not callable(loss_fn)):
        raise ValueError("loss_fn must be a function of the output and the targets, such as nn.MSELoss(), with its ().")
    if targets is None and type(loss_fn).__module__ == nn.MSELoss.__module__:
        raise ValueError("This loss_fn needs targets. Pass them as the third argument.")
    if needs is not None and (isinstance(needs, bool) or not isinstance(needs, Integral) or int(needs) < 0):
        raise ValueError(f"needs must be a whole number of steps, 0 or more, not {needs!r}.")
    for name, value in switches.items():
        if value not in (True, False):
            raise ValueError(f"{name} must be True or False, not {value!r}.")


def _about(trial: Trial) -> str:
    batch, path = trial.batch, trial.predictions[0]
    others = f", and {len(trial.predictions) - 1} more" * (len(trial.predictions) > 1)
    return (
        f"`{type(trial.model).__name__}` on {counted(batch.size, 'sequence')} of {counted(batch.steps, 'step')}. "
        f"The prediction is `{path}`, of shape {tuple(trial.first.outputs[path].shape)}{others}."
    )


def check(
    model: nn.Module,
    inputs: Any,
    targets: Any = None,
    loss_fn: Callable[..., Any] | None = None,
    *,
    lengths: Any = None,
    batch_first: bool = True,
    causal: bool = False,
    needs: int | None = None,
) -> Report:
    """See `rnnviz.check`."""
    model = getattr(model, "_orig_mod", model)  # what torch.compile wraps
    model = model.module if isinstance(model, nn.DataParallel) else model
    _require_valid(model, targets, loss_fn, needs, batch_first=batch_first, causal=causal)
    findings: list[Finding] = []
    not_run: dict[str, str] = {}
    with torch.inference_mode(False), torch.enable_grad(), warnings.catch_warnings(action="ignore"):
        trial = Trial(model, Batch.checked(inputs, lengths, batch_first), targets, loss_fn, causal, needs)
        for name, experiment in EXPERIMENTS.items():
            try:
                for finding in findings:
                    if finding.flagged and name in SPOILS.get(finding.name, ()):
                        raise NotRun(f"Fix `{finding.name}` first.")
                findings.append(experiment(trial))
            except NotRun as reason:
                not_run[name] = str(reason)
            except RuntimeError as error:  # PyTorch's own, most often from the model's backward pass
                not_run[name] = f"PyTorch raises {described(error)}."
        return Report(_about(trial), sorted(findings, key=lambda finding: not finding.flagged), not_run)
