"""A sheet of an .xlsx workbook, as CSV."""

import csv
import io
import warnings
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

import openpyxl

from rnnviz.files.limits import MOST_BYTES, MOST_PACKING, MOST_ROWS, check_cells
from rnnviz.files.questions import DataFile

SHEET_ROWS = 1_048_576  # as many as a spreadsheet has; formatting alone can reach the last


def _rows(sheet: Any, unpacked: int) -> Iterator[tuple[int, list[object]]]:
    """The rows that hold something, with their numbers. pandas.read_excel would fill the whole rectangle first."""
    sheet.reset_dimensions()
    cells = 0
    for line, row in enumerate(sheet.iter_rows(max_row=SHEET_ROWS, values_only=True), 1):
        cells += len(row)
        check_cells(cells)
        filled = any(cell is not None for cell in row)
        if cells > unpacked or (filled and line > min(MOST_ROWS, unpacked)):
            raise ValueError(
                f"The sheet is too large or too empty at row {line:,}. Save up to {MOST_ROWS:,} rows alone."
            )
        if filled:
            yield line, list(row)


def _as_csv(file: DataFile) -> str:
    with ZipFile(io.BytesIO(file)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > (most := min(MOST_BYTES, MOST_PACKING * len(file))):
        raise ValueError(
            f"The workbook unpacks to {unpacked / 1e6:,.1f} MB, and the limit is {most / 1e6:.1f}. Save it as CSV."
        )
    book = openpyxl.load_workbook(io.BytesIO(file), read_only=True, data_only=True, keep_links=False)
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    names = [sheet.title for sheet in shown if next(_rows(sheet, unpacked), None)]
    if not names:
        raise ValueError("The workbook is empty.")
    name = names[0] if len(names) == 1 else file.choose("sheet", "The workbook has several sheets. Which one?", names)
    text, last = io.StringIO(), 0
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for line, row in _rows(book[name], unpacked):
        text.write("\n" * (line - last - 1))
        writer.writerow(" ".join(cell.split()) if isinstance(cell, str) else cell for cell in row)
        last = line
        if text.tell() > 2 * unpacked:  # a text is stored once, however many cells show it
            raise ValueError("The sheet repeats long texts. Save only the columns that you need.")
    return text.getvalue()


def read_sheet(file: DataFile) -> str:
    """The sheet with tabs between its cells, and a line for each of its rows. A formula gives its saved value."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles and extensions
            return _as_csv(file)
    except Exception as error:  # openpyxl lets the errors of zipfile and of its XML parser through
        if isinstance(error, ValueError) and str(error).startswith(("The sheet", "The workbook", "The table")):
            raise
        raise ValueError("The workbook is damaged or cut short. Save it again, as .xlsx or CSV.") from None
