"""Files as people save them give the clean file's values, or a message that names the cause."""

import io
import re
from datetime import date, timedelta

import numpy as np
import pytest

from rnnviz.files import data_files
from rnnviz.files.data_files import read_bytes, read_series, read_steps, read_text, read_tokens, series_columns

VALUES = [round(1200 * float(np.sin(step / 3)), 2) for step in range(40)]
DAYS = [date(2024, 1, 1) + timedelta(step) for step in range(40)]
HEADER = "Date,Température\n"


def rows(form="{day},{value}", days=DAYS):
    return "".join(form.format(day=day, value=value) + "\n" for day, value in zip(days, VALUES, strict=True))


def european(text):
    return text.translate(str.maketrans(",.", ".,"))


def npy(array, **options):
    np.save(file := io.BytesIO(), array, **options)
    return file.getvalue()


CLEAN = HEADER + rows()
SAVED = {
    "clean": CLEAN,
    "no header": rows(),
    "semicolons and decimal commas": european(CLEAN.replace(",", ";")),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": "# " + CLEAN.replace(",", "    "),
    "spaces after commas": '"Year", "Value"\n' + rows("{day}, {value}", range(1700, 1740)),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "titles": "Weather, daily\nExported,2024-03-01\n\n" + CLEAN,
    "a title and no header": "Weather\n" + rows(),
    "units": HEADER + ",°C\n" + rows(),
    "a dash for units": HEADER + ",-\n" + rows(),
    "footer": CLEAN + "Total,123.5\n,\nSource: a thermometer\n",
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "thousands": HEADER + rows('{day},"{value:,}"'),
    "thousands points": european(rows("{day};{value:,}")),
    "typographic minus": HEADER + rows("{day},{value}").replace(",-", ",−"),
    "newest first": HEADER + "".join(reversed(rows().splitlines(True))),
    "years, newest first": "Year,x\n" + "".join(reversed(rows(days=range(1700, 1740)).splitlines(True))),
    "day first": HEADER + rows("{day:%d/%m/%Y},{value}"),
    "month first": HEADER + rows("{day:%m/%d/%y},{value}"),
    "month names": HEADER + rows("{day:%d %b %Y},{value}"),
    "months, day first": rows("{day:%d/%m/%Y},{value}", [date(2000 + at // 12, 1 + at % 12, 1) for at in range(40)]),
    "working days": rows(days=np.busday_offset("2024-01-01", np.arange(40))),
    "dates last": rows("{value},{day}"),
    "a column of text": rows("{day},Zürich; Nord,{value}"),
    "pandas' index": ",0\n" + rows(days=range(40)),
    "one column": rows("{value}"),
    "one column with decimal commas": "Wert\n" + european(rows("{value}")),
    "one row": ",".join(map(str, VALUES)),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_series_is_the_same_however_it_was_saved(name):
    series = read_series(SAVED[name].encode())
    assert series.values.tolist() == VALUES and not series.filled.any()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_encoding_changes_neither_a_column_nor_a_text(encoding):
    series = read_series(CLEAN.encode(encoding), " TEMPÉRATURE")
    assert (series.values.tolist(), series.names, len(series.notes)) == (VALUES, ("Température",), 1)
    text = "The café’s door was open.\n\nA naïve guest said “hello”."
    assert read_text((text.replace("\n", "\r\n") + "\r\n").encode(encoding)) == text


@pytest.mark.parametrize("name", ["blank lines", "titles", "footer", "one column"])
def test_a_table_is_the_same_wherever_its_chunks_end(monkeypatch, name):
    monkeypatch.setattr("rnnviz.files.cells.CHUNK_CELLS", 1)
    for blank in range(0, 60, 7):
        assert read_series(("\n" * blank + SAVED[name]).encode()).values.tolist() == VALUES


def test_text_keeps_emoji_and_markup_and_composes_accents():
    assert read_text("🙂 <b>$x$** 猫 e\u0301".encode()) == "🙂 <b>$x$** 猫 é"


def test_one_of_several_columns_has_to_be_chosen():
    content = b"year,wolves,hares\n1900,4,30\n1901,6,47\n1902,9,70\n1903,35,77\n"
    assert series_columns(content) == ["wolves", "hares"]
    assert (
        read_series(content, "Hares").values.tolist() == read_series(content, "3").values.tolist() == [30, 47, 70, 77]
    )
    for column in ("", "lynx"):
        with pytest.raises(ValueError, match="Set column to one of `wolves`, `hares`"):
            read_series(content, column)


def test_gaps_are_filled_from_the_past_and_reported():
    series = read_series(b"year,x\n1900,NA\n1901,2\n1902,\n1903,4\n1906,7\n1907,#N/A\n1908,9\n")
    assert series.values.tolist() == [2, 2, 4, 7, 7, 9]
    assert series.filled.tolist() == [False, True, False, False, True, False]
    assert series.notes == (
        "Read 6 values of `x`, from 2 to 9.",
        "`year` jumps in 1 place, first after `1903` on line 5. Each row is still one step.",
        "Left out 1 step with no value at the start or the end.",
        "Filled 2 gaps (lines 4, 7) with the last value before.",
    )


@pytest.mark.parametrize(
    ("text", "values", "note"),
    [
        ("2024-01,1\n2024-02,2\n2024-03,3\n2024-05,5\n", [1, 2, 3, 5], "first after `2024-03`"),
        ("x\n1\n2\n\n4\n", [1, 2, 4], "Skipped blank line 4"),
        ('x\n1\n2\n""\n4\n', [1, 2, 2, 4], "Filled 1 gap (line 4)"),
        ("x\n1\n-999\n4\n", [1, -999, 4], "Kept -999"),
        ("t,x\n0,1\n0.3,2\n1,3\n1.4,4\n", [1, 2, 3, 4], "jumps"),
        ("year,x\n1902,3\n1901,2\n1900,1\n", [1, 2, 3], "bottom-up"),
        ("Title\n\nx\n1\n2\n3\n", [1, 2, 3], "Skipped line 1"),
    ],
)
def test_whatever_was_done_to_a_series_is_in_its_notes(text, values, note):
    series = read_series(text.encode())
    assert series.values.tolist() == values and note in " ".join(series.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows of numbers"),
        (b"year,x\n1900,\n1901,\n1902,\n", "only numbers are the times"),
        (b"year,x\n1900,about 5\n1901,2\n1902,3\n", "Line 2 has `about 5` in `x`, which is not a number"),
        (b"x\n1\nabc\n2\n3\n", "Line 3 has `abc`"),
        (b"x\n1\ninf\n3\n", "Line 3 has `inf`"),
        (b"year;x\n1900;987\n1901;1.234\n1902;3\n", "Line 3 has `1.234` in `x`, which could be 1.234 or 1234"),
        (b"5,3\n11,2\n7,9\n", "one number or two"),
        (b"year,x\n1900,5,3\n1901,2,1\n1902,3,4\n", "Line 2 has 3 cells"),
        (b"year,x\n1900,5\n1901,2,1\n1902,3\n", "Line 3 has 3 cells"),
        (b"01/02/2024,1\n02/01/2024,2\n", "either the day or the month"),
        (b"2024-01-01,1\n2024-01-02,2\n2024-01-02,3\n", "as line 2 has"),
        (b"2024-01-01,1\n2024-01-32,2\n2024-01-03,3\n", "Line 2 has `2024-01-32`"),
        (b"PK\x03\x04rest", ".xlsx"),
        (bytes(range(256)) * 4, "not text"),
        (b"1\n" * 200_002, "200,000 lines"),
        (npy(np.array([{}]), allow_pickle=True), "holds object"),
        (npy(np.zeros(9))[:-8], "cut short"),
        (npy(np.zeros(9))[:30], "damaged"),
        (npy(np.zeros(9)).replace(b"(9,), }" + b" " * 11, b"(900000000000,), }"), "2,000,000 numbers"),
        (npy(np.zeros((2, 3, 4))), "batch"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_for_certain_gets_a_message(content, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read_series(content)


def test_steps_are_the_same_from_any_file_and_their_width_is_checked():
    x = np.random.default_rng(0).normal(size=(12, 3))
    np.savetxt(spaced := io.BytesIO(), x)
    indexed = ",0,1,2\n" + "".join(f"{at},{a},{b},{c}\n" for at, (a, b, c) in enumerate(x))
    unindexed = re.sub(r"(?m)^\d*,", "", indexed)
    arrays = [npy(each) for each in (x, x[None], x[:, None], np.asfortranarray(x), x.astype(">f8"))]
    for content in (spaced.getvalue(), indexed.encode(), unindexed.encode(), *arrays):
        assert read_steps(content, 3).values.tolist() == x.tolist()
        with pytest.raises(ValueError, match="takes 5 inputs at each step, but the file has 3 columns"):
            read_steps(content, 5)


@pytest.mark.parametrize("content", [b"3\n0\n9\n1", b"3,0,9,1", b"3 0 9 1", b"id\n3\n0\n9\n1", npy([[3, 0, 9, 1]])])
def test_token_ids_come_in_a_row_or_a_column(content):
    assert read_tokens(content, 10).values.tolist() == [3, 0, 9, 1]
    with pytest.raises(ValueError, match="Token 3 is 9. The embedding takes whole numbers from 0 to 8"):
        read_tokens(content, 9)


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(data_files, "MOST_BYTES", 100_000)
    (tmp_path / "big").write_bytes(b"1" * 300_000)
    with pytest.raises(ValueError, match="has 0.3 MB, and the limit is 0.1"):
        read_bytes(tmp_path / "big")
    with pytest.raises(ValueError, match="Cannot read"):
        read_bytes(tmp_path / "absent")


def test_a_damaged_file_gives_finite_values_or_a_message():
    rng = np.random.default_rng(0)
    for _ in range(150):
        text = list(rng.choice(list(SAVED.values()))[: rng.integers(1, 120)])
        for at in rng.integers(len(text), size=3):
            text[at] = rng.choice(list(',;"\n\t -.e9x\0'))
        try:
            assert np.isfinite(read_series("".join(text).encode()).values).all()
        except ValueError as error:
            assert str(error)[0] in "TLNS`" and str(error).endswith("."), text


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("read", [series_columns, read_series, read_steps])
def test_a_very_wide_table_is_refused_before_it_is_split(monkeypatch, read, separator):
    monkeypatch.delattr("pandas.read_csv")
    with pytest.raises(ValueError, match="90,000 columns, and the limit"):
        read(((separator.join(["1.5"] * 90_000) + "\n") * 20).encode())


def test_a_list_offers_up_to_a_thousand_columns_and_one_long_row_is_still_a_series():
    def table(rows, columns):
        return ((",".join(["1.5"] * columns) + "\n") * rows).encode()

    assert len(series_columns(table(3, 1000))) == 1000
    for content in table(3, 1001), npy(np.ones((3, 1001))):
        with pytest.raises(ValueError, match="1,001 columns, and the limit here is 1,000"):
            series_columns(content)
    assert read_steps(table(3, 1001)).values.shape == (3, 1001)
    assert series_columns(table(1, 20_000)) == ["column 1"] and len(read_series(table(1, 20_000)).values) == 20_000
