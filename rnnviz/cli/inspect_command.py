"""`rnnviz inspect MODEL INPUT`: the workbench's diagnosis, from a shell."""

import argparse
import sys
import textwrap
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from rnnviz.cli import file_options
from rnnviz.core import output_files
from rnnviz.core.settings import quoted
from rnnviz.core.typed_numbers import read_number
from rnnviz.inspection.results import CANNOT_SHOW, Report
from rnnviz.lessons import LABELS

if TYPE_CHECKING:  # PyTorch takes seconds to load, which `--help` does without
    from rnnviz.inspection.model_files import Network

NOISE = "noise"


def whole_number(typed: str) -> int:
    """A count as people type it, such as 1,000 or 1e3."""
    with suppress(ValueError):
        if (number := read_number(typed, whole=True)).is_integer():
            return int(number)
    raise argparse.ArgumentTypeError(f"takes a whole number such as 200, not {quoted(typed)}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Run a saved RNN, GRU or LSTM on an input, measure it, and flag its faults."
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a state_dict or a checkpoint, as .pt, .pth or .safetensors")
    help = f"CSV or .npy with a row or a token id for each step; text, if rnnviz trained the model; or the word {NOISE}"
    add("input", metavar="INPUT", help=help)
    add("--json", action="store_true", help="print every gate, state and finding")
    add("--html", type=Path, metavar="FILE", help="write the report as one offline page")
    add("--module", default="", metavar="NAME", help="which, if the file holds several recurrent modules")
    add("--nonlinearity", default="", metavar="tanh|relu", help="of a plain RNN, which its weights cannot tell")
    add("--embedding", default="", metavar="NAME", help="which, if several fit; or none")
    add("--others", default="", choices=["ignore"], help="go on without other tensors that may change the states")
    add("--column", default="", metavar="NAME", help="which, for a model with one input and a file with more")
    add(
        "--steps",
        type=whole_number,
        metavar="N",
        help="run only the first N steps. Default: all that fit, or 200 of noise",
    )
    add("--seed", type=whole_number, default=0, metavar="N", help="of the noise. Default: 0")
    file_options.add_arguments(parser)


def _network(given: argparse.Namespace) -> "Network":
    from rnnviz.files.tensor_files import read_bytes
    from rnnviz.inspection.model_files import Question, read_model

    try:
        file = read_model(read_bytes(given.model))
        return file.network(given.module, given.nonlinearity, given.embedding, given.others)
    except Question as asked:
        raise ValueError(asked.worded(f"--{asked.setting}")) from None


def _report(given: argparse.Namespace) -> Report:
    from rnnviz.inspection import inputs
    from rnnviz.inspection.diagnosis import diagnose

    network = _network(given)
    if given.input == NOISE:
        return diagnose(network, inputs.noise(network, given.steps, given.seed))
    with file_options.opened(Path(given.input), given) as file:
        steps = inputs.from_file(network, file, given.steps, given.column)
    return diagnose(network, steps)


def fields(report: Report) -> dict[str, object]:
    """What --json prints. The batch axis is dropped, since there is one sequence."""
    layers = [
        {
            "hidden": layer.hidden[:, 0],
            "cell": None if layer.cell is None else layer.cell[:, 0],
            "gates": {name: values[:, 0] for name, values in layer.gates.items()},
            "depth": layer.depth,
            "reverse": layer.reverse,
            "eigenvalues": [[value.real, value.imag] for value in spectrum.tolist()],
        }
        for layer, spectrum in zip(report.trace.layers, report.spectra, strict=True)
    ]
    about = {"model": report.model, "input": report.input, "notes": report.notes, "findings": report.findings}
    gradient = report.flows["back"].log10_gradient
    return {**about, "log10_gradient": gradient, "output": report.trace.output, "layers": layers}


def summary(report: Report) -> str:
    lines = [f"Model: {report.model.replace('→', '->')}", f"Input: {report.input}", *report.notes, ""]
    for finding in report.findings:
        text = f"{finding.title}. {finding.text} (lesson: {finding.lesson})"
        mark = "FAULT  " if finding.flagged else "-      "
        lines.append(textwrap.fill(text, 100, initial_indent=mark, subsequent_indent=" " * len(mark)))
    if not any(finding.flagged for finding in report.findings):
        lines += ["", "No fault shows on this input. The lines above are measurements."]
    return "\n".join([*lines, "", textwrap.fill(CANNOT_SHOW, 100), f"    {report.check_call}"])


def run(given: argparse.Namespace) -> None:
    from rnnviz import export
    from rnnviz.inspection.report import about, offline_boards

    if given.seed < 0:
        raise ValueError("--seed takes a whole number from 0.")
    output_files.check({"--html": (given.html, output_files.PAGE)}, [given.model, Path(given.input)])
    report = _report(given)
    if given.html:
        page = export.as_page(escape(f"Inside {given.model.name}"), about(report), offline_boards(report, LABELS))
        output_files.write(given.html, page)
    if given.json:
        for note in report.notes:
            print(f"rnnviz: {note}", file=sys.stderr)
    print(export.strict_json(fields(report)) if given.json else summary(report))
