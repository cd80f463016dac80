"""Follow the gradient back through time: whether it can be computed, whether it is cut, and how far it reaches."""

import math
from collections import Counter

import torch
from torch import Tensor

from rnnviz.core.notation import counted, from_log10, readable
from rnnviz.inspection.checking import suspects
from rnnviz.inspection.checking.calls import CELLS, LAYERS, Call
from rnnviz.inspection.checking.parameters import unreached
from rnnviz.inspection.checking.report import Finding, fault, passed
from rnnviz.inspection.checking.trial import NotRun, Trial, gradients, moved, noise_like
from rnnviz.inspection.measures import FADED

FAINT = 1e-7  # a gradient that is too small to move a float32 weight near 1
NO_GRADIENT = "No gradient reaches the input at any step, as when the first layers run under `no_grad`."


def _before_first(flow: Tensor) -> Tensor:
    """[B, T] the steps before the first that gets any gradient."""
    reached = flow != 0
    return (reached.cumsum(1) == 0) & reached.any(1, keepdim=True)


def _cut_at_every_step(trial: Trial) -> Call | None:
    """Under pooling each input still gets a gradient. So ask the last state that one line cuts how far its own goes.

    A prediction that is detached and fed back is no such state: its gradient reaches many steps.
    """
    cuts, probes = suspects.cuts(trial.first.calls), trial.first.probes
    assert probes
    for line, count in Counter(call.line for call in cuts).items():
        if count < max(2, int(trial.batch.lengths.max()) - 1):
            continue
        *earlier, last = (call for call in cuts if call.line == line)
        derived = {id(call.output) for call in earlier}
        for call in trial.first.calls:
            if any(id(each) in derived for each in call.arguments):
                derived.update(map(id, call.result if isinstance(call.result, tuple) else [call.result]))
        if id(last.input) in derived:
            flow = probes.by_step(gradients([last.input], [noise_like(last.input)], probes.targets))
            if (flow != 0).sum(1).max() == 1:
                return last
    return None


def cut_gradient(trial: Trial) -> Finding:
    batch, flow, title = trial.batch, trial.first_flow, "The gradient is cut"
    if not flow.any():
        missed = set(map(id, unreached(trial, trial.first).values()))
        if not any(id(arg) in missed for call in trial.first.calls for arg in call.arguments):
            raise NotRun(NO_GRADIENT)
        evidence = "The output's gradient reaches no input, nor the first layers that read it."
        return fault("cut_gradient", title, evidence, 0, *suspects.of_cut(trial.first.calls))
    early = _before_first(flow) & batch.content()
    if early.any():
        run = trial.run(batch.changed(early), probed=True)
        trial.changes(run, trial.predictions)
        change = moved(trial.last_outputs(trial.first), trial.last_outputs(run), trial.rounding).amax(1)
        again = trial.flow(run, 1.0 if suspects.cuts(run.calls) else math.nan)  # NaN gets through a flat tanh
        # A ReLU or a maximum also gives zeros, but where they lie then moves with the input.
        cut = (change > 0) & (_before_first(again) == _before_first(flow)).all(1)
        back = int(((flow != 0).sum(1) - 1)[cut].max()) if cut.any() else 0
        if cut.any() and (trial.needs is None or back < trial.needs):
            evidence = (
                f"Changing only earlier inputs moved the output by up to {readable(float(change[cut].max()))}, "
                f"yet its gradient stops after {counted(back + 1, 'step')}. The model cannot learn to use them."
            )
            if back:
                evidence += " If this truncation is meant, pass `needs`."
            return fault("cut_gradient", title, evidence, back, *suspects.of_cut(trial.first.calls))
        if cut.any():
            evidence = f"The gradient stops {counted(back, 'step')} back, and the task needs {trial.needs:,}."
            return passed("cut_gradient", "The gradient is truncated, but long enough", evidence, back)
    if trial.needs != 0 and (call := _cut_at_every_step(trial)):
        evidence = "The state is detached at every step, so no gradient passes from one step to the one before."
        return fault("cut_gradient", title, evidence, 0, call.line, suspects.of_cut([]).fix)
    return passed("cut_gradient", "The gradient is whole", "It reaches back to every input that moves the last output.")


def by_distance(trial: Trial) -> Tensor:
    """The gradient k steps before a sequence's last, as a root mean square over the sequences that long."""
    flow = trial.first_flow
    if not flow.any():
        raise NotRun(NO_GRADIENT)
    lengths = trial.batch.lengths if trial.batch.has_lengths else trial.ends
    step = lengths[:, None] - 1 - torch.arange(int(lengths.max()))
    squares = flow.gather(1, step.clamp(min=0)).square().masked_fill(step < 0, 0)
    return (squares.sum(0) / (step >= 0).sum(0)).sqrt()


def reach(trial: Trial) -> Finding:
    curve, needs = by_distance(trial), trial.needs
    if not curve.isfinite().all():
        raise NotRun("The gradient at the input is not finite. If it explodes, shrink the recurrent weights.")
    peak, furthest = float(curve.max()), len(curve) - 1
    steps = int((curve >= peak / 10**FADED).nonzero().max()) if peak >= FAINT else 0
    evidence = f"The gradient keeps a thousandth of its peak for {counted(steps, 'step')} back"
    evidence += ", which is the whole input." if steps == furthest else "."
    if peak < FAINT:
        evidence = f"The gradient is at most {readable(peak)} at any input."
    if peak > 10**FADED * max(1, float(curve[0])):
        evidence += f" It explodes to {readable(peak)} on the way, so clip it in training."
    if needs is None:
        return passed("reach", "Gradient reach", f"{evidence} Pass `needs` to hold this against the task.", steps)
    if needs > len(curve):
        evidence = f"The task needs {counted(needs, 'step')}, but the longest sequence has {len(curve):,}."
        fix = "Train on longer windows: no gradient goes back beyond the start of a batch."
        return fault("reach", "The window is too short", evidence, steps, None, fix, "truncation")
    if steps >= min(needs, furthest):
        return passed("reach", "Gradient reach", f"{evidence} The task needs {needs:,}.", steps)
    share = float((curve[min(needs, furthest)] / peak).log10())
    evidence += f" The task needs {needs:,}, where it is {from_log10(share, 2)} of its peak."
    call = next(iter(trial.calls(*LAYERS, *CELLS)), None)
    kind = call.name.removesuffix("_cell") if call else ""
    gate = {"lstm": "forget", "gru": "update"}.get(kind)
    fix = "Use an LSTM or a GRU whose forget or update gate starts with a bias of 3, so that it keeps its state."
    if gate:
        fix = f"Start the {gate} gate open, so that it keeps the state: set `bias_hh[hidden:2 * hidden]` to 3 or more."
    if share == -math.inf and suspects.cuts(trial.first.calls):
        return fault("reach", "The gradient stops short", evidence, steps, *suspects.of_cut(trial.first.calls))
    return fault("reach", "Vanishing gradient", evidence, steps, call.line if call else None, fix)


def in_place(trial: Trial) -> Finding:
    outputs = list(trial.run(trial.batch).outputs.values())
    trainable: list[Tensor] = [each for each in trial.model.parameters() if each.requires_grad]
    try:
        gradients(outputs, list(map(torch.ones_like, outputs)), trainable)
    except RuntimeError as error:
        if "inplace operation" not in str(error):
            raise
        evidence = "The backward pass fails, because a tensor that it needs was overwritten in place."
        fix = "Make a new tensor: append each state to a list and `torch.stack` it, and write `h = h + …` for `h += …`."
        writes = (call for call in trial.first.calls if call.name == "setitem" or call.result is call.input)
        line = next(
            (call.line for call in writes if call.function.__name__.endswith("_") and call.input.requires_grad), None
        )
        return fault("in_place", "The backward pass fails", evidence, 1, line, fix)
    return passed("in_place", "The backward pass runs", "Nothing that the backward pass needs is overwritten.")
