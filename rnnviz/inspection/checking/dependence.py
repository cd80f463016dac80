"""Change a part of the input that should not matter, and see whether the output moves."""

import torch
from torch import Tensor

from rnnviz.core.notation import counted, readable
from rnnviz.inspection.checking import suspects
from rnnviz.inspection.checking.report import Finding, fault, passed
from rnnviz.inspection.checking.trial import Loss, NotRun, Trial, moved

RESHAPED = 10  # times the rounding error, since a batch of another shape is summed in another order
CHAOS = 30  # how many times further than rounding a change must go, in a network that magnifies rounding


class OtherSteps(NotRun):
    """As after a strided convolution."""


def batch_mixing(trial: Trial) -> Finding:
    batch, outputs = trial.batch, trial.first.outputs
    if batch.size < 2:
        raise NotRun("It needs a batch of at least two sequences.")
    if not any(outputs[path].ndim for path in trial.predictions):
        raise NotRun("The model returns one number for the whole batch. Return the predictions too.")
    paths = trial.responding
    (_, even), (_, odd), *_ = trial.group_changes
    for path in dict.fromkeys([*paths, *even]):
        change, has_axis = float(torch.minimum(even[path], odd[path]).max()), batch.size in outputs[path].shape
        if trial.fitting(path):
            continue
        if not (change or has_axis):
            if batch.steps in outputs[path].shape and bool(even[path].any()) != bool(odd[path].any()):
                evidence = (
                    f"`{path}` has shape {tuple(outputs[path].shape)}, with no axis for the {batch.size} sequences, "
                    "and changing half of them did not move it."
                )
                fix = "An index picks a sequence where it should pick a step. With the batch first, take `out[:, -1]`."
                line = suspects.last_index(trial, batch.size)
                return fault("batch_mixing", "Most sequences are dropped", evidence, 0, line, fix)
            continue
        if not change:  # each output follows one sequence, but the wrong one
            axis = outputs[path].shape.index(batch.size)
            change = max(float(found[path].movedim(axis, 0)[~group].max()) for group, found in trial.group_changes)
        evidence = f"Changing only other sequences moved a sequence's `{path}` by up to {readable(change)}."
        if not has_axis:
            evidence += f" Its shape {tuple(outputs[path].shape)} has no axis for the {batch.size} sequences."
        evidence += f" This reads the input as {counted(batch.size, 'sequence')} of {counted(batch.steps, 'step')}; "
        evidence += f"if it is the other way round, pass `batch_first={not batch.batch_first}` to `check`."
        return fault("batch_mixing", "Sequences of a batch mix", evidence, change, *suspects.of_mixing(trial))
    return passed("batch_mixing", "Sequences stay apart", "No output moved when other sequences were changed.")


def _real(trial: Trial, path: str, values: Tensor, steps: Tensor) -> Tensor:
    """[B, steps, features] of an output, with zeros after so many steps[B] of each sequence."""
    layout = trial.layouts[path]
    arranged = layout.arranged(values, trial.batch)
    kept = torch.arange(arranged.shape[1]) < steps[:, None]
    return arranged if layout.step_axis is None else arranged.masked_fill(~kept[:, :, None], 0)


def _without_padding(trial: Trial, steps: int) -> float:
    """How far the output of the sequences with so many steps moves when the batch is cut there."""
    (short, run), rows = trial.shortened(steps), trial.batch.lengths == steps
    if run.draws != trial.first.draws:
        raise NotRun("The model draws other random numbers for a shorter batch. Call `model.eval()` first.")

    def change(outputs: dict[str, Tensor], batch_is_cut: bool, path: str) -> float:
        layout = trial.layouts[path]
        before = layout.arranged(trial.first.outputs[path], trial.batch)[rows, :steps]
        after = layout.arranged(outputs[path], short if batch_is_cut else trial.batch)[rows, :steps]
        if before.shape != after.shape:
            raise OtherSteps("The output has steps of its own, which cannot be matched with those of the input.")
        return float(moved(before, after, RESHAPED * trial.rounding).max())

    def round_differently() -> None:
        for parameter in filter(torch.is_floating_point, trial.model.parameters()):
            parameter.data.mul_(1 + torch.finfo(parameter.dtype).eps)

    if not (largest := max(change(run.outputs, True, path) for path in trial.layouts)):
        return 0.0
    rounded = trial.run(trial.batch, prepare=round_differently).outputs
    if largest < CHAOS * max(change(rounded, False, path) for path in trial.layouts):
        raise NotRun("The model magnifies rounding errors too much to compare two batches.")
    return largest


def _padding_in_loss(trial: Trial) -> int:
    """The number of padded steps at which the loss has a gradient."""
    count = 0
    for path, gradient in trial.loss.gradients.items() if isinstance(trial.loss, Loss) else ():
        if path in trial.layouts and trial.layouts[path].step_axis is not None:
            counts = trial.layouts[path].arranged(gradient, trial.batch).nan_to_num().ne(0).any(2)
            count = max(count, int((counts & ~trial.batch.real[:, : counts.shape[1]]).sum()))
    return count


def padding(trial: Trial) -> Finding:
    """A model may know its padding by value, so what decides is a run without it. Other values are the second best."""
    batch = trial.batch
    if batch.padded_left:
        raise NotRun("The batch is padded on the left, and this test is for padding after a sequence's end.")
    if not batch.has_lengths:
        ending = int((~batch.content()[:, -1]).sum())
        hint = f"{ending:,} of the sequences end in zeros. " * bool(ending)
        raise NotRun(f"{hint}If the batch is padded, pass the true `lengths`.")
    if batch.real.all():
        raise NotRun("No sequence of this batch is padded.")
    paths, padded = list(trial.layouts), batch.lengths[batch.lengths < batch.steps]
    try:
        change = max(_without_padding(trial, steps) for steps in {int(padded.min()), int(padded.median())})
        experiment = "Removing the padding"
    except OtherSteps:
        raise
    except NotRun:
        found = trial.changes(trial.run(batch.changed(~batch.real)), paths)
        change = max(float(_real(trial, path, found[path], batch.lengths).max()) for path in paths)
        if change and trial.may_find_padding:
            raise
        experiment = "Changing what the padding holds"
    if change:
        evidence = f"{experiment} moved a sequence's output by up to {readable(change)}."
        return fault("padding", "Padding changes the output", evidence, change, *suspects.of_padding(trial))
    if count := _padding_in_loss(trial):
        evidence = (
            f"The loss has a gradient at {counted(count, 'padded step')}, so the model learns to predict padding."
        )
        fix = "Leave them out with `ignore_index`, or index the output and the targets with a mask."
        assert isinstance(trial.loss, Loss)
        line = next((call.line for call in reversed(trial.loss.calls)), None)
        return fault("padding", "The loss counts the padding", evidence, count, line, fix)
    return passed("padding", "Padding is ignored", f"{experiment} moved no output.")


def _targets_are_inputs(trial: Trial, path: str) -> bool:
    """Whether each token is its own target. A loss that shifts them itself leaves the last output unread."""
    batch, targets = trial.batch, trial.targets
    if not isinstance(trial.loss, Loss) or path not in trial.loss.gradients or not isinstance(targets, Tensor):
        return False
    tokens = batch.laid_out(batch.x).flatten()
    if tokens.is_floating_point() or targets.numel() != len(tokens) or not tokens.equal(targets.flatten().to(tokens)):
        return False
    gradient = trial.layouts[path].arranged(trial.loss.gradients[path], batch)
    return bool(gradient[:, int(batch.lengths.max()) - 1].any())


def future_leak(trial: Trial) -> Finding:
    batch = trial.batch
    if not trial.causal:
        raise NotRun("If no output may see a later input, as in a language model, pass `causal=True`.")
    paths = [path for path, layout in trial.layouts.items() if layout.step_axis is not None]
    if not paths or batch.lengths.max() < 2:
        raise NotRun("It needs an output for each step of the input, and at least two steps.")
    later, sequences, sees_itself = (batch.lengths - 1).clamp(min=1), torch.arange(batch.size), False
    for first in (later, 1 + sequences % later, 1 + (later // 2 + sequences) % later):  # [B] the first changed step
        where = batch.content() & (torch.arange(batch.steps) >= first[:, None])
        found = trial.changes(trial.run(batch.changed(where)), paths)
        if change := max(float(_real(trial, path, found[path], first).max()) for path in paths):
            evidence = f"Changing only later inputs moved an earlier output by up to {readable(change)}."
            return fault("future_leak", "An output sees the future", evidence, change, *suspects.of_leak(trial))
        sees_itself |= bool(_real(trial, paths[0], found[paths[0]], first + 1).any())
    if sees_itself and _targets_are_inputs(trial, paths[0]):
        evidence = "Each target is the token that the model has just read, so copying it gives a loss near 0."
        fix = "Shift them by one step: `inputs, targets = tokens[:, :-1], tokens[:, 1:]`."
        return fault("future_leak", "The targets are the inputs", evidence, 0, None, fix)
    return passed("future_leak", "No output sees the future", "No output moved when later inputs were changed.")
