"""Look at the numbers themselves: the weights, the input, and what comes out."""

import torch
from torch import Tensor

from rnnviz.core.notation import counted, readable
from rnnviz.inspection.checking.calls import CELLS, LAYERS
from rnnviz.inspection.checking.report import Finding, fault, passed
from rnnviz.inspection.checking.trial import Loss, Trial, gradients

LARGE_INPUT = 10.0  # as a root mean square
FLAT = 3.0  # the same of what a tanh or a sigmoid is given


def weights(trial: Trial) -> Finding:
    parameters = dict(trial.model.named_parameters())
    counts = {name: int((~each.isfinite()).sum()) for name, each in parameters.items()}
    counts |= {name: int(each.isnan().sum()) for name, each in trial.model.named_buffers()}  # a mask may hold −inf
    if total := sum(counts.values()):
        evidence = f"NaN or infinity in {counted(total, 'weight')}, first in `{next(filter(counts.get, counts))}`."
        fix = "Train again with the gradient clipped or a lower learning rate, and check the data for NaN."
        return fault("weights", "Non-finite weights", evidence, total, None, fix)
    matrices = [each for each in parameters.values() if each.ndim > 1 and each.numel() > 1]
    if matrices[1:] and all(each.min() == each.max() for each in matrices):
        evidence = "Each weight matrix holds one number throughout, so its units all learn the same."
        return fault("weights", "Constant weights", evidence, 0, None, "Keep PyTorch's random initialization.")
    return passed("weights", "Finite weights", "No weight is NaN or infinite.")


def _size(rows: Tensor) -> float:
    """The largest root mean square of one feature, the last axis."""
    return float(rows.detach().cpu().double().reshape(-1, rows.shape[-1]).square().nanmean(0).sqrt().max())


def input_scale(trial: Trial) -> Finding:
    x = trial.batch.x[trial.batch.real]
    if count := int((~x.isfinite()).sum()):
        evidence = f"The input holds NaN or infinity in {counted(count, 'place')}."
        return fault("input", "Non-finite input", evidence, count, None, "Fill or drop the missing values.", "pitfalls")
    run = trial.first
    if trial.calls("batch_norm") and not trial.model.training:  # its running statistics may still be 0 and 1
        run = trial.run(trial.batch, record=True, prepare=trial.model.train)
    call = next((call for call in run.calls if call.name in (*LAYERS, *CELLS, "tanh", "sigmoid")), None)
    flat = call and _size(call.input[None]) > (LARGE_INPUT if call.name in LAYERS + CELLS else FLAT)
    if not x.is_floating_point() and (trial.calls("embedding", "one_hot") or not flat):
        return passed("input", "Input", "The input is whole numbers, such as token ids, and needs no scaling.")
    size = _size(x.reshape(len(x), -1))
    evidence = f"The largest root mean square of one input is {readable(size)}."
    if size <= LARGE_INPUT:
        return passed("input", "Input scale", evidence, size)
    if call is None:
        return passed("input", "Input scale", f"{evidence} The model has no tanh or sigmoid for it to flatten.", size)
    if not flat:
        return passed("input", "Input scale", f"{evidence} The model scales it down before its first gate.", size)
    evidence += " That pushes tanh and sigmoid units flat, where they pass almost no gradient."
    fix = "Standardize it with the training set's statistics: `x = (x - mean) / std`."
    fix += " If these are token ids, put them through an `nn.Embedding`." * bool((x % 1 == 0).all())
    return fault("input", "Large inputs", evidence, size, call.line, fix)


def has_nan(values: object) -> bool:
    """NaN or +inf. A masked score is −inf on purpose."""
    return isinstance(values, Tensor) and values.is_floating_point() and not (values.detach() < torch.inf).all()


def overflow(trial: Trial) -> Finding:
    loss, calls, what = trial.loss, trial.first.calls, ""
    fix = "Check the targets for NaN, and look for a log, a square root or a division at 0."
    if isinstance(loss, Loss) and loss.value.isfinite():
        trainable: list[Tensor] = [each for each in trial.model.parameters() if each.requires_grad]
        found = gradients([loss.value], [torch.ones_like(loss.value)], trainable)
        if not all(each is None or each.is_sparse or each.isfinite().all() for each in found):
            what, fix = (
                "gradient",
                "Look for a square root or a norm at 0, and for NaN behind a mask, as in the padding.",
            )
    elif any(has_nan(trial.first.outputs[path]) for path in trial.predictions):
        what, fix = "output", "Look for a state that grows without bound, a division by 0, or a row that is all masked."
    elif isinstance(loss, Loss):
        what, calls = "loss", loss.calls
    if not what:
        which = "The output, the loss and its gradient are" if isinstance(loss, Loss) else "The output is"
        return passed("overflow", "Finite results", f"{which} finite.")
    line = next((call.line for call in calls if has_nan(call.output)), None)
    return fault("overflow", f"The {what} is not finite", f"The {what} holds NaN or infinity.", 1, line, fix)
