"""The cells of a CSV text, split by pandas, and what they look like.

All cells are in one Series, row after row, so that a wide table costs no more than a long one.
"""

import csv
import io
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from rnnviz.core.arrays import Array
from rnnviz.core.settings import quoted
from rnnviz.files.limits import MOST_CELLS, MOST_ROWS, check_cells, check_columns
from rnnviz.files.questions import DataFile

SEPARATORS = "\t;|, "  # of two that fit equally well, the earlier is taken
NO_SEPARATOR = "\x1f"
CHUNK_CELLS = 100_000  # so many are Python objects at a time
SAMPLE = 60  # lines that decide the separator

GAP = r"(?i:|[-–—?.]+|na|n/a|n\.a\.|<na>|-?nan|nat|null|none|missing|#n/a|#[a-z/0]+[!?])"
_NUMBER = r"-?(?:(?:(?:[1-9]\d{{0,2}}(?:{1}\d{{3}})+|\d+)(?:{0}\d{2})?|{0}\d+)(?:[eE][+-]?\d+)?|(?i:inf|infinity))"
WITH_POINT, WITH_COMMA = _NUMBER.format(r"\.", ",", "*"), _NUMBER.format(",", r"\.", "+")
CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
_PART = r"(?:\d{1,4}|[A-Za-z]{3,9})"
DATE = rf"(?:\d{{1,4}}[-/. ]{_PART}|[A-Za-z]{{3,9}}[-/. ]\d{{1,4}})(?:,?[-/. ]\d{{1,4}})?(?:,?[ T]\d\d?:\d\d[^,;|\t]*)?"
NUMBER = re.compile(rf"[+−$€£]?(?:{WITH_POINT}|{WITH_COMMA})")


class Grid(NamedTuple):
    cells: pd.Series  # [row × column]
    lines: Array  # [row]  its line in the file
    widths: Array  # [row]  at most so many cells were on that line
    separator: str
    across: bool  # the file is a single line, which is stood on its end


def matches(cells: pd.Series, pattern: str) -> Array:
    return np.asarray(cells.str.fullmatch(f"(?:{pattern})").to_numpy(bool))


def bare(cells: pd.Series) -> pd.Series:
    """The cells without currency signs and spaces between thousands, and with any minus sign in front."""
    if (wide := matches(cells, ".*[０-９].*")).any():
        cells = cells.mask(wide, cells[wide].str.normalize("NFKC"))
    cells = cells.str.replace("[$€£¥%]|^[+']", "", regex=True).str.strip()
    cells = cells.str.replace("^[−–]", "-", regex=True).str.replace(r"^\((.+)\)$|^(.+)-$", r"-\1\2", regex=True)
    grouped = matches(cells, "-?\\d{1,3}(?:[ '’\u00a0\u202f\u2009]\\d{3})+(?:[.,]\\d*)?")
    return cells.mask(grouped, cells[grouped].str.replace(r"[^-\d.,]", "", regex=True)) if grouped.any() else cells


def _separator(sample: list[str]) -> str:
    """The separator that splits most lines and leaves the most characters inside numbers and dates."""

    def score(separator: str) -> int:
        rows = [next(csv.reader([line[:2000]], delimiter=separator, skipinitialspace=True)) for line in sample]
        if 2 * sum(len(row) > 1 for row in rows) < len(rows):
            return 0
        cells = (cell.strip() for row in rows for cell in row)
        return sum(len(cell) for cell in cells if NUMBER.fullmatch(cell) or re.fullmatch(DATE, cell))

    return max(NO_SEPARATOR + SEPARATORS, key=score)


def _comma_is_inside_numbers(file: DataFile, lines: list[str]) -> bool:
    """For a file of lines such as 12,5. A header tells, and so do a line with no comma and years before the comma."""
    start = next((at for at, line in enumerate(lines[:SAMPLE]) if NUMBER.fullmatch(line)), len(lines))
    body = lines[start : start + 5 * SAMPLE]
    if len(body) < 2 or (start and "," in lines[start - 1]) or not all(map(NUMBER.fullmatch, body[:-1])):
        return False
    if not all("," in line for line in body[:-1]):
        return True
    before = pd.to_numeric(pd.Series([line.split(",")[0] for line in body]), errors="coerce").diff()
    if len(body) > 2 and abs(before.median()) >= 1 and (before[1:] == before.median()).mean() >= 0.8:
        return False
    question = f"A line such as {quoted(body[0])} could be one number or two. What is the comma?"
    return start > 0 or file.choose("comma", question, ["part of a number", "a separator"]) != "a separator"


def read_grid(file: DataFile, text: str, most_columns: int, separator: str = "") -> Grid:
    if text.count("\n") > MOST_ROWS:
        raise ValueError(f"The file has over {MOST_ROWS:,} lines, which is the limit. Save a part of it.")
    lines = [re.sub("  +", " ", line).strip(" ").replace("\0", "�") for line in text.split("\n")]
    lines = ["" if re.fullmatch(r"sep=.|```\w*", line) else re.sub("^# ", "#", line) for line in lines]
    filled = [line for line in lines if line.strip() and line[0] != "#"]
    if not filled:
        raise ValueError("The file has no rows of numbers. Save one number, or one row of numbers, to a line.")
    if not separator:
        separator = _separator(filled[:: -(-len(filled) // SAMPLE)])
        separator = NO_SEPARATOR if separator == "," and _comma_is_inside_numbers(file, filled) else separator
    numbers = np.arange(1, len(lines) + 1)
    if across := len(filled) == 1 and separator in filled[0]:
        check_columns(filled[0].count(separator) + 1, max(most_columns, MOST_ROWS))
        line, lines = lines.index(filled[0]) + 1, [cell or "NA" for cell in filled[0].strip(separator).split(separator)]
        numbers = np.full(len(lines), line)
    widths = np.array([line.count(separator) + 1 for line in lines])
    width = int(widths.max())
    check_columns(width, most_columns)
    check_cells(int(widths.sum()) - len(lines))
    if width * len(lines) > min(2 * MOST_CELLS, 2 * len(text) + 10_000):  # pandas fills up the short rows
        raise ValueError(
            f"Line {widths.argmax() + 1} has {width:,} cells, far more than the rest. Save the table alone."
        )
    lines = ["NA" if line == '""' else line for line in lines]  # as pandas writes a gap
    content = "\n".join([separator.join("c" * width), *lines, ""]).encode()  # the first line sets the width
    del lines, filled
    try:
        chunks = pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=max(20, CHUNK_CELLS // width),
        )
        cells = pd.concat([pd.Series(each.to_numpy().ravel(), dtype="string[pyarrow]") for each in chunks])
    except pd.errors.ParserError as error:
        row = re.search(r"(?:row|line) (\d+)", str(error))
        place = f"Line {row[1]}" if row else "The file"
        raise ValueError(f"{place} starts a cell that does not end. Close its quotation mark.") from None
    cells = cells.iloc[width:].reset_index(drop=True)
    del chunks, content
    spans = 1 + cells.str.count("\n").to_numpy(int).reshape(-1, width).sum(axis=1)  # a quoted cell may hold line ends
    first = spans.cumsum() - spans
    return Grid(cells.str.strip(), numbers[first], widths[first], separator, across)
