"""The table in a grid of cells: its header, its rows of data, and their numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted
from rnnviz.core.settings import quoted
from rnnviz.files.cells import CLOCK, DATE, GAP, WITH_COMMA, WITH_POINT, Grid, bare, matches
from rnnviz.files.questions import DataFile, lines_named

EMPTY, NUMBER, TIME, TEXT = range(4)  # what a cell or a column holds; a gap is EMPTY
SUMMARY = r"(?i:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average):?"
YEAR = r"(?:19|20)\d\d"
LONGEST_NAME = 500
HEADER_ROWS = 3


@dataclass(frozen=True, eq=False)
class Table:
    names: list[str]  # "column 2" where the file gives none
    kinds: Array  # [column]
    cells: pd.Series  # [row × column]  as the file spells them
    marks: Array  # [row, column]  1: it is a number with a decimal point; 2: with a decimal comma; 3: with either
    lines: Array  # [row]  its line in the file
    separator: str
    across: bool
    notes: list[str]

    def __sizeof__(self) -> int:
        return int(self.cells.nbytes + self.marks.nbytes + self.lines.nbytes) + 100 * len(self.names)

    def column(self, at: int) -> pd.Series:
        return self.cells.iloc[at :: len(self.names)].reset_index(drop=True)

    def cell(self, row: int, column: int) -> str:
        return str(self.cells.iloc[row * len(self.names) + column])

    def where(self, row: int, column: int) -> str:
        return f"Line {self.lines[row]} has {quoted(self.cell(row, column))} in {quoted(self.names[column])}"

    def _with_comma(self, file: DataFile, columns: Sequence[int], cells: pd.Series) -> Array:
        """Whether each column has a decimal comma. Its own numbers tell, or else the table's, or else it is asked."""
        votes = (self.marks == 2).sum(axis=0) - (self.marks == 1).sum(axis=0)
        told = np.where(votes != 0, votes, votes.sum())[columns]
        marked = matches(cells, ".*[.,].*" if self.separator == ";" else ".*,.*").reshape(-1, len(columns))
        if (unsure := marked & (self.marks[:, columns] == 3) & (told == 0)).any():
            row, at = np.argwhere(unsure)[0]
            digits = re.sub(r"[^\d.,-]", "", self.cell(row, columns[at]))
            question = (
                f"{self.where(row, columns[at])}, which could be {digits.replace(',', '.')} or "
                f"{re.sub('[.,]', '', digits)}. Which is the decimal mark?"
            )
            told = np.where(told == 0, file.choose("decimal", question, ["point", "comma"]) == "comma", told)
        return np.asarray(told > 0)

    def numbers(self, file: DataFile, columns: Sequence[int]) -> Array:
        """The columns as [row, column], with NaN at a gap."""
        given = self.cells.take((np.arange(len(self.lines))[:, None] * len(self.names) + columns).ravel())
        cells, marks = bare(given.reset_index(drop=True)), self.marks[:, columns]
        comma = self._with_comma(file, columns, cells)
        fits = (marks & np.where(comma, 2, 1).astype(np.uint8)) > 0
        if (wrong := ~fits & ~matches(given, GAP).reshape(fits.shape)).any():
            row, at = np.argwhere(wrong)[0]
            like = f" with a decimal {'comma' if comma[at] else 'point'}" * bool(marks[row, at])
            raise ValueError(f"{self.where(row, columns[at])}, which is not a number{like}. Correct or empty it.")
        values = np.full(fits.shape, np.nan)
        for chosen, thousands in ((fits & comma, "."), (fits & ~comma, ",")):
            plain = cells[chosen.ravel()].str.replace(thousands, "", regex=False).str.replace(",", ".", regex=False)
            values[chosen] = plain.astype("float64[pyarrow]").to_numpy(float)
        if (huge := np.abs(values) > np.finfo(np.float32).max).any():
            row, at = np.argwhere(huge)[0]
            raise ValueError(f"{self.where(row, columns[at])}, which is too large. Correct or empty it.")
        return values


def _column_kinds(held: Array) -> Array:
    """What most cells of each column hold. A header is one cell, so it loses a tie."""
    votes = np.array([(held == kind).sum(axis=0) for kind in (NUMBER, TIME, TEXT)])
    return np.asarray(np.where(votes.any(axis=0), votes.argmax(axis=0) + NUMBER, EMPTY))


def _bounds(held: Array, summaries: Array) -> tuple[int, int]:
    """The first row of data, and the one after the last."""
    kinds = _column_kinds(held)
    typed = (kinds == NUMBER) | (kinds == TIME)
    has_values, has_words = ((held == kinds) & typed).any(axis=1), ((held == TEXT) & typed).any(axis=1)
    clean = np.flatnonzero(has_values & ~has_words)
    if not len(clean):
        raise ValueError("The file has no rows of numbers. Save one number, or one row of numbers, to a line.")
    start = clean[0]
    if len(words := np.flatnonzero((has_words & ~has_values)[:start])):
        start = words[-1] + 1  # what lies between the header and the first clean row is data with a fault
    elif not (held[:start] == TEXT).any():
        start = 0
    while held.shape[1] > 1 and not has_values[start] and ((held[start] == EMPTY) | (kinds != TEXT)).all():
        start += 1  # a further row of the header, such as units
    data = np.flatnonzero((has_values | (held == EMPTY).all(axis=1)) & ~summaries.any(axis=1))
    return int(start), int(data.max(initial=start)) + 1


def _numbers_are_names(file: DataFile, first: list[str], below: pd.Series) -> bool:
    """pandas writes 0, 1, 2 for columns with no names. A lone 0 may be a value too, and so may years."""
    labels = [str(label) for label in range(len(first))]
    fractions = matches(below, r".*\..*|")
    years = [cell for cell in first if re.fullmatch(YEAR, cell)]
    only_years = years and len(first) > 1 and not any(re.search(r"\d", cell) for cell in set(first) - set(years))
    if only_years and not matches(below.iloc[: len(first)], YEAR).any():
        question = f"The first line has the year {quoted(years[0])}, and the next has none. What is it here?"
        return file.choose("header", question, ["a name", "a value"]) == "a name"
    if len(first) > 1:
        return first == ["", *labels[:-1]] or (first == labels and not matches(below, r"[^.]*").all())
    if first != labels or len(below) < 3:
        return False
    values = pd.to_numeric(below, errors="coerce").astype(float)
    outside = values.abs().min() > values.max() - values.min() > 0
    default = "" if outside != fractions.all() else "a name" if outside else "a value"
    question = "The first line is `0`, which pandas writes for a column with no name. What is it here?"
    return file.choose("header", question, ["a name", "a value"], default) == "a name"


def read_table(file: DataFile, grid: Grid) -> Table:
    cells, shape = grid.cells, (len(grid.lines), -1)
    plain = bare(cells)
    marks = (matches(plain, WITH_POINT) + np.uint8(2) * matches(plain, WITH_COMMA)).reshape(shape)
    del plain
    held = np.full(marks.shape, TEXT, np.uint8)
    held[matches(cells, f"{DATE}|{CLOCK}").reshape(shape)] = TIME
    held[marks > 0], held[matches(cells, GAP).reshape(shape)] = NUMBER, EMPTY
    filled, stride = ~matches(cells, "").reshape(shape), held.shape[1]
    used = np.where(filled.any(axis=1), stride - filled[:, ::-1].argmax(axis=1), 0)  # cells, up to the last filled
    comments = matches(cells.iloc[::stride], "(?s:#.*)") & (held[:, 0] != EMPTY)

    def spelled(row: int) -> list[str]:
        return [" ".join(cell.split()) for cell in cells.iloc[row * stride : row * stride + used[row]].tolist()]

    rows = np.flatnonzero((used > 0) & ~comments)
    start, end = _bounds(held[rows], matches(cells, SUMMARY).reshape(shape)[rows])
    body = rows[start:end]
    width = int(np.quantile(used[body], 0.6, method="lower"))
    above = np.flatnonzero(used[: body[0]])[-HEADER_ROWS:].tolist()
    above = [row for row in above if not comments[row] or (row == above[-1] and used[row] == width and not start)]
    above = [row for row in above if grid.separator != " " or used[row] <= width]

    def names_in(row: int) -> int:
        return len({cell for cell in spelled(row) if cell and cell[0] not in "(["})

    nearest = [row for row in above if above[-1] - row == len(above) - 1 - above.index(row)]  # with no blank between
    header = max((row for row in reversed(nearest) if 2 * names_in(row) >= width), key=names_in, default=None)
    if header is not None and grid.widths[header] == 1 < width:
        header = None  # a title
    if not start and header is None and not grid.across and len(body) > 1:
        below = cells.iloc[body[1] * stride : (body[-1] + 1) * stride].iloc[:2000]
        if _numbers_are_names(file, spelled(body[0]), below):
            header, body = body[0], body[1:]

    given = [] if header is None else spelled(header)
    if header is not None:
        given[0] = given[0].removeprefix("#") or given[0]
        if grid.widths[header] == width - 1 and grid.separator != ",":
            given.insert(0, "")  # R leaves the column of row names out of the header
        elif grid.widths[header] < width:
            row = body[(used[body] >= width).argmax()]
            raise ValueError(
                f"Line {grid.lines[row]} has {used[row]} cells, but the header on line {grid.lines[header]} has only "
                f"{counted(len(given), 'name')}. Give each column a name. If the numbers have decimal commas, "
                "save the file with semicolons between its cells."
            )
    width = max(width, len(given))
    if (wide := used[body] > width).any():
        row = body[wide.argmax()]
        raise ValueError(
            f"Line {grid.lines[row]} has {used[row]} cells, ending in {quoted(spelled(row)[-1])}, but the table has "
            f"{counted(width, 'column')}. Delete that cell, or put quotation marks round one that holds the separator."
        )
    given += [""] * (width - len(given))
    repeated = Counter(given)
    usable = [name * (repeated[name] == 1 and len(name) <= LONGEST_NAME) for name in given]
    names = [name or f"column {at}" for at, name in enumerate(usable, 1)]

    left_out = np.setdiff1d(np.arange(len(used)), [*body, -1 if header is None else header])
    skipped = grid.lines[left_out[used[left_out] > 0]].tolist()
    blank = grid.lines[left_out[(used[left_out] == 0) & (left_out > body[0]) & (left_out < body[-1])]].tolist()
    notes = [f"Skipped {lines_named(skipped)}, outside the table or marked with #."] * bool(skipped)
    notes += [f"Skipped blank {lines_named(blank)}. To mark a missing value, write NA."] * bool(blank and width == 1)
    kept = cells.take((body[:, None] * stride + np.arange(width)).ravel()).reset_index(drop=True)
    kinds = _column_kinds(held[body, :width])
    return Table(names, kinds, kept, marks[body, :width], grid.lines[body], grid.separator, grid.across, notes)
