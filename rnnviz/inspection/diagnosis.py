"""Run a network on an input and measure it. Only what is a fault whatever the task is flagged."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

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
from rnnviz.prediction.streams import Scaling
from rnnviz.training.torch_tools import one_torch_thread

FAINT = -7  # log10 of a gradient that is too small to move a float32 weight near 1
WILD = 7  # log10 of a gradient so large that rounding a float32 input decides the output
LARGE_INPUT = 10.0  # as a root mean square
FLAT, MOSTLY = 0.01, 0.5  # how near its end a sigmoid is flat, and the share of flat values that convicts an input
STILL, FEWEST_STEPS = 1e-3, 10  # the range of a constant unit, and the steps to tell by
FEWEST_PADS = 3  # equal rows at the end of an input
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
    """The measurements of one run. Each yields a finding, unless it does not apply, and reports the worst layer."""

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
            text = f"The state overflows at step {step:,}. Nothing after that step can be used."
            yield Finding("overflow", True, "Exploding state", text, "scalar", step)

    @cached_property
    def flat(self) -> dict[tuple[int, str], float]:
        """For each layer and gate, the share of units and steps at which it is flat."""
        flat = {}
        for index, (one, layer) in enumerate(zip(self.passes, self.trace.layers, strict=True)):
            for name, values in (layer.gates or ({} if one.relu else {"tanh": layer.hidden})).items():
                squashed = (values + 1) / 2 if name in ("candidate", "tanh") else values  # tanh is a stretched sigmoid
                is_open = (squashed > 1 - FLAT) & (name not in KEEPING)  # an open forget gate is memory at work
                flat[index, name] = float(((squashed < FLAT) | is_open).mean())
        return flat

    def input_scale(self) -> Iterator[Finding]:
        """A large input is a fault only where it does flatten the first layer. An embedding's size is learned."""
        size = float(np.sqrt(np.square(self.passes[0].x, dtype=float).mean(axis=(0, 1)).max()))
        if size <= LARGE_INPUT or self.network.embedding is not None:
            return
        share = max((share for (index, _), share in self.flat.items() if index == 0), default=0)
        text = f"One input has a root mean square of {readable(size)}"
        coding = self.network.coding
        scaled = isinstance(coding, Scaling) and (coding.mean, coding.deviation) != (0, 1)
        if flagged := share > MOSTLY and not scaled:
            text += (
                f". That makes a gate or tanh flat for {percent(share)} of units and steps. "
                "Subtract the mean and divide by the standard deviation, in training and here."
            )
        elif scaled:
            text += " after scaling, so this data is far outside the range of the training data."
        else:
            text += ", but it does not make most of the first layer flat."
        yield Finding("input", flagged, "Large inputs" if flagged else "Input scale", text, "scalar", size)

    def padding(self) -> Iterator[Finding]:
        """Not a fault in itself: `forward` may pack the batch, or read the last real step."""
        x = self.passes[0].x[:, 0]
        pads = int((x == x[-1]).all(axis=1)[::-1].argmin())
        if pads >= FEWEST_PADS and not self.network.coding:
            log10 = self.flows["back"].log10_gradient
            text = f"The last {pads:,} of {len(x):,} rows are {'equal' if x[-1].any() else '0'}, like padding."
            if np.isfinite(lost := log10.max() - log10[pads:].max()) and lost > FADED:
                text += f" From the last output, the rows before them get {from_log10(-lost, 2)} of the peak gradient."
            text += " If they are padding, `forward` must pack the batch or read the last real step."
            yield Finding("padding", False, "Padding", text, "pitfalls", pads)

    def gradient(self) -> Iterator[Finding]:
        grown, furthest = max(map(growth, self.flows.values())), len(self.passes[0].x) - 1
        way, steps = min(((way, reach(flow)) for way, flow in self.flows.items()), key=lambda pair: pair[1])
        peak = max(np.nanmax(flow.log10_gradient, initial=-np.inf) for flow in self.flows.values())
        if grown > FADED and peak > 0:
            text = f"It grows {from_log10(grown, 2)} times with distance, to {from_log10(peak, 2)}."
            if flagged := bool(peak > WILD):
                text += " Even a rounding error in an early input changes the output."
            title = "Exploding gradient" if flagged else "Growing gradient"
            yield Finding("explosion", flagged, title, text, "clipping", grown)
        elif peak == -np.inf:
            text = "The gradient is exactly 0 at every input, so nothing before this output can learn from it."
            yield Finding("reach", True, "No gradient", text, "flow", 0)
        elif peak < FAINT:
            text = f"It is at most {from_log10(peak, 2)} at any input, which is too little to learn from."
            yield Finding("reach", True, "Almost no gradient", text, "flow", 0)
        elif furthest:
            whole = steps == furthest
            text = f"It keeps a thousandth of its peak for {counted(steps, 'step')} {way}"
            text += ": the whole input." if whole else ". Many tasks need no more."
            yield Finding("reach", False, "Gradient reach", text, "truncation" if whole else "flow", steps)

    def saturation(self) -> Iterator[Finding]:
        if self.flat:
            (index, name), share = max(self.flat.items(), key=lambda pair: pair[1])
            what = {"tanh": "tanh", "candidate": "candidate"}.get(name, f"{name} gate")
            text = f"The {what}{self.where(index)} is flat for {percent(share)} of units and steps."
            if share < 0.01:
                text = "No gate or tanh is flat for more than 1% of units and steps."
            yield Finding("saturation", False, "Saturation", text, "dilemma" if name == "tanh" else "gates", share)

    def dead_units(self) -> Iterator[Finding]:
        x = self.passes[0].x
        if len(x) < FEWEST_STEPS or not np.ptp(x[len(x) // 4 :], axis=0).any():
            return
        dead = [np.ptp(one.h[1 + len(x) // 4 :, 0], axis=0) < STILL for one in self.passes]  # once it has settled
        index = int(np.argmax([each.mean() for each in dead]))
        share = float(dead[index].mean())
        text = f"Constant on this input: {dead[index].sum():,} of {len(dead[index]):,} units{self.where(index)}."
        lesson = "jacobians" if self.passes[index].cell == "rnn" else "gates"
        yield Finding("dead", False, "Units", text if share else "Every unit responds to this input.", lesson, share)

    def forget_bias(self) -> Iterator[Finding]:
        """Measures the forget gate of the layer that keeps most: one is enough to carry a memory."""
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
            text = f"It averages {fixed(bias)}{self.where(index)}. The slowest unit keeps {percent(most)} a step."
            yield Finding("forget_bias", False, f"{name.capitalize()} bias", text, "memory", bias)

    def spectrum(self) -> Iterator[Finding]:
        radii = {index: float(np.abs(values).max()) for index, values in enumerate(self.spectra) if values.size}
        plain = {index: radius for index, radius in radii.items() if self.passes[index].cell == "rnn"}
        if radii:
            index, radius = max((plain or radii).items(), key=lambda pair: pair[1])
            matrix = f"{'recurrent' if plain else 'candidate’s'} matrix{self.where(index)}"
            text = f"The {matrix} has spectral radius {readable(radius)}."
            yield Finding("spectrum", False, "Spectrum", text, "jacobians", radius)

    def findings(self) -> list[Finding]:
        """Every finding, the flagged first. Once the state is NaN, there is nothing more to measure in it."""
        (weights,), overflow = self.weights(), list(self.overflow())
        checks = [self.input_scale, self.padding, self.gradient, self.saturation, self.dead_units]
        checks += [self.forget_bias, self.spectrum]
        if overflow:
            checks = [] if weights.flagged else [self.overflow, self.input_scale, self.spectrum]
        found = [finding for check in checks for finding in check()]
        return sorted([weights, *found] if weights.flagged else [*found, weights], key=lambda each: not each.flagged)


def _run(network: Network, x: Array) -> Unrolled:
    passes: list[list[Pass]] = []
    for module in network.modules:
        run = unrolled(module, torch.tensor(x), None if passes else network.state)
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
