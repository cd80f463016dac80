"""A table's column of dates or years: the order of its rows, and the steps that are missing."""

import re
from dataclasses import dataclass

import numpy as np

from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted
from rnnviz.core.settings import quoted
from rnnviz.files.spellings import date_readers, folded, kind_of
from rnnviz.files.tables import BETWEEN, MOST_ROWS, Table, lines_named

TIME_NAME = re.compile(r"(t|time|timestamp|date|datum|year|yr|jahr|month|week|day|step|index)( ?[(\[].*)?")


@dataclass(frozen=True)
class Timeline:
    steps: Array  # [row]  the step at which each row belongs, from 0
    notes: list[str]


def time_column(table: Table) -> int | None:
    """The first column of dates. Failing that, one of numbers that is named for time or counts up evenly."""
    if "date" in table.kinds:
        return table.kinds.index("date")
    numeric = [column for column, kind in enumerate(table.kinds) if kind == "number"]
    if len(numeric) < 2 or len(table.lines) < 3:
        return None
    named = [column for column in numeric if TIME_NAME.fullmatch(folded(table.names[column]))]
    for column in dict.fromkeys([*named, numeric[0], numeric[-1]]):
        if column not in named and not all(cell.isdecimal() for cell in table.cells(column)):
            continue
        values = table.numbers(column)
        steps = np.diff(values)
        if len(np.unique(values, equal_nan=False)) < len(values) and (len(named) != 1 or (steps == 0).mean() > 0.2):
            continue  # such as the year, beside the month
        years = values.min() >= 1000 and (steps < 0).all()
        if column in named or ((steps == np.median(steps)).mean() >= 0.8 and ((steps > 0).all() or years)):
            return column
    return None


def _ticks(dates: Array) -> Array:
    """Dates on a scale on which even steps are equal: months, working days or seconds."""
    days, months = dates.astype("datetime64[D]"), dates.astype("datetime64[M]")
    closest = np.append(np.diff(np.unique(dates)), np.timedelta64(365, "D")).min()
    if closest >= np.timedelta64(26, "D") and np.ptp(days - months) <= np.timedelta64(5, "D"):
        return months.astype(float)
    if closest == np.timedelta64(1, "D") and len(days) > 10 and np.is_busday(days).all():
        return np.asarray(np.busday_count(days.min(), days), float)
    return np.asarray((dates - dates.min()) / np.timedelta64(1, "s"))


def _steps(ticks: Array) -> Array | None:
    """The step at which each tick falls. None if the ticks are uneven, or more are missing than are there."""
    apart = np.diff(np.sort(ticks))
    if not len(apart) or apart.min() == 0:
        return None
    multiples = apart / np.quantile(apart, 0.25, method="lower")
    whole = multiples.round()
    if np.abs(multiples - whole).max() > 0.1 or whole.min() < 1 or whole.sum() > min(2 * len(apart), 2 * MOST_ROWS):
        return None
    return np.concatenate([[0], whole.cumsum()]).astype(int)[ticks.argsort().argsort()]


def _read_dates(table: Table, column: int) -> Array:
    """A column of dates as ticks. 01/02/2024 is read in whichever way fits the whole column and gives even steps."""
    cells, readings, furthest = table.cells(column), {}, 0
    for form, read in date_readers(cells[0]):
        dates = []
        try:
            for cell in cells:
                dates.append(read(cell))
        except (ValueError, OverflowError):
            furthest = max(furthest, len(dates))
            continue
        ticks = _ticks(np.array(dates, "datetime64[us]"))
        if "%y" in form and (np.diff(ticks) < 0).any() and (np.diff(ticks) > 0).any():
            continue  # sorting by a guessed century would scramble the rows
        readings[form] = ticks
    fix = "Write the dates like 2024-01-31."
    if not readings:
        raise ValueError(f"{table.where(furthest, column)}, which cannot be read as a date like the others. {fix}")
    even = [(steps, ticks) for ticks in readings.values() if (steps := _steps(ticks)) is not None]
    outcomes = even or [(ticks.argsort(), ticks) for ticks in readings.values()]
    if any((steps != outcomes[0][0]).any() for steps, _ in outcomes):
        raise ValueError(f"{table.where(0, column)}, where either the day or the month could be first. {fix}")
    return outcomes[0][1]


def timeline(table: Table, column: int | None) -> Timeline:
    if column is None:
        notes = []
        if table.blank_lines:
            notes.append(f"Skipped blank {lines_named(table.blank_lines)}. To mark a missing value, write NA.")
        first = (packed.partition(BETWEEN)[0] for packed in table.columns)
        if "text" in table.kinds and any(re.search(r"\d", cell) for cell in first if kind_of(cell) == "text"):
            notes.append("No column was read as dates, so the rows keep the file's order.")
        return Timeline(np.arange(len(table.lines)), notes)
    name, notes = quoted(table.names[column]), []
    ticks = _read_dates(table, column) if table.kinds[column] == "date" else table.numbers(column)
    if np.isnan(ticks).any():
        raise ValueError(f"{table.where(int(np.isnan(ticks).argmax()), column)}. Give it a time, or delete the line.")
    order = ticks.argsort(kind="stable")
    if (same := np.diff(ticks[order]) == 0).any():
        first, second = order[same.argmax() :][:2]
        raise ValueError(
            f"{table.where(second, column)}, as line {table.lines[first]} has. "
            "Keep one row for each time, or delete that column to take the rows as they come."
        )
    if (np.diff(ticks) < 0).any():
        notes.append(f"Sorted the rows by {name}, oldest first.")
    steps = _steps(ticks)
    if steps is None:
        notes += [f"The times in {name} are uneven. Each row still counts as one step."] * (len(ticks) > 1)
        return Timeline(order.argsort(), notes)
    if missing := int(steps.max()) + 1 - len(steps):
        before = table.cells(column)[order[(np.diff(steps[order]) > 1).argmax()]]
        notes.append(f"{name} skips {counted(missing, 'step')}, first after {quoted(before)}.")
    return Timeline(steps, notes)
