"""Text, series, steps and token ids, from the bytes of a file. Whatever was done to the data is in its `notes`."""

import io
import math
import re
import sys
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
from charset_normalizer import from_bytes

from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted
from rnnviz.core.settings import quoted
from rnnviz.core.uploads import Ask
from rnnviz.files.limits import MOST_BYTES as MOST_BYTES
from rnnviz.files.limits import MOST_CELLS, MOST_CHOICES, MOST_COLUMNS, check_columns
from rnnviz.files.questions import DataFile, folded, lines_named, listed

if TYPE_CHECKING:  # pandas takes a while to load, which only a table needs
    from rnnviz.files.table import Table
    from rnnviz.files.time_order import Times

NPY, ZIP, XLS = b"\x93NUMPY", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
UNICODE = ["utf_8", "utf_16", "utf_32"]
CODE_PAGES = {
    "cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic", "cp1253": "Greek", "cp1254": "Turkish",
    "cp1255": "Hebrew", "cp1256": "Arabic", "cp1257": "Baltic", "cp932": "Japanese", "gbk": "Chinese",
    "cp949": "Korean",
}  # fmt: skip
SENTINELS = (-99, -99.9, -99.99, -999, -999.9, -9999)
KIND = Ask("kind", "It has both words and numbers. What is it?", ["a table", "a text"])
WHICH_COLUMN = "Which column is the series?"


@dataclass(frozen=True, eq=False)
class Steps:
    values: Array  # [step, column] from read_steps; [step] from read_series and read_tokens
    names: tuple[str, ...]  # of the columns
    filled: Array  # like values: True where the file had a gap
    notes: tuple[str, ...]  # sentences, with the file's own words in backticks


@dataclass(frozen=True, eq=False)
class Columns:
    """A table or an array, with the columns that hold values."""

    source: "Table | Array"
    names: list[str]
    numeric: list[int]
    times: "Times | None" = None

    def __sizeof__(self) -> int:
        return sys.getsizeof(self.source) + sum(
            each.nbytes for each in (self.times.readings if self.times else {}).values()
        )

    @property
    def values(self) -> list[int]:
        """The columns of numbers that are not times."""
        return [at for at in self.numeric if not self.times or at not in self.times.columns]


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise ValueError(
            f"The file has {size / 1e6:,.1f} MB, and the limit is {MOST_BYTES / 1e6:g}. Save a part of it."
        )
    if not size:
        raise ValueError("The file is empty.")


def read_bytes(path: Path) -> bytes:
    """A file's bytes. It reads no further than the limit, so that a pipe is safe too."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from None
    _check_size(len(content) and max(len(content), path.stat().st_size))
    return content


def _file(content: bytes) -> DataFile:
    return content if isinstance(content, DataFile) else DataFile(content)


def is_workbook(content: bytes) -> bool:
    return content.startswith(ZIP) and b"xl/workbook.xml" in content


def size_as_text(content: bytes) -> int:
    """The size of a CSV file that takes as much to read. A workbook is packed, and its parser is slower."""
    return min(20 * len(content), MOST_BYTES) if is_workbook(content) else len(content)


def is_table(content: bytes) -> bool:
    """Whether a file holds numbers for certain, whatever its name: an array, a workbook, or one line of numbers."""
    if content.startswith(NPY) or is_workbook(content) or "table" in getattr(content, "parsed", ()):
        return True
    return re.fullmatch(r"(?:[-+\d.eE]++[,;| \t]*+){5,}+", read_text(content).strip()) is not None


def read_text(content: bytes) -> str:
    """A file's text, with composed accents, \\n for every line end, and no blank space at the end."""
    file = _file(content)
    return file.once("text", lambda: _decoded(file))


def _from_code_page(file: DataFile) -> str:
    """Bytes do not say which code page they are in. Western text is recognised, and any other is asked about."""
    found = from_bytes(bytes(file[:200_000]), cp_isolation=list(CODE_PAGES))
    start = re.search(rb"[A-Za-z]{0,8}[\x80-\xff][^\r\n]{0,11}", file)
    if not start or re.search(rb"[\x00-\x08]", file):
        raise ValueError("The file is not text, or its encoding is not known here. Save it as UTF-8.")
    fitting = {}
    for encoding, script in CODE_PAGES.items():
        with suppress(UnicodeError):
            file.decode(encoding)
            fitting[f"{script} ({encoding}): {start[0].decode(encoding, 'ignore')}"] = encoding
    if not fitting:
        raise ValueError("The file's encoding is not known here. Save it as UTF-8.")
    best = found.best()
    western = next((each for each in found if "cp1252" in each.could_be_from_charset), None)
    likely = best and western and western.chaos <= best.chaos and western.coherence >= best.coherence - 0.02
    default = "cp1252" if likely and "cp1252" in fitting.values() else ""
    question = "The file is not UTF-8, so its letters can be read in several ways. Which is right?"
    return file.decode(fitting[file.choose("encoding", question, list(fitting), default)])


def _decoded(file: DataFile) -> str:
    _check_size(len(file))
    if file.startswith((ZIP, XLS)):
        raise ValueError(
            "This is a document or an archive, such as .docx, .xls or .npz. Save it as text, CSV or .xlsx."
        )
    decoded = from_bytes(bytes(file), cp_isolation=UNICODE).best()
    if decoded and (decoded.bom or decoded.encoding == "utf_8" or 0 in file):
        text = str(decoded)
    else:
        try:
            text = file.decode("utf-8-sig")
        except UnicodeError:
            text = _from_code_page(file)
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n").rstrip()
    if not text:
        raise ValueError("The file is empty.")
    return text


def _read_array(content: bytes) -> Array:
    """A .npy file as [step, column]. The header is checked before anything is allocated."""
    _check_size(len(content))
    file, npy = io.BytesIO(content), np.lib.format
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(file)
    except Exception:  # NumPy lets its parser's own errors through
        raise ValueError("The .npy file's header is damaged or cut short. Save it again with np.save.") from None
    if dtype.kind not in "biuf":
        raise ValueError(
            f"The array holds {dtype.name}, not real numbers. Save it with np.save(path, x.astype(float))."
        )
    size = math.prod(shape)
    if min(shape, default=0) < 1 or size > MOST_CELLS:
        raise ValueError(f"The array's shape is {shape}. It needs from 1 to {MOST_CELLS:,} numbers, a row to a step.")
    if len(content) - file.tell() < size * dtype.itemsize:
        raise ValueError(f"The .npy file is cut short of its shape {shape}. Copy or save it again.")
    if len(shape) > 3 or (len(shape) == 3 and 1 not in shape[:2]):
        raise ValueError(f"The array's shape is {shape}, which is a batch. Save one sequence, as steps × inputs.")
    array = np.frombuffer(content, dtype, size, file.tell()).reshape(shape, order="F" if fortran_order else "C")
    values = array.reshape(-1, shape[-1] if len(shape) > 1 else 1).astype(float)
    if (huge := (np.abs(values) > np.finfo(np.float32).max).any(axis=1)).any():
        raise ValueError(f"Row {huge.argmax()} of the array is infinite or too large. Correct it, or make it NaN.")
    return values


def _read_table(file: DataFile, most_columns: int) -> Columns:
    from rnnviz.files.cells import read_grid
    from rnnviz.files.table import NUMBER, read_table
    from rnnviz.files.time_order import find_times

    if is_workbook(file):
        from rnnviz.files.workbooks import read_sheet

        _check_size(len(file))
        table = read_table(file, read_grid(file, read_sheet(file), most_columns, "\t"))
    else:
        table = read_table(file, read_grid(file, read_text(file), most_columns))
        file.parsed.pop("text", None)
    columns = Columns(table, table.names, np.flatnonzero(table.kinds == NUMBER).tolist(), find_times(table))
    if not columns.values:
        raise ValueError(f"No column holds numbers, other than times. The columns are {listed(table.names)}.")
    return columns


def _unnamed(array: Array) -> Columns:
    return Columns(array, [f"column {at + 1}" for at in range(array.shape[1])], [*range(array.shape[1])])


def _open(file: DataFile, one_column: bool, most_columns: int = MOST_COLUMNS) -> Columns:
    """The file's table or array. If one column is wanted, a single row of numbers is stood on its end."""
    if file.startswith(NPY):
        array = _read_array(file)
        return _unnamed(array.T if one_column and len(array) == 1 else array)
    opened = file.once("table", lambda: _read_table(file, most_columns))
    table = cast("Table", opened.source)
    return _unnamed(table.numbers(file, [0]).T) if table.across and not one_column else opened


def first_rows(content: bytes, rows: int = 3, columns: int = 6) -> list[list[str]]:
    """The names and the first cells of a table that has been read, each row after its line's number."""
    if not (parsed := getattr(content, "parsed", {}).get("table")):
        return []
    table = parsed[0].source
    shown, more = range(min(columns, len(table.names))), ["…"] * (len(table.names) > columns)
    cells = [[str(line), *(table.cell(row, at) for at in shown), *more] for row, line in enumerate(table.lines[:rows])]
    return [["line", *table.names[:columns], *more], *cells]


def _take(file: DataFile, opened: Columns, columns: list[int]) -> Steps:
    """The columns in time order. A gap repeats the value before it: interpolating would give away the next one."""
    source, lines = opened.source, None
    if isinstance(source, np.ndarray):
        values, notes = source[:, columns], list[str]()
    else:
        from rnnviz.files.time_order import ordered

        values = source.numbers(file, columns)
        times = opened.times if opened.times and set(columns).isdisjoint(opened.times.columns) else None
        order, notes = ordered(file, source, times)
        values, lines, notes = values[order], source.lines[order], source.notes + notes
    names, gaps = tuple(opened.names[column] for column in columns), np.isnan(values)
    if gaps.all(axis=0).any():
        raise ValueError(f"{quoted(names[gaps.all(axis=0).argmax()])} has no values. Fill it, or choose another.")
    known = np.flatnonzero(~gaps.all(axis=1))
    kept = slice(known[0], known[-1] + 1)
    if cut := len(values) - int(known[-1] - known[0] + 1):
        notes.append(f"Left out {counted(cut, 'step')} with no value at the start or the end.")
        values, gaps = values[kept], gaps[kept]
    if gaps.any():
        latest = np.maximum.accumulate(np.where(gaps, 0, np.arange(len(values))[:, None]))
        values = np.take_along_axis(values, np.maximum(latest, (~gaps).argmax(axis=0)), axis=0)
        place = "" if lines is None else f" ({lines_named(lines[kept][gaps.any(axis=1)][:4].tolist())})"
        start = ", or at the start with the first" * bool(gaps[0].any())
        notes.append(f"Filled {counted(int(gaps.sum()), 'gap')}{place} with the last value before{start}.")
    if values.min() in SENTINELS and not (values[values > values.min()] < values.min() / 2).any():
        notes.append(f"Kept {values.min():g} as a number. If it marks a gap, write NA in its place.")
    return Steps(values, names, gaps, tuple(notes))


def _one_column(steps: Steps) -> Steps:
    return replace(steps, values=steps.values[:, 0], filled=steps.filled[:, 0])


def series_columns(content: bytes) -> list[str]:
    """The columns that could be a series."""
    opened = _open(_file(content), one_column=True, most_columns=MOST_CHOICES)
    check_columns(len(opened.names), MOST_CHOICES)
    return [opened.names[column] for column in opened.values]


def read_series(content: bytes, column: str = "") -> Steps:
    """One column of a table or an array, by its name or its number from 1. A lone column of values needs neither."""
    file = _file(content)
    opened, wanted = _open(file, one_column=True), folded(column)
    names, columns = opened.names, opened.values
    choices = [names[each] for each in columns]
    if wanted:
        columns = [at for at, name in enumerate(names) if name == column.strip()]
        columns = columns or [at for at, name in enumerate(names) if folded(name) == wanted]
        columns = columns or [at for at in range(len(names)) if wanted in (f"{at + 1}", f"column {at + 1}")]
        if not columns:
            raise ValueError(f"There is no column {quoted(column)}. Set column to one of {listed(choices)}.")
    if len(columns) > 1:
        columns = [names.index(file.choose("column", f"Several columns hold numbers. {WHICH_COLUMN}", choices))]
    steps = _one_column(_take(file, opened, columns))
    if not wanted and folded(steps.names[0]) in ("year", "date", "time", "t") and set(np.diff(steps.values)) == {1}:
        raise ValueError(f"The only numbers are the times in {quoted(steps.names[0])}. Add a column of values.")
    first, last = steps.values[[0, -1]]
    read = f"Read {counted(len(steps.values), 'value')} of {quoted(steps.names[0])}, from {first:.7g} to {last:.7g}."
    return replace(steps, notes=(read, *steps.notes))


def read_steps(content: bytes, width: int | None = None) -> Steps:
    """Reads a row for each step and a column for each of `width` inputs, leaving out text, dates and row numbers."""
    file = _file(content)
    if width != 1:
        file.answers.setdefault("comma", "a separator")
    opened = _open(file, one_column=width == 1, most_columns=MOST_COLUMNS + (width or 0))
    source, names = opened.source, opened.names
    columns = opened.numeric if len(opened.numeric) == width else opened.values
    if width and len(columns) != width:
        turned = isinstance(source, np.ndarray) and len(source) == width
        raise ValueError(
            f"The model takes {counted(width, 'input')} at each step, but the file has "
            f"{counted(len(columns), 'column')} of values ({listed([names[each] for each in columns])}). "
            + ("Save the array's transpose." if turned else "Save a row for each step and a column for each input.")
        )
    steps, used = _take(file, opened, columns), set(columns)
    unused = [name for at, name in enumerate(names) if at not in used]
    return replace(steps, notes=steps.notes + (f"Not used as input: {listed(unused)}.",) * bool(unused))


def read_tokens(content: bytes, vocabulary: int) -> Steps:
    """One column, or one row, of whole numbers from 0 to vocabulary − 1."""
    steps = _one_column(read_steps(content, 1))
    wrong = steps.filled | (steps.values % 1 != 0) | (steps.values < 0) | (steps.values >= vocabulary)
    if wrong.any():
        at = int(wrong.argmax())
        found = "is missing" if steps.filled[at] else f"is {steps.values[at]:.10g}"
        raise ValueError(f"Token {at + 1} {found}. The embedding takes whole numbers from 0 to {vocabulary - 1:,}.")
    return replace(steps, values=steps.values.astype(np.int64))
