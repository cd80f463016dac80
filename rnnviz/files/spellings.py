"""Numbers, gaps and dates, as people write them in the cells of a table."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Literal

Kind = Literal["gap", "number", "date", "text"]

GAP = re.compile(r"|[-–—?.]+|na|n/a|n\.a\.|<na>|-?nan|nat|null|none|missing|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_NUMBER = (
    r"[+-]?(?=[{0}]?\d)(?!.*,$)([1-9]\d{{0,2}}([{1}]\d{{3}})+|\d*)([{0}]\d*)?([eE][+-]?\d+)?|[+-]?(?i:inf|infinity)"
)
NUMBER = {".": re.compile(_NUMBER.format(".", ",")), ",": re.compile(_NUMBER.format(",", "."))}  # by decimal mark
DAYS = (
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%Y %m", "%m %Y",
    "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y", "%Y %b", "%b %y", "%d %B %Y", "%B %d %Y", "%B %Y",
)  # fmt: skip
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
DATE = re.compile(r"(\d{1,4}|[A-Za-z]{3,9})[-/. ](\d{1,4}|[A-Za-z]{3,9})(,?[-/. ]\d{1,4})?(,?[ T]\d\d?:\d\d.*)?")


def folded(name: str) -> str:
    """What two spellings of one column's name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _bare(cell: str) -> str:
    """The cell without currency signs and spaces between thousands, and with any minus sign in front."""
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    cell = re.sub(r"[$€£¥%]|(?<=\d)[ '’](?=\d{3}(?!\d))", "", cell).strip()
    if cell.startswith("(") and cell.endswith(")"):
        return "-" + cell[1:-1]
    return "-" + cell[:-1] if cell.endswith("-") else cell


def number(cell: str, decimal_mark: str) -> float | None:
    cell = _bare(cell)
    if not NUMBER[decimal_mark].fullmatch(cell):
        return None
    return float(cell.replace("," if decimal_mark == "." else ".", "").replace(",", "."))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first number that can be read in only one way."""
    for cell in cells:
        marks = [mark for mark in NUMBER if number(cell, mark) is not None]
        if len(marks) == 1:
            return marks[0]
    return None


def _iso_date(cell: str) -> datetime:
    moment = datetime.fromisoformat(cell)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _date(form: str, cell: str) -> datetime:
    return datetime.strptime(re.sub(r"[-/., ]+", " ", cell), form)


def date_readers(cell: str) -> Iterator[tuple[str, Callable[[str], datetime]]]:
    """Each form of date that the cell fits, and a function that reads that form or raises a ValueError."""
    with suppress(ValueError, OverflowError):
        _iso_date(cell)
        yield "ISO", _iso_date
        return
    for form in (day + clock for clock in (CLOCKS[1:] if ":" in cell else CLOCKS[:1]) for day in DAYS):
        with suppress(ValueError):
            _date(form, cell)
            yield form, partial(_date, form)


def kind_of(cell: str) -> Kind:
    if GAP.fullmatch(cell):
        return "gap"
    if NUMBER["."].fullmatch(cell) or any(number(cell, mark) is not None for mark in NUMBER):
        return "number"
    return "date" if DATE.fullmatch(cell) and any(date_readers(cell)) else "text"
