"""What the loss is really given: the shapes that it compares, and whether its logits are logits."""

import numpy as np
import torch
from torch import Tensor

from rnnviz.inspection.checking.calls import Call, Line
from rnnviz.inspection.checking.report import Finding, fault, passed
from rnnviz.inspection.checking.trial import Loss, NotRun, Trial, described

ELEMENTWISE = ("mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss", "poisson_nll_loss", "kl_div")
ARITHMETIC = ("sub", "rsub", "subtract", "add", "mul", "div")
WANT_LOGITS = ("cross_entropy", "log_softmax", "binary_cross_entropy_with_logits")
WANT_LOGARITHMS = ("nll_loss", "ctc_loss")
RESHAPING = ("View", "Reshape", "Transpose", "Permute", "TBackward", "queeze", "Clone", "Select", "Slice", "Index")
NO_LOSS = "Pass `targets` and `loss_fn`."


def _calls(trial: Trial) -> list[Call]:
    """Those of the loss, and any loss that `forward` computes itself."""
    if trial.loss is None:
        raise NotRun(NO_LOSS)
    if not isinstance(trial.loss, Loss):
        raise NotRun("The loss fails on this output.")
    return trial.calls(*ELEMENTWISE, *WANT_LOGITS, *WANT_LOGARITHMS) + trial.loss.calls


def loss_shape(trial: Trial) -> Finding:
    if isinstance(trial.loss, Exception):
        output, targets = trial.first.outputs[trial.predictions[0]], trial.targets
        evidence = f"It raises {described(trial.loss)}. The output has shape {tuple(output.shape)}"
        evidence += f", and the targets {tuple(targets.shape)}." if isinstance(targets, Tensor) else "."
        fix = (
            "`loss_fn(model(inputs), targets)` has to run. Where your training loop reshapes the output or takes it "
            "from a tuple, do the same in a function of your own, and pass that."
        )
        return fault("loss_shape", "The loss fails", evidence, 0, None, fix)
    for call in _calls(trial):
        pair = [each for each in (*call.args, *call.kwargs.values()) if isinstance(each, Tensor)][:2]
        if call.name == "cross_entropy" and pair[0].ndim > 1 and pair[0].shape[1] == 1:
            evidence = f"`cross_entropy` gets shape {tuple(pair[0].shape)}: one class, so the loss is always 0."
            fix = "Give it a logit for each class, or use `BCEWithLogitsLoss` with one."
            return fault("loss_shape", "The loss sees one class", evidence, 1, call.line, fix)
        if len(pair) < 2 or call.name not in ELEMENTWISE + ARITHMETIC:
            continue
        shape, sizes = torch.Size(np.broadcast_shapes(*(each.shape for each in pair))), [each.numel() for each in pair]
        # By hand, a mask or a weight is broadcast on purpose, and so are the outputs in a pairwise loss.
        by_accident = sizes[0] == sizes[1] and pair[0].requires_grad != pair[1].requires_grad
        if shape.numel() > min(sizes) and (by_accident or (call.name in ELEMENTWISE and pair[1].ndim)):
            evidence = (
                f"Shapes {tuple(pair[0].shape)} and {tuple(pair[1].shape)} broadcast to {tuple(shape)}, so predictions "
                "are compared with targets that are not their own. The best that the model can do is their mean."
            )
            fix = "Give both the same shape, as with `prediction.squeeze(-1)` or `targets.unsqueeze(-1)`."
            return fault("loss_shape", "Prediction and target broadcast", evidence, shape.numel(), call.line, fix)
    return passed("loss_shape", "The loss's shapes match", "Prediction and target do not broadcast against each other.")


def _source(trial: Trial, values: Tensor) -> Call | None:
    """The softmax or sigmoid whose result this is, apart from reshaping."""
    node = values.grad_fn
    while node is not None and any(word in node.name() for word in RESHAPING):
        node = node.next_functions[0][0]
    calls = trial.first.calls + _calls(trial)
    squashes = (call for call in calls if call.name in ("softmax", "sigmoid"))
    return next((call for call in squashes if node is not None and call.result.grad_fn is node), None)


def _sums_to_one(values: Tensor) -> bool:
    sums = (values.detach().float().sum(axis) for axis, size in enumerate(values.shape) if size > 1)
    return bool(values.min() >= 0) and any(((each - 1).abs() < 1e-3).all() for each in sums)


def double_softmax(trial: Trial) -> Finding:
    def found(title: str, evidence: str, line: Line | None, fix: str) -> Finding:
        return fault("double_softmax", title, evidence, float(values.detach().max()), line, fix)

    wanting = [call for call in _calls(trial) if call.name in WANT_LOGITS + WANT_LOGARITHMS]
    for call in wanting:
        values, source = call.input, _source(trial, call.input)
        line = source.line if source else next((each.line for each in trial.calls("softmax")[-1:]), call.line)
        if call.name in WANT_LOGARITHMS:
            if values.max() > 1e-3:
                evidence = f"`{call.name}` wants log-probabilities, but gets values above 0."
                fix = "End the model with `log_softmax`, and with no other softmax."
                return found("The loss gets no log-probabilities", evidence, line if source else call.line, fix)
        elif source or (not call.name.startswith("binary") and _sums_to_one(values)):
            squash = source.name if source else "softmax"
            evidence = (
                f"`{call.name}` wants logits, but gets the probabilities of a {squash}. It squashes them again, "
                "so the model can never be confident, and it learns slowly."
            )
            return found(
                "Probabilities are used as logits", evidence, line, f"Remove the {squash}, and return the logits."
            )
    if not wanting:
        return passed("double_softmax", "No double softmax", "This loss calls nothing that wants logits.")
    return passed("double_softmax", "No double softmax", f"`{wanting[-1].name}` gets the kind of values that it wants.")
