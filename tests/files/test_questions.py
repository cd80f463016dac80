"""Rows are never moved or added on a guess, and a file that can be read in two ways gets a question."""

import io
import re
import zipfile
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pytest

from rnnviz.core.uploads import NO_UPLOADS, Upload
from rnnviz.files import workbooks
from rnnviz.files.data_files import first_rows, read_series, read_text, series_columns
from rnnviz.files.questions import DataFile, Question, answered
from rnnviz.lessons.workbench import own_files
from rnnviz.serving.readings import Read

VALUES = [round(50 + 4 * float(np.sin(step / 4)), 2) for step in range(48)]
DAYS = [date(2021, 3, 1) + timedelta(step) for step in range(48)]
WORKING = np.busday_offset("2021-03-01", np.arange(48)).tolist()
MONTHS = [date(2000 + step // 12, 1 + step % 12, 1) for step in range(48)]
GREEK = "Η γρήγορη καφέ αλεπού πηδά πάνω από τον τεμπέλη σκύλο."


def table(header, form, times=DAYS, way=1):
    rows = [form.format(time, value) for time, value in zip(times, VALUES, strict=True)]
    return "\n".join([header, *rows[::way]]).strip().encode()


def night(minutes):
    """Local times through a night on which 3:00 becomes 2:00."""
    times = [datetime(2021, 10, 31) + timedelta(minutes=minutes * step) for step in range(48)]
    return [time - timedelta(hours=time >= datetime(2021, 10, 31, 3)) for time in times]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


SHEET = [["Prices"], [], ["Date", "x"], *zip(DAYS[::-1], VALUES[::-1], strict=True)]
MINUTES = [datetime(2021, 3, 14, 23, 30) + timedelta(minutes=step) for step in range(48)]
READ = {
    "a row marked with #": (
        table("year,x", "{},{}", range(1980, 2028)).replace(b"\n1992", b"\n# 1992,9999\n1992"),
        "14",
    ),
    "temperature first": (table("T (degC),x", "{},{}", np.random.default_rng(0).normal(8, 5, 48).round(3)), ""),
    "year and month, newest first": (table("Year,Month,x", "{0.year},{0.month},{1}", MONTHS, -1), "bottom-up"),
    "year and a month's name": (table("Year,Month,x", "{0.year},{0:%b},{1}", MONTHS), ""),
    "pandas' header": (table("0", "{1}"), ""),
    "three header rows": (table("Price,x,High\nTicker,Z,Z\nDate,,", "{},{},60.5"), "Skipped lines 2, 3"),
    "date and time apart": (table("Date;Time;x", "{0:%d/%m/%Y};{0:%H:%M:%S};{1}", MINUTES, -1), "bottom-up"),
    "an hour twice": (table("time,x", "{},{}", night(60)), "comes again on line 5"),
    "an hour's quarters twice": (table("time,x", "{},{}", night(15)), "comes again on line 14"),
    "dates as 20240131": (table("d,x", "{:%Y%m%d},{}", DAYS, -1), "bottom-up"),
    "a hole in such dates": (table("date,x", "{:%Y%m%d},{}", [*DAYS[1:], date(2021, 4, 20)]), "1 place, first after"),
    "one Saturday": (table("Date,x", "{},{}", sorted([*WORKING[:-1], date(2021, 3, 13)])), ""),
    "quarters": (table("when,x", "{},{}", [f"{2000 + step // 4}Q{1 + step % 4}" for step in range(48)]), ""),
    "a workbook": (workbook(Prices=SHEET), "bottom-up"),
}


@pytest.mark.parametrize("name", READ)
def test_every_row_is_one_step_and_the_oldest_is_first(name):
    content, note = READ[name]
    series = read_series(content, "0" if name == "pandas' header" else "x")
    assert series.values.tolist() == VALUES and not series.filled.any()
    assert note in " ".join(series.notes[1:]) if note else len(series.notes) == 1


def test_times_are_not_offered_as_a_series_and_a_temperature_is():
    assert series_columns(READ["temperature first"][0]) == ["T (degC)", "x"]
    assert (
        series_columns(READ["year and month, newest first"][0]) == series_columns(READ["dates as 20240131"][0]) == ["x"]
    )


ASKED = [
    (b"place,2019\nA,1.5\nB,2.5", "header", "the year `2019`", {"name": [1.5, 2.5]}),
    (b"1700000300,1.5\n1700000200,2.5\n1700000100,0.5", "order", "`1700000200`", {"bottom-up": [0.5, 2.5, 1.5]}),
    (b"year,x\n1902,3\n1900,1\n1901,2", "order", "Line 3 has `1900`", {"year": [1, 2, 3], "top-down": [3, 1, 2]}),
    (b"1902,3\n1901,1\n1900,2", "order", "Line 2 has `1901`", {"bottom-up": [2, 1, 3]}),
    (b"d,x\n2024-01-01,1\n2024-01-01,5\n2024-01-02,2", "order", "several series", {"top-down": [1, 5, 2]}),
    (b"d,x\n2024Q2,3\n2024Q1,2\n2023Q4,1", "order", "`2024Q2`", {"bottom-up": [1, 2, 3]}),
    (b"d,x\n01/02/2024,1\n02/01/2024,2", "order", "day or the month", {"by d, day first": [2, 1], "month": [1, 2]}),
    (b"year;x\n1900;987\n1901;1.234", "decimal", "1.234 or 1234", {"point": [987, 1.234], "comma": [987, 1234]}),
    (b"5,3\n11,2\n7,9", "comma", "one number or two", {"number": [5.3, 11.2, 7.9]}),
    (b"0\n0.5\n0.9\n-0.2", "header", "pandas", {"name": [0.5, 0.9, -0.2], "value": [0, 0.5, 0.9, -0.2]}),
    (
        workbook(Old=[[1.5], [2.5]], New=[[3.5], [4.5]]),
        "sheet",
        "several sheets",
        {"old": [1.5, 2.5], "New": [3.5, 4.5]},
    ),
]


@pytest.mark.parametrize(("content", "name", "cause", "outcomes"), ASKED, ids=[case[2] for case in ASKED])
def test_a_question_names_its_cause_and_each_answer_is_followed(content, name, cause, outcomes):
    file = DataFile(content)
    for answer, values in outcomes.items():
        for unanswered in {}, {name: "neither"}:
            with pytest.raises(Question, match=f"{re.escape(cause)}.*Set {name} to"):
                read_series(answered(file, unanswered))
        assert read_series(answered(file, {name: answer})).values.tolist() == values


def test_a_header_that_is_one_name_short_is_named_as_the_cause():
    with pytest.raises(ValueError, match="Line 3 has 4 cells, but the header on line 2 has only 3 names"):
        read_series(table("# a station\nyear,month,x", "{0.year},{0.month},{1},-1", MONTHS), "x")


def test_the_lines_of_gaps_are_those_that_were_filled():
    notes = read_series(b'x,remark\nNA,\nNA,\n1.5,"two\nlines"\n2.5,\nNA,\n3.5,').notes
    assert "Filled 1 gap (line 7)" in notes[-1]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(GREEK, "cp1253"), ("Быстрая лиса прыгает через собаку.", "cp1251"), ("Zażółć gęślą jaźń, książę.", "cp1250")],
)
def test_a_code_page_is_asked_about_with_a_sample_of_each_reading(text, encoding):
    with pytest.raises(Question, match="not UTF-8") as asked:
        read_text(text.encode(encoding))
    (choice,) = [each for each in asked.value.ask.choices if encoding in each]
    assert text[:8] in choice
    assert {read_text(answered(text.encode(encoding), {"encoding": each})) for each in (choice, encoding)} == {text}


def uploaded(name, content):
    return own_files.read_data(Upload(name, DataFile(content)), NO_UPLOADS)


def changed(upload, name, answer):
    """As the page reads it again."""
    asks = upload.asks[: [ask.name for ask in upload.asks].index(name) + 1]
    return own_files.read_data(Upload(upload.name, upload.content, {**upload.answers, name: answer}, asks), NO_UPLOADS)


def test_one_line_of_numbers_is_a_series_whatever_the_file_is_called():
    data = uploaded("a.txt", ", ".join(map(str, VALUES)).encode()).value
    assert not data.is_text and "48 values" in data.notes[0]


def test_an_order_outlasts_a_change_of_column_but_not_of_sheet():
    rising = [["Date", "x", "y"], *zip(DAYS, VALUES, VALUES[::-1], strict=True)]
    upload = changed(
        changed(uploaded("a.xlsx", workbook(Rising=rising, Falling=SHEET)), "sheet", "Rising"), "column", "x"
    )
    assert [ask.name for ask in upload.asks] == ["sheet", "column", "order"] and upload.answers["order"] == "top-down"
    assert first_rows(upload.content, 1) == [
        ["line", "Date", "x", "y"],
        ["2", "2021-03-01 00:00:00", "50", str(VALUES[-1])],
    ]
    assert changed(changed(upload, "order", "bottom-up"), "column", "y").answers["order"] == "bottom-up"
    assert changed(upload, "sheet", "Falling").answers["order"] == "bottom-up"


def test_a_workbook_is_limited_by_what_it_unpacks_to(monkeypatch):
    content = workbook(Prices=SHEET)
    with zipfile.ZipFile(padded := io.BytesIO(content), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/blank", bytes(2_000_000))
    far = workbook(Far=[{1: 1.5}, *[{16_000: 1.5}] * 9])
    for refused, message in (padded.getvalue(), "unpacks to 2.0 MB"), (far, "too empty"), (content[:-40], "damaged"):
        with pytest.raises(ValueError, match=message):
            read_series(refused)
    packed, plain = (Read(None, Upload("a", each), NO_UPLOADS) for each in (content, bytes(len(content))))
    assert packed.memory.working > 10 * plain.memory.working
    monkeypatch.setattr(workbooks, "MOST_BYTES", 10_000)
    with pytest.raises(ValueError, match="unpacks to"):
        read_series(content)


def test_one_long_line_does_not_make_pandas_fill_a_large_rectangle():
    with pytest.raises(ValueError, match="Line 2 has 901 cells, far more than the rest"):
        read_series(b"1.5,2.5\n" + b"1," * 900 + b"\n1.5,2.5" * 900)
