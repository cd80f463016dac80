"""What looking inside a module returns. Plain NumPy, so that drawing it needs no PyTorch."""

from dataclasses import dataclass

import numpy as np

from rnnviz.core.arrays import Array

CHECK = "print(rnnviz.check(model, x, y, loss_fn))"
CANNOT_SHOW = (
    "A saved file cannot show a bug in `forward` or in the loss, such as a wrong `batch_first`. "
    "To find those, run this in your own Python, on a batch `x` with targets `y`:"
)


@dataclass(frozen=True, eq=False)
class Layer:
    """One layer in one direction. Each array is time × batch × unit, in input order."""

    hidden: Array
    cell: Array | None  # None outside an LSTM
    gates: dict[str, Array]
    depth: int  # 0 for the layer that reads the input
    reverse: bool


@dataclass(frozen=True, eq=False)
class Trace:
    output: Array  # module(x)[0]
    layers: list[Layer]  # in the order of h_n
    lengths: Array  # [batch]  beyond its length a sequence is padded with zeros


@dataclass(frozen=True, eq=False)
class GradientFlow:
    """log10 ‖∂ sum(last output) / ∂x‖₂ for the input k steps before the last. −inf where it is exactly 0."""

    log10_gradient: Array  # [k]  a root mean square over the sequences that reach so far back
    log10_gradient_by_sequence: Array  # [k, batch]  NaN beyond a sequence's start

    @property
    def log10_input_gradient(self) -> Array:
        """The same with the first input first, as the flow experiment has it."""
        return np.flip(self.log10_gradient)


@dataclass(frozen=True)
class Finding:
    name: str
    flagged: bool  # True: a fault whatever the task. False: a measurement
    title: str
    text: str  # plain, with the file's own words in backticks
    lesson: str  # the one that explains it
    value: float  # the measurement


@dataclass(frozen=True, eq=False)
class Report:
    """One network on one sequence, so that the trace's batch is 1."""

    model: str
    input: str
    notes: tuple[str, ...]  # sentences, with the files' own words in backticks
    characters: str  # one for each step, if the model reads text
    trace: Trace
    flows: dict[str, GradientFlow]  # "back" from the last output, and for two directions "forward" from the first
    spectra: list[Array]  # for each of trace.layers, the eigenvalues of its recurrent matrix; empty if there are none
    findings: list[Finding]  # the flagged ones first

    @property
    def padded(self) -> bool:
        return any(finding.name == "padding" for finding in self.findings)

    @property
    def check_call(self) -> str:
        """The line that tests what a file cannot show."""
        return CHECK.replace("loss_fn", "loss_fn, lengths=lengths") if self.padded else CHECK
