"""Run a network on an input, measure it, and say what might keep it from learning."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, fixed, from_log10, percent, readable
from rnnviz.core.settings import quoted
from rnnviz.inspection.gradients import flow_of
from rnnviz.inspection.inputs import Input
from rnnviz.inspection.measures import FADED, KEEPING, growth, layer_name, reach
from rnnviz.inspection.model_files import Network
from rnnviz.inspection.passes import Pass, Unrolled, unrolled
from rnnviz.inspection.results import Finding, GradientFlow, Report, Trace
from rnnviz.inspection.trace import trace_of
from rnnviz.training.torch_tools import one_torch_thread

SHORT_REACH = 20  # steps
FAINT = -7  # log10 of a gradient that is too small to move a float32 weight near 1
LARGE_INPUT = 10.0  # as a root mean square
FLAT, MOSTLY = 0.01, 0.5  # how near its end a sigmoid is flat, and the share of flat values that is flagged
STILL, MANY_DEAD, FEWEST_STEPS = 1e-3, 0.25, 10  # the range of a dead unit, their share, and the steps to tell by
LOW_BIAS, KEEPS = 0.5, 0.8
RADII = (0.9, 1.5)  # of a plain RNN
MOST_EIGENVALUES = 4096  # in all layers: a thousand take about a second


def eigenvalues(one: Pass) -> Array:
    """The eigenvalues of the matrix that takes h_{t−1} to the new value: an RNN's W_hh, or the candidate's block."""
    matrix = one.weights["weight_hh"].astype(float)
    if one.cell != "rnn":
        matrix = np.split(matrix, 4 if one.cell == "lstm" else 3)[2]
    if "weight_hr" in one.weights:
        matrix = one.weights["weight_hr"] @ matrix
    return np.linalg.eigvals(matrix).astype(complex) if np.isfinite(matrix).all() else np.empty(0, complex)


@dataclass(frozen=True)
class Examination:
    """The checks on one run. Each yields a finding, unless it does not apply, and reports the worst layer."""

    network: Network
    passes: list[Pass]
    trace: Trace
    flows: dict[str, GradientFlow]
    spectra: list[Array]

    def where(self, index: int) -> str:
        return f" in {layer_name(self.trace, index)}" * (len(self.passes) > 1)

    def weights(self) -> Iterator[Finding]:
        counts = {name: int((~tensor.isfinite()).sum()) for name, tensor in self.network.tensors.items()}
        broken, total = [name for name, count in counts.items() if count], sum(counts.values())
        if not broken:
            yield Finding("weights", False, "Finite weights", "No weight is NaN or infinite.", "clipping", 0)
            return
        text = (
            f"NaN or infinity in {counted(total, 'weight')}, first in {quoted(broken[0])}. Train again from an earlier "
            "checkpoint, with the gradient clipped or a lower learning rate, and check the data for NaN."
        )
        yield Finding("weights", True, "Non-finite weights", text, "pitfalls", total)

    def overflow(self) -> Iterator[Finding]:
        finite = np.all([np.isfinite(one.h).all(axis=(1, 2)) for one in self.passes], axis=0)
        if not finite.all():
            step = int(finite.argmin())
            text = f"The state overflows at step {step:,}. Shrink the recurrent weights or the input."
            yield Finding("overflow", True, "Exploding state", text, "scalar", step)

    def input_scale(self) -> Iterator[Finding]:
        size = float(np.sqrt(np.square(self.passes[0].x, dtype=float).mean(axis=(0, 1)).max()))
        if size > LARGE_INPUT:
            text = (
                f"One input has a root mean square of {readable(size)}, which pushes units flat. "
                "Scale it here as in training; if training had it so, standardise it."
            )
            yield Finding("input", True, "Large inputs", text, "scalar", size)

    def gradient(self) -> Iterator[Finding]:
        grown, furthest = max(map(growth, self.flows.values())), len(self.passes[0].x) - 1
        way, steps = min(((way, reach(flow)) for way, flow in self.flows.items()), key=lambda pair: pair[1])
        so_far = f"{counted(steps, 'step')} {way}"
        peak = max(np.nanmax(flow.log10_gradient, initial=-np.inf) for flow in self.flows.values())
        if grown > FADED and peak > 0:
            text = f"It grows {from_log10(grown, 2)} times with distance. Clip it, or one update can wreck the weights."
            yield Finding("explosion", True, "Exploding gradient", text, "clipping", grown)
        elif not np.isfinite(self.flows[way].log10_gradient).any():
            text = "The gradient is exactly 0 at every input, so nothing before this output can learn from it."
            yield Finding("reach", True, "No gradient", text, "flow", 0)
        elif peak < FAINT:
            text = f"It is at most {from_log10(peak, 2)} at any input, which is too little to learn from."
            yield Finding("reach", True, "Almost no gradient", text, "flow", 0)
        elif steps < min(furthest, SHORT_REACH):
            text = f"Beyond {so_far} it is under a thousandth of its peak. A longer dependency is hard to learn."
            yield Finding("reach", True, "Vanishing gradient", text, "flow", steps)
        elif furthest:
            whole = ", the whole input" * (steps == furthest)
            text = f"It keeps a thousandth of its peak {so_far}{whole}. A shorter training window would cut it off."
            yield Finding("reach", False, "Gradient reach", text, "truncation", steps)

    def saturation(self) -> Iterator[Finding]:
        flat = {}
        for index, (one, layer) in enumerate(zip(self.passes, self.trace.layers, strict=True)):
            for name, values in (layer.gates or ({} if one.relu else {"tanh": layer.hidden})).items():
                squashed = (values + 1) / 2 if name in ("candidate", "tanh") else values  # tanh is a stretched sigmoid
                is_open = (squashed > 1 - FLAT) & (name not in KEEPING)  # an open forget gate is memory at work
                flat[index, name] = float(((squashed < FLAT) | is_open).mean())
        if flat:
            (index, name), share = max(flat.items(), key=lambda pair: pair[1])
            what = {"tanh": "tanh", "candidate": "candidate"}.get(name, f"{name} gate")
            text = f"The {what}{self.where(index)} is flat for {percent(share)} of units and steps"
            if flagged := share > MOSTLY:
                text += ", and passes almost no gradient there. Look for large inputs, weights or biases."
            else:
                text = f"No gate or tanh is flat for more than {percent(max(share, 0.01))} of units and steps."
            title = f"Saturated {'units' if name == 'tanh' else 'gates'}" if flagged else "Saturation"
            yield Finding("saturation", flagged, title, text, "dilemma" if name == "tanh" else "gates", share)

    def dead_units(self) -> Iterator[Finding]:
        x = self.passes[0].x
        if len(x) < FEWEST_STEPS or not np.ptp(x[len(x) // 4 :], axis=0).any():
            return
        dead = [np.ptp(one.h[1 + len(x) // 4 :, 0], axis=0) < STILL for one in self.passes]  # once it has settled
        index = int(np.argmax([each.mean() for each in dead]))
        share, relu = float(dead[index].mean()), self.passes[index].relu
        text = f"Constant on this input: {dead[index].sum():,} of {len(dead[index]):,} units{self.where(index)}."
        if not share:
            text = "Every unit responds to this input."
        if flagged := share > MANY_DEAD:
            text += " A ReLU that stays at 0 gets no gradient." if relu else " They tell the next layer nothing."
        lesson = "jacobians" if self.passes[index].cell == "rnn" else "gates"
        yield Finding("dead", flagged, "Dead units" if flagged else "Active units", text, lesson, share)

    def forget_bias(self) -> Iterator[Finding]:
        """Checks the forget gate of the layer that keeps most: one is enough to carry a memory."""
        kept = {
            (index, name): float(layer.gates[name].mean(axis=(0, 1)).max())
            for index, layer in enumerate(self.trace.layers)
            for name in KEEPING
            if name in layer.gates
        }
        if kept:
            (index, name), most = max(kept.items(), key=lambda pair: pair[1])
            weights, size = self.passes[index].weights, self.trace.layers[index].gates[name].shape[2]
            biases = [weights[each][size : 2 * size].mean() for each in ("bias_ih", "bias_hh") if each in weights]
            bias = float(sum(biases))
            text = (
                f"The {name} gate's bias{self.where(index)} averages {fixed(bias)}, "
                f"and the unit that keeps most keeps {percent(most)} a step."
            )
            if flagged := bias < LOW_BIAS and most < KEEPS:
                text += " For a long dependency, start the bias at 1 to 3."
            title = f"Low {name} bias" if flagged else f"{name.capitalize()} bias"
            yield Finding("forget_bias", flagged, title, text, "memory", bias)

    def spectrum(self) -> Iterator[Finding]:
        radii = {index: float(np.abs(values).max()) for index, values in enumerate(self.spectra) if values.size}
        if not radii:
            return
        plain = {index: radius for index, radius in radii.items() if self.passes[index].cell == "rnn"}
        index = max(plain or radii, key=lambda index: (not RADII[0] <= plain.get(index, 1) <= RADII[1], radii[index]))
        radius, title = radii[index], "Spectrum"
        text = f"The {'recurrent' if plain else 'candidate’s'} matrix{self.where(index)} has spectral radius "
        if not plain:
            verdict = ". With gates, that does not decide the gradient."
        elif radius < RADII[0]:
            title, verdict = "Shrinking matrix", ", so state and gradient fade. An orthogonal start has radius 1."
        elif radius > RADII[1]:
            title, verdict = "Stretching matrix", ", which allows chaos and an exploding gradient."
        else:
            verdict = ", which is near 1."
        yield Finding("spectrum", title != "Spectrum", title, text + readable(radius) + verdict, "jacobians", radius)

    def findings(self) -> list[Finding]:
        """Every finding, the flagged first. Once the state is NaN, there is nothing more to measure in it."""
        (weights,), overflow = self.weights(), list(self.overflow())
        checks = [self.input_scale, self.gradient, self.saturation, self.dead_units, self.forget_bias, self.spectrum]
        if overflow:
            checks = [] if weights.flagged else [self.overflow, self.input_scale, self.spectrum]
        found = [finding for check in checks for finding in check()]
        return sorted([weights, *found] if weights.flagged else [*found, weights], key=lambda each: not each.flagged)


def _run(network: Network, x: Array) -> Unrolled:
    passes: list[list[Pass]] = []
    for module in network.modules:
        run = unrolled(module, torch.tensor(x))
        passes, x = passes + run.passes, run.output
    return Unrolled(passes, run.lengths, x)


@np.errstate(all="ignore")
def diagnose(network: Network, given: Input) -> Report:
    with one_torch_thread():
        run = _run(network, given.x)
        trace, flows, passes = trace_of(run), {"back": flow_of(run)}, [one for both in run.passes for one in both]
        if any(one.reverse for one in passes):
            flows["forward"] = flow_of(run, from_first=True)
        notes, affordable = network.notes + given.notes, sum(one.h.shape[2] for one in passes) <= MOST_EIGENVALUES
        spectra = [eigenvalues(one) if affordable else np.empty(0, complex) for one in passes]
        notes += (f"The spectrum is left out above {MOST_EIGENVALUES:,} units.",) * (not affordable)
        findings = Examination(network, passes, trace, flows, spectra).findings()
    return Report(network.description, given.description, notes, given.characters, trace, flows, spectra, findings)
