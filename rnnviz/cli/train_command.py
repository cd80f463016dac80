"""`rnnviz train FILE --out MODEL`: the workbench's training, from a shell."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rnnviz.cli import file_options
from rnnviz.core import output_files
from rnnviz.core.plan import Plan, single
from rnnviz.files import data_files
from rnnviz.prediction import datasets, fitting
from rnnviz.prediction.fitting import Training

SPECS = Training.specs()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the command's arguments, except the settings in SPECS."""
    parser.description = "Learn to predict the next character or value, and score that on the end of the file."
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a text, or a series as CSV, .xlsx or .npy")
    add("--out", type=Path, metavar="MODEL", required=True, help="the safetensors file to write")
    add("--column", default="", metavar="NAME", help="the series, by its name or its number from 1")
    file_options.add_arguments(parser)
    add("--half", action="store_true", help="store the weights as float16, at half the size")
    add("--json", action="store_true", help="print the whole result")


def _read(given: argparse.Namespace) -> datasets.Dataset:
    with file_options.opened(given.file, given) as file:
        series = bool(given.column) or data_files.is_table(file) or datasets.is_series(given.file.name, file)
        if not series and (given.kind or datasets.may_be_a_table(file)):
            series = file.choose(*data_files.KIND) == "a table"
        return datasets.read(given.file.name, file, given.column, table=series)


def run(given: argparse.Namespace, with_progress: Callable[[Plan[Any]], Any]) -> None:
    from rnnviz import export

    settings = Training.checked({name: value for name, value in vars(given).items() if name in SPECS})
    output_files.check({"--out": (given.out, output_files.MODEL)}, [given.file])
    data = _read(given)
    for note in data.notes:  # before the work, which they may be a reason to stop
        print(f"rnnviz: {note}", file=sys.stderr)

    from rnnviz.prediction import saved  # only now, since PyTorch takes seconds to load

    recipe = fitting.recipe(settings, data, settings.seed)
    trained = with_progress(single(recipe))
    output_files.write(given.out, saved.to_bytes(recipe.model(trained.weights), given.half))
    result = fitting.result_of(settings, data, [trained], fitting.baseline(data))
    at = result.kept_at[0]
    kept = f"Saved {given.out}, as it was " + (f"after update {at:,}" if at else "before training")
    kept += ": no later model was clearly better in validation" * bool(data.stream.validation and at < settings.updates)
    print(export.as_json(result) if given.json else f"{fitting.summary(data, result, settings.lr)}\n{kept}")
