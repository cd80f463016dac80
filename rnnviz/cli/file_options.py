"""The flags that answer a data file's questions, as the page's lists do."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rnnviz.files.data_files import read_bytes
from rnnviz.files.questions import DataFile, Question, answered

FLAGS = {
    "order": ("top-down|bottom-up|NAME", "which way time runs, or the column of times to sort by"),
    "kind": ("table|text", "what lines with both words and numbers are"),
    "sheet": ("NAME", "of a workbook with several"),
    "decimal": ("point|comma", "for numbers such as 1.234"),
    "comma": ("number|separator", "whether a line such as 5,3 is one number or two"),
    "header": ("name|value", "what a first line of 0, or of years, is"),
    "encoding": ("NAME", "of a file that is not UTF-8, such as cp1253"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for a data file that can be read in more than one way")
    for name, (metavar, help) in FLAGS.items():
        group.add_argument(f"--{name}", default="", metavar=metavar, help=help)


@contextmanager
def opened(path: Path, given: argparse.Namespace) -> Iterator[DataFile]:
    """The file with the flags' answers. A question that is still open becomes an error that names its flag."""
    answers = {name: answer for name in FLAGS if (answer := getattr(given, name))}
    file = answered(read_bytes(path), answers)
    try:
        yield file
    except Question as asked:
        raise ValueError(asked.worded(f"--{asked.ask.name}")) from None
    if unused := [name for name in answers if name not in file.asked]:
        print(f"rnnviz: --{unused[0]} was not used, since this file does not raise that question.", file=sys.stderr)
