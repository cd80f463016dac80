"""Finding the table in a CSV file: its separator, its header, and where its rows begin and end."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted
from rnnviz.core.settings import quoted
from rnnviz.files.spellings import GAP, Kind, decimal_mark, kind_of, number

MOST_ROWS, MOST_CELLS = 200_000, 2_000_000
MOST_COLUMNS = 16_384  # as many as a spreadsheet has
LONGEST_NAME = 500
MOST_OUTSIDE = 100_000  # cells above the table, and below it
SEPARATORS = "\t;|, "  # of two that fit equally well, the earlier is taken
NO_SEPARATOR = "\x1f"
BETWEEN = "\r"  # the cells of a packed column; read_text leaves none in a text
SAMPLE = 40  # rows that decide the separator and what each column holds
SUMMARY = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|mean|average", re.IGNORECASE)
SPACES, FENCE = re.compile("  +"), re.compile(r"```\w*")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Table:
    """A parsed table. Each column is packed into one string, so that it takes about as much memory as its file."""

    names: list[str]  # "column 2" where the file gives none
    kinds: list[Kind]
    columns: list[str]
    lines: Array  # [row]  its line in the file
    sample: str  # the cells of some rows, packed as a column is
    separator: str
    notes: list[str]
    blank_lines: list[int]  # between the rows
    doubt: str  # why the two columns may be one with a decimal comma, if they may

    def cells(self, column: int) -> list[str]:
        return self.columns[column].split(BETWEEN)

    def where(self, row: int, column: int) -> str:
        return f"Line {self.lines[row]} has {quoted(self.cells(column)[row])} in {quoted(self.names[column])}"

    def numbers(self, column: int) -> Array:
        """A column as numbers, with NaN at a gap."""
        cells = self.cells(column)
        try:
            values = np.array(cells, float) if self.separator != ";" else self._spelled_numbers(column)
        except ValueError:
            values = self._spelled_numbers(column)
        if (huge := np.abs(values) > np.finfo(np.float32).max).any():
            raise ValueError(f"{self.where(int(huge.argmax()), column)}, which is too large. Correct or empty it.")
        return values

    def _spelled_numbers(self, column: int) -> Array:
        cells = self.cells(column)
        mark = decimal_mark(cells) or decimal_mark(self.sample.split(BETWEEN))
        values = np.full(len(cells), np.nan)
        for row, cell in enumerate(cells):
            if GAP.fullmatch(cell):
                continue
            value = number(cell, mark or ".")
            if value is None:
                like = f" with a decimal {'comma' if mark == ',' else 'point'}" * (kind_of(cell) == "number")
                raise ValueError(f"{self.where(row, column)}, which is not a number{like}. Correct or empty it.")
            unsure = not mark and self.separator != "," and ("," in cell or self.separator == ";")
            if unsure and (other := number(cell, ",")) != value:
                raise ValueError(
                    f"{self.where(row, column)}, which could be {value:.10g} or {other:.10g}. "
                    "Save it with no mark between thousands, and not with three decimals."
                )
            values[row] = value
        return values


def lines_named(lines: Sequence[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:3]))}{', …' * (len(lines) > 3)}"


def _sample(rows: Sequence[Row]) -> Sequence[Row]:
    return rows[:: -(-len(rows) // SAMPLE)]


def _split(lines: Iterable[str], separator: str) -> list[Row]:
    """The lines as rows of cells. A blank line has no cells."""
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"Line {line} starts a cell that does not end. Close its quotation mark.") from None
    return rows


def _separator(lines: Sequence[Row]) -> str:
    """The separator that leaves the most characters inside numbers and dates."""

    def score(separator: str) -> int:
        rows = [_split([line.cells[0][:2000]], separator)[0].cells for line in _sample(lines)]
        if 2 * sum(len(cells) > 1 for cells in rows) < len(rows):
            return -1
        return sum(len(cell) for cells in rows for cell in cells if kind_of(cell) in ("number", "date"))

    scores = {separator: score(separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0 else NO_SEPARATOR


def _comma_is_decimal(lines: Sequence[Row]) -> bool | None:
    """Whether the comma is a decimal mark, in a file of lines such as 12,5. None if nothing tells."""
    texts = [line.cells[0] for line in lines]
    start = next((index for index, text in enumerate(texts[:SAMPLE]) if kind_of(text) == "number"), None)
    body = texts[start : (start or 0) + 5 * SAMPLE]
    if start is None or any(kind_of(text) == "text" for text in body[:-1]) or (start and "," in texts[start - 1]):
        return False
    before = [number(text.split(",")[0], ".") or 0 for text in body]
    steps = np.diff(before)
    if len(body) == 1 or (abs(np.median(steps)) >= 1 and (steps == np.median(steps)).mean() >= 0.8):  # years
        return False
    return True if start or not all("," in text for text in body) else None


def _kinds(rows: Sequence[Row], width: int) -> list[Kind]:
    """What most cells of each column hold. A header is one cell, so it loses a tie."""
    kinds: list[Kind] = []
    for column in range(width):
        filled = [row for row in rows if column < len(row.cells) and not GAP.fullmatch(row.cells[column])]
        votes = Counter(kind_of(row.cells[column]) for row in _sample(filled)) if filled else Counter[Kind](["gap"])
        kinds.append(max(votes, key=lambda kind: (votes[kind], kind != "text")))
    return kinds


def _bounds(rows: Sequence[Row], kinds: Sequence[Kind]) -> tuple[int, int]:
    """The first row of data, and the one after the last."""
    typed = [column for column, kind in enumerate(kinds) if kind in ("number", "date")]

    def held(row: Row) -> list[Kind]:
        return [kind_of(row.cells[column]) if column < len(row.cells) else "gap" for column in typed]

    def has_values(row: Row) -> bool:
        return any(kind == kinds[column] for kind, column in zip(held(row), typed, strict=True))

    def is_words(row: Row) -> bool:
        return not has_values(row) and ("text" in held(row) or 2 * sum(map(bool, row.cells)) <= len(kinds) > 2)

    most = max(SAMPLE, MOST_OUTSIDE // max(1, len(typed)))
    beyond = f"over {most:,} lines that are not rows of numbers. Save the table alone."
    start = next((at for at, row in enumerate(rows[: most + 1]) if has_values(row) and "text" not in held(row)), None)
    if start is None and typed and len(rows) > most:
        raise ValueError(f"The file starts with {beyond}")
    if start is None:
        raise ValueError("The file has no rows of numbers. Save one number, or one row of numbers, to a line.")
    words = [at for at in range(start) if "text" in held(rows[at]) and not has_values(rows[at])]
    if words and all(len(row.cells) >= len(kinds) for row in rows[words[-1] : start]):
        start = words[-1] + 1  # what lies between the header and the first clean row is data with a fault
    elif not any("text" in held(row) or len(row.cells) < len(kinds) for row in rows[:start]):
        start = 0
    if kinds[0] != "text" and len(kinds) > 1 and not rows[start].cells[0] and set(held(rows[start])) == {"gap"}:
        start += 1  # units, of which there are none
    first, labels = rows[start].cells, [str(label) for label in range(len(kinds))]
    fractions = any("." in cell for row in rows[start + 1 : start + 3] for cell in row.cells)
    if start == 0 and len(kinds) > 1 and (first == ["", *labels[:-1]] or (first == labels and fractions)):
        start = 1  # pandas numbers the columns that have no names
    end = len(rows)
    while end > start + 1 and (is_words(rows[end - 1]) or any(map(SUMMARY.fullmatch, rows[end - 1].cells))):
        end -= 1
        if len(rows) - end > most:
            raise ValueError(f"The file ends with {beyond}")
    return start, end


def _header(above: Sequence[Row], first: Row, width: int, separator: str) -> Row | None:
    """The header: of the last two rows above the data, the one with more names. The other may hold groups or units."""

    def names(row: Row) -> int:
        return len({cell for cell in row.cells if cell and cell[0] not in "(["})

    if above and separator == "," and 1 < len(above[-1].cells) < len(first.cells) and first.cells[-1]:
        raise ValueError(_too_wide(first, len(above[-1].cells)))
    fitting = [row for row in above[-2:] if len(row.cells) >= width - (width > 2) and 2 * names(row) >= width]
    return max(reversed(fitting), key=names, default=None)


def _too_wide(row: Row, width: int) -> str:
    return (
        f"Line {row.line} has {len(row.cells)} cells, ending in {quoted(row.cells[-1])}, but the table has "
        f"{counted(width, 'column')}. Put quotation marks round a cell that holds the separator."
    )


def _tidied(text: str) -> list[str]:
    """The lines, without padding and marks around the table. One at a time, so that other threads get their turns."""
    lines = [SPACES.sub(" ", line).removeprefix("# ") for line in text.split("\n")]
    if re.fullmatch("sep=.", lines[0]):
        lines[0] = ""
    return ["" if FENCE.fullmatch(line) else line.strip(" ") for line in lines]


def check_columns(count: int, most: int) -> None:
    if count > most:
        raise ValueError(
            f"The table has {count:,} columns, and the limit here is {most:,}. Save only the columns that you need, "
            "with a row for each step."
        )


def _check_width(lines: Sequence[str], separator: str, most_columns: int) -> None:
    """Refuses a wide table by its first wide lines. A lone one may be a series written across, so it can be longer."""
    wide = [line for line in lines if line.count(separator) >= most_columns][:2]
    widths = [len(_split([line], separator)[0].cells) for line in wide]
    check_columns(min(widths, default=0), most_columns if len(widths) > 1 else max(most_columns, MOST_ROWS))


def _check_cells(count: int, most: int = MOST_CELLS) -> None:
    if count > most:
        raise ValueError(f"The table has over {MOST_CELLS:,} cells, which is the limit. Save fewer rows or columns.")


def read_table(text: str, most_columns: int = MOST_COLUMNS) -> Table:
    if text.count("\n") > MOST_ROWS:
        raise ValueError(f"The file has over {MOST_ROWS:,} lines, which is the limit. Save a part of it.")
    texts = _tidied(text)
    lines = [Row(at, [line]) for at, line in enumerate(texts, 1) if line.strip()]
    if not lines:
        raise ValueError("The file is empty.")
    separator, doubt = _separator(lines), ""
    _check_cells(sum(line.count(separator) for line in texts))
    _check_width(texts, separator, most_columns)
    if separator == "," and (decimal := _comma_is_decimal(lines)) is not False:
        separator = NO_SEPARATOR if decimal else ","
        doubt = (
            "" if decimal else f"Line {lines[0].line} is {quoted(lines[0].cells[0])}, which could be one number or two."
        )
    del lines

    every = _split(texts, separator)
    rows = [row for row in every if any(row.cells) or (row.cells and separator == NO_SEPARATOR)]  # "" is pandas' gap
    if not rows:
        raise ValueError("The file has no values, only separators.")
    width = max(Counter(len(row.cells) for row in _sample(rows)).items(), key=lambda count: count[::-1])[0]
    _check_cells(width * len(rows), 2 * MOST_CELLS)  # short rows are filled up
    start, end = _bounds(rows, _kinds(rows, width))
    header = _header(rows[:start], rows[start], width, separator)
    given = header.cells if header else []
    given = [""] * (width - len(given)) + given  # R leaves the column of row numbers out of the header
    body = rows[start:end]
    if len(body) > 1:
        check_columns(len(given), most_columns)
    _check_cells(len(given) * len(body), 2 * MOST_CELLS)
    for row in body:
        if any(row.cells[len(given) :]):
            raise ValueError(_too_wide(row, len(given)))
        row.cells.extend([""] * (len(given) - len(row.cells)))

    skipped = [row.line for row in (*rows[:start], *rows[end:]) if row is not header]
    notes = [f"Skipped {lines_named(skipped)}, outside the table."] if skipped else []
    kept = {row.line for row in body}
    blank = [row.line for row in every if body[0].line < row.line < body[-1].line and row.line not in kept]
    repeated = Counter(given)
    usable = [name * (repeated[name] == 1 and len(name) <= LONGEST_NAME) for name in given]
    names = [name or f"column {at}" for at, name in enumerate(usable, 1)]
    columns = [BETWEEN.join([row.cells[at] for row in body]) for at in range(len(given))]
    sample = BETWEEN.join(cell for row in _sample(body) for cell in row.cells)
    line_numbers = np.array([row.line for row in body])
    return Table(names, _kinds(body, len(given)), columns, line_numbers, sample, separator, notes, blank, doubt)
