"""Text, series, steps and token ids, from the bytes of a file. Whatever was done to the data is in its `notes`."""

import io
import math
import sys
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted
from rnnviz.core.settings import quoted
from rnnviz.files.dates import TIME_NAME, time_column, timeline
from rnnviz.files.spellings import folded
from rnnviz.files.tables import BETWEEN, MOST_CELLS, MOST_COLUMNS, Table, check_columns, lines_named, read_table

MOST_BYTES = 25_000_000
MOST_CHOICES = 1000  # columns to offer in a list
NPY, ZIP = b"\x93NUMPY", b"PK\x03\x04"
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251"]  # among all there are, UTF-8 is sometimes outvoted
SENTINELS = (-99, -99.9, -99.99, -999, -999.9, -9999)


@dataclass(frozen=True, eq=False)
class Steps:
    values: Array  # [step, column] from read_steps; [step] from read_series and read_tokens
    names: tuple[str, ...]  # of the columns
    filled: Array  # like values: True where the file had a gap
    notes: tuple[str, ...]  # sentences, with the file's own words in backticks


class ParsedOnce(bytes):
    """A file's bytes that keep their text or their table, so that every later reader here finds it ready."""

    text: str | None = None
    table: Table | Array | None = None

    def __sizeof__(self) -> int:
        table, size = self.table, len(self) + sys.getsizeof(self.text)
        if isinstance(table, Table):
            return size + sum(map(sys.getsizeof, [*table.columns, *table.names, table.sample, table.lines]))
        return size + (0 if table is None else table.nbytes)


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


def read_text(content: bytes) -> str:
    """A file's text, with composed accents, \\n for every line end, and no blank space at the end."""
    if not isinstance(content, ParsedOnce):
        return _decoded(content)
    text = content.text = content.text or _decoded(content)
    return text


def _decoded(content: bytes) -> str:
    _check_size(len(content))
    if content.startswith(ZIP):
        raise ValueError("This is an archive, such as .xlsx, .docx or .npz. Save the data as text, CSV or .npy.")
    decoded = from_bytes(content, cp_isolation=ENCODINGS).best()
    if decoded is None:
        raise ValueError("The file is not text, or its encoding is not known here. Save it as UTF-8.")
    text = unicodedata.normalize("NFC", str(decoded)).replace("\r\n", "\n").replace("\r", "\n").rstrip()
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


def _parsed(content: bytes, most_columns: int) -> Table | Array:
    if isinstance(content, ParsedOnce) and content.table is not None:
        return content.table
    table = _read_array(content) if content.startswith(NPY) else read_table(read_text(content), most_columns)
    if isinstance(content, ParsedOnce):
        content.table, content.text = table, None
    return table


def _open(content: bytes, one_column: bool, most_columns: int = MOST_COLUMNS) -> Table | Array:
    """The file's table or array. If one column is wanted, a single row of numbers is stood on its end."""
    table = _parsed(content, most_columns)
    if not isinstance(table, Table):
        return table.T if one_column and len(table) == 1 else table
    if one_column and len(table.lines) == 1 and table.names[-1] == f"column {len(table.names)}":
        column, lines = BETWEEN.join(table.columns), table.lines.repeat(len(table.columns))
        return replace(table, names=["column 1"], kinds=["number"], columns=[column], lines=lines, doubt="")
    return table


def _names(source: Table | Array) -> list[str]:
    return source.names if isinstance(source, Table) else [f"column {at + 1}" for at in range(source.shape[1])]


def _numeric(source: Table | Array, with_time: bool = False) -> list[int]:
    if not isinstance(source, Table):
        return list(range(source.shape[1]))
    time = None if with_time else time_column(source)
    columns = [column for column, kind in enumerate(source.kinds) if kind == "number" and column != time]
    if not columns:
        raise ValueError(f"No column holds numbers. The columns are {_listed(source.names)}.")
    return columns


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:8])) + ", …" * (len(names) > 8)


def _take(source: Table | Array, columns: list[int]) -> Steps:
    """The columns in time order. A gap repeats the value before it: interpolating would give away the next one."""
    if isinstance(source, Table):
        time = time_column(source)
        line = timeline(source, None if time in columns else time)
        given = np.column_stack([source.numbers(column) for column in columns])
        values, notes = np.full((line.steps.max() + 1, len(columns)), np.nan), source.notes + line.notes
        values[line.steps] = given
        lines = source.lines[np.isnan(given).any(axis=1)][:4].tolist()
    else:
        values, notes, lines = source[:, columns], [], []
    every = _names(source)
    names, gaps = tuple(every[column] for column in columns), np.isnan(values)
    if gaps.all(axis=0).any():
        raise ValueError(f"{quoted(names[gaps.all(axis=0).argmax()])} has no values. Fill it, or choose another.")
    known = np.flatnonzero(~gaps.all(axis=1))
    if cut := len(values) - int(known[-1] - known[0] + 1):
        notes.append(f"Left out {counted(cut, 'step')} with no value at the start or the end.")
        values, gaps = values[known[0] : known[-1] + 1], gaps[known[0] : known[-1] + 1]
    if gaps.any():
        latest = np.maximum.accumulate(np.where(gaps, 0, np.arange(len(values))[:, None]))
        values = np.take_along_axis(values, np.maximum(latest, (~gaps).argmax(axis=0)), axis=0)
        place = f" ({lines_named(lines)})" if lines else ""
        start = ", or at the start with the first" * bool(gaps[0].any())
        notes.append(f"Filled {counted(int(gaps.sum()), 'gap')}{place} with the last value before{start}.")
    if values.min() in SENTINELS and not (values[values > values.min()] < values.min() / 2).any():
        notes.append(f"Kept {values.min():g} as a number. If it marks a gap, write NA in its place.")
    return Steps(values, names, gaps, tuple(notes))


def _one_column(steps: Steps) -> Steps:
    return replace(steps, values=steps.values[:, 0], filled=steps.filled[:, 0])


def series_columns(content: bytes) -> list[str]:
    """The columns that could be a series."""
    source = _open(content, one_column=True, most_columns=MOST_CHOICES)
    check_columns(len(source.names) if isinstance(source, Table) else source.shape[1], MOST_CHOICES)
    names = _names(source)
    return [names[column] for column in _numeric(source)]


def read_series(content: bytes, column: str = "") -> Steps:
    """One column of a CSV or .npy file, by its name or its number from 1. A lone column of values needs neither."""
    source, wanted = _open(content, one_column=True), folded(column)
    names, columns = _names(source), _numeric(source)
    choices = _listed([names[each] for each in columns])
    if isinstance(source, Table) and source.doubt:
        raise ValueError(f"{source.doubt} Add a header line that names each column.")
    if wanted:
        columns = [at for at, name in enumerate(names) if name == column.strip()]
        columns = columns or [at for at, name in enumerate(names) if folded(name) == wanted]
        columns = columns or [at for at in range(len(names)) if wanted in (f"{at + 1}", f"column {at + 1}")]
        if not columns:
            raise ValueError(f"There is no column {quoted(column)}. Set column to one of {choices}.")
    if len(columns) > 1:
        raise ValueError(f"Several columns hold numbers. Set column to one of {choices}.")
    steps = _one_column(_take(source, columns))
    if not wanted and TIME_NAME.fullmatch(folded(steps.names[0])) and np.unique(np.diff(steps.values)).tolist() == [1]:
        raise ValueError(f"The only numbers are the times in {quoted(steps.names[0])}. Add a column of values.")
    return steps


def read_steps(content: bytes, width: int | None = None) -> Steps:
    """Reads a row for each step and a column for each of `width` inputs, leaving out text, dates and row numbers."""
    source = _open(content, one_column=width == 1, most_columns=MOST_COLUMNS + (width or 0))
    names, columns = _names(source), _numeric(source)
    if len(every := _numeric(source, with_time=True)) == width:
        columns = every
    if width and len(columns) != width:
        turned = not isinstance(source, Table) and len(source) == width
        doubt = f" {source.doubt}" if isinstance(source, Table) and source.doubt else ""
        raise ValueError(
            f"The model takes {counted(width, 'input')} at each step, but the file has "
            f"{counted(len(columns), 'column')} of values ({_listed([names[each] for each in columns])}).{doubt} "
            + ("Save the array's transpose." if turned else "Save a row for each step and a column for each input.")
        )
    steps = _take(source, columns)
    if isinstance(source, Table):
        used = set(columns)
        unused = [name for at, name in enumerate(names) if at not in used and source.kinds[at] != "gap"]
        return replace(steps, notes=steps.notes + (f"Not used as input: {_listed(unused)}.",) * bool(unused))
    return steps


def read_tokens(content: bytes, vocabulary: int) -> Steps:
    """One column, or one row, of whole numbers from 0 to vocabulary − 1."""
    steps = _one_column(read_steps(content, 1))
    wrong = steps.filled | (steps.values % 1 != 0) | (steps.values < 0) | (steps.values >= vocabulary)
    if wrong.any():
        at = int(wrong.argmax())
        found = "is missing" if steps.filled[at] else f"is {steps.values[at]:.10g}"
        raise ValueError(f"Token {at + 1} {found}. The embedding takes whole numbers from 0 to {vocabulary - 1:,}.")
    return replace(steps, values=steps.values.astype(np.int64))
