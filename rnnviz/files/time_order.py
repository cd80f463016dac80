"""The order of a table's rows. They move only where dates or years leave no doubt, or by an answer. None is added."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted
from rnnviz.core.settings import quoted
from rnnviz.files.cells import CLOCK, matches
from rnnviz.files.questions import DataFile, folded
from rnnviz.files.table import NUMBER, TEXT, TIME, Table

DOWN, UP = "top-down", "bottom-up"
CALENDAR = re.compile(r"(date|datum|timestamp|year|yr|jahr)( ?[(\[].*)?")
COUNTER = re.compile(r"(t|time|month|week|day|step|index)( ?[(\[].*)?")
DAYS = (
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%Y %m", "%m %Y",
    "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y", "%Y %b", "%b %y", "%d %B %Y", "%B %d %Y", "%B %Y", "",
)  # fmt: skip
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %f", " %I:%M %p", " %I:%M:%S %p")
HOUR, DAY = 3600, 86_400


class Times(NamedTuple):
    """The columns that say when each row is."""

    columns: list[int]
    readings: dict[str, Array]  # [row] for each way to read them, such as "day first"; seconds, if they are dates
    dated: bool = False  # they are dates
    certain: bool = False  # they are dates or years, so a smaller one is an earlier one
    rough: bool = False  # they are only the years of finer times


def _dates(cells: pd.Series) -> dict[str, Array]:
    """Each reading that fits best, as seconds. Some columns fit with the day first and with the month first."""
    spaced = cells.str.replace(r"[-/., ]+", " ", regex=True)
    forms = [(day + clock).strip() for day in DAYS for clock in CLOCKS if (":" in cells.iloc[0]) == bool(clock)]
    readings: dict[str, Array] = {}
    for form, given in [("ISO8601", cells), *((form, spaced) for form in forms if form)]:
        with suppress(ValueError, OverflowError):
            pd.to_datetime(given.iloc[:1], format=form, utc=True)
            dates = pd.to_datetime(given, format=form, utc=True, errors="coerce").dt.tz_localize(None)
            seconds = (dates.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
            steps = np.diff(seconds)
            if "%y" not in form or not (np.abs(steps) > 50 * 365 * DAY).any():  # else the century is a guess
                readings["day first" if form.startswith("%d") else "month first"] = seconds
        if readings and form == "ISO8601":
            break
    unread = {name: np.isnan(seconds).mean() for name, seconds in readings.items()}
    return {
        name: readings[name] for name, share in unread.items() if share == min(unread.values()) < 0.1 + 1 / len(cells)
    }


def _plain(table: Table, column: int) -> Array:
    cells = table.column(column).str.replace(",", ".", regex=False)
    return np.asarray(pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan))


def _calendar_times(table: Table) -> Times | None:
    """Dates in one column; in two, with the time of day; in parts named year, month and day; or as 20240131."""
    names = [folded(name) for name in table.names]
    if timed := np.flatnonzero(table.kinds == TIME)[:8].tolist():
        clocks = [at for at in timed if matches(table.column(at), CLOCK).mean() > 0.5]
        columns = [at for at in timed if at not in clocks][:1]
        cells = table.column((columns or clocks)[0])
        if columns and clocks:
            cells = cells.str.replace(" 00:00:00$", "", regex=True)  # a workbook's dates have a time
            columns += clocks[:1] * (":" not in cells.iloc[0])
            cells = cells + " " + table.column(clocks[0]) if len(columns) > 1 else cells
        if readings := _dates(cells):
            return Times(columns or clocks[:1], readings, dated=True, certain=bool(columns))
    if "year" in names and "month" in names:
        parts = {part: names.index(part) for part in ("year", "month", "day", "hour", "minute") if part in names}
        with suppress(ValueError, OverflowError):
            dates = pd.to_datetime(pd.DataFrame({"day": 1} | {part: _plain(table, at) for part, at in parts.items()}))
            if dates.notna().all():
                return Times([*parts.values()], {"": dates.to_numpy("datetime64[s]").astype(float)}, True, True)
    for at in [at for at, name in enumerate(names) if at == 0 or CALENDAR.fullmatch(name)][:8]:
        cells, named = table.column(at), bool(CALENDAR.fullmatch(names[at]))
        if len(names) > 1 and matches(cells, r"(?:1[6-9]|20)\d{4}(?:\d\d)?").all():
            whole = (cells + "01").str.slice(0, 8)
            readings = _dates(whole.str.replace(r"^(....)(..)", r"\1-\2-", regex=True))
            if readings and (named or not np.isnan([*readings.values()]).any()):
                return Times([at], readings, dated=True, certain=named or len(cells.iloc[0]) == 8)
    return None


def find_times(table: Table) -> Times | None:
    """The dates. Failing those, numbers that are named for time or count evenly, or the years in a column of text."""
    if times := _calendar_times(table):
        return times
    numeric = np.flatnonzero(table.kinds == NUMBER).tolist()
    names = [folded(name) for name in table.names]
    named = [at for pattern in (CALENDAR, COUNTER) for at in numeric if pattern.fullmatch(names[at])][:8]
    counter = None
    unnamed = [numeric[0], numeric[-1]] if numeric and len(table.lines) > 2 else []
    for at in dict.fromkeys([*named, *unnamed] if len(numeric) > 1 and len(table.lines) > 1 else []):
        values, calendar = _plain(table, at), bool(CALENDAR.fullmatch(names[at]))
        steps, apart = np.diff(values), np.diff(np.sort(values))
        even = np.median(apart) > 0 and np.isclose(apart, np.median(apart)).mean() >= 0.8
        whole = matches(table.column(at), r"\d+").all()
        if calendar:
            return Times([at], {"": values}, certain=True, rough=bool((apart == 0).mean() > 0.4))
        if at in named and ((steps > 0).all() or even):
            return Times([at], {"": values})
        like_times = 1000 <= values.min() < values.max() <= 2200 or values.min() > 1e9  # years, or Unix times
        if even and whole and ((steps > 0).all() or like_times):
            counter = counter or Times([at], {"": values})
    for at in np.flatnonzero((table.kinds == TIME) | (table.kinds == TEXT))[:8].tolist():
        years = table.column(at).str.extract(r"(?:^|\D)((?:1[6-9]|20)\d\d)(?:\D|$)")[0]
        if years.notna().mean() > 0.5 or table.kinds[at] == TIME or CALENDAR.fullmatch(names[at]):
            return counter or Times([at], {"": years.astype(float).to_numpy()}, rough=True)
    return counter


def _clocks_go_back(seconds: Array) -> bool:
    """Whether the times rise, apart from an hour that comes twice in a night, at most once a year."""
    steps = np.diff(seconds)
    back = np.flatnonzero(steps <= 0)
    at_night = (seconds[back + 1] + HOUR) % DAY <= 4 * HOUR
    rare = len(back) <= 1 + np.ptp(seconds) / (350 * DAY)
    return bool(0 < np.median(steps) <= HOUR and rare and (at_night & (steps[back] >= -HOUR)).all())


def _rises(times: Times, values: Array) -> bool:
    steps = np.diff(values)
    if times.rough:
        return bool((steps >= 0).all() and steps.any())
    return bool((steps > 0).all()) or (times.dated and _clocks_go_back(values))


def _holes(times: Times, values: Array) -> Array:
    """The rows after which the time jumps. A weekend is no jump in a table of working days."""
    if len(values) < 3 or times.rough or np.isnan(values).any():
        return np.zeros(0, int)
    steps = np.diff(values)
    if times.dated and np.median(steps) == DAY:
        days = (values // DAY).astype(np.int64).astype("datetime64[D]")
        if len(days) > 10 and np.is_busday(days).mean() > 0.9:
            steps = np.busday_count(days[:-1], days[1:])
    return np.flatnonzero(steps > 1.4 * np.quantile(steps, 0.5, method="lower"))


def _doubt(table: Table, times: Times) -> str:
    """Why the times do not settle the order."""
    column, values = times.columns[0], next(iter(times.readings.values()))
    steps = np.diff(values)
    if np.isnan(values).any():
        return f"{table.where(int(np.isnan(values).argmax()), column)}, which cannot be read as a time."
    if len(times.readings) > 1:
        return f"{table.where(0, column)}, where either the day or the month could be first."
    if times.rough:
        return f"{table.where(0, column)}. That column does not show for certain that the oldest row is first."
    usual = 1 if (steps > 0).sum() >= (steps < 0).sum() or (steps < 0).all() else -1
    row = int((usual * steps <= 0).argmax())
    if steps[row] == 0:
        return f"{table.where(row + 1, column)}, as line {table.lines[row]} has. The table may hold several series."
    return f"{table.where(row + 1, column)}, after {quoted(table.cell(row, column))} on line {table.lines[row]}."


def ordered(file: DataFile, table: Table, times: Times | None) -> tuple[Array, list[str]]:
    """The rows, oldest first, and notes on their order."""
    rows = np.arange(len(table.lines))
    orders, default, doubt = {DOWN: rows, UP: rows[::-1]}, DOWN, ""
    if times and len(rows) > 1:
        name = " and ".join(table.names[column] for column in times.columns)
        for reading, values in times.readings.items():
            if not times.rough and not np.isnan(values).any():
                orders[f"by {name}" + f", {reading}" * (len(times.readings) > 1)] = values.argsort(kind="stable")
        down, up = (any(_rises(times, each[::way]) for each in times.readings.values()) for way in (1, -1))
        if down == up or (up and (times.rough or not times.certain)):
            default, doubt = "", _doubt(table, times) + " "
        elif up:
            default = UP
    choice = file.choose("order", f"{doubt}Which way does time run?", list(orders), default)
    order = orders[choice]
    notes = (
        [] if choice == DOWN else [f"Took the rows {quoted(choice)}, so line {table.lines[order[0]]} is the oldest."]
    )
    if times and len(rows) > 1:
        fitting = [each[order] for each in times.readings.values() if _rises(times, each[order])]
        holes = min((_holes(times, each) for each in fitting), key=len, default=rows[:0])
        if len(holes):
            row = order[holes[0]]
            notes.append(
                f"{quoted(name)} jumps in {counted(len(holes), 'place')}, first after "
                f"{quoted(table.cell(row, times.columns[0]))} on line {table.lines[row]}. Each row is still one step."
            )
        if fitting and not times.rough and (back := np.diff(fitting[0]) <= 0).any():
            line = table.lines[order[back.argmax() + 1]]
            notes.append(f"An hour comes again on line {line}, as when clocks go back. Every row is kept in its place.")
    return order, notes
