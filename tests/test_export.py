import csv
import dataclasses
import io
import json
import re
from types import SimpleNamespace

import numpy as np
import pytest

import rnnviz
from rnnviz import export
from rnnviz.charts.board import Board
from rnnviz.lessons import LESSONS, experiment_of
from tests.every_lesson import brief


def strict(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def table(result):
    header, *rows = csv.reader(io.StringIO(export.as_csv(result), newline=""))
    return dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))


@pytest.mark.parametrize("lesson", LESSONS)
def test_json_has_every_field_to_the_last_bit(lesson):
    result = rnnviz.run(lesson, **brief(lesson))
    read = strict(export.as_json(result))
    assert list(read) == [field.name for field in dataclasses.fields(result)]
    for name, value in vars(result).items():
        if isinstance(value, np.ndarray):
            written = np.array(read[name], str if value.dtype.kind == "U" else float)
            np.testing.assert_array_equal(written, value if len(value) else [])


def test_json_has_null_for_a_number_that_is_not_finite():
    assert strict(export.as_json(rnnviz.run("scalar", w=0, steps=1)))["log10_gradient"] == [0, None]
    assert strict(export.as_json(rnnviz.run("scalar", w=3, steps=1000)))["state"][-1] is None
    assert strict(export.as_json(rnnviz.run("flow", cell="rnn")))["mean_forget_gate"] is None


def test_json_is_ascii_and_keeps_any_text():
    text = export.as_json(rnnviz.run("gates", sequence='é🙂"\\', updates=1, seeds=1))
    assert text.isascii() and strict(text)["skipped"] == 'é🙂"\\'


@pytest.mark.parametrize("lesson", LESSONS)
def test_csv_has_every_column_to_the_last_bit(lesson):
    result = rnnviz.run(lesson, **brief(lesson))
    read = table(result)
    assert list(read) == list(result.columns())
    for name, column in result.columns().items():
        if column.dtype.kind == "U":
            assert read[name] == [re.sub(r"^(?=[=+\-@\t\r])", "'", text) for text in column]
        else:
            np.testing.assert_array_equal([float(cell or "nan") for cell in read[name]], column)


def test_a_row_of_a_csv_holds_the_numbers_of_its_place():
    scalar = rnnviz.run("scalar", activation="tanh", steps=5)
    row = [float(column[2]) for column in table(scalar).values()]
    assert row == [2, 3, scalar.log10_gradient[2], scalar.state[3], scalar.factor[2]]
    runs = rnnviz.run("truncation", updates=3, seeds=2)
    assert [float(column[5]) for column in table(runs).values()] == [1, 3, runs.loss[1, 2], runs.accuracy[1, 2]]
    gates = rnnviz.run("gates", sequence="a.?", updates=1, seeds=1)
    row = {name: column[9] for name, column in table(gates).items()}
    assert (row["t"], row["symbol"], row["unit"]) == ("3", "?", "2")
    assert float(row["forget"]) == gates.activations["forget"][-1, 2, 1]


def test_text_in_a_csv_stays_text_and_numbers_stay_numbers():
    formulas, plain = ["=1+1", "+1", "-1", "@A1", "\t=1", "\r=1"], ["a,b", '"', "(", "a\nb"]
    read = table(SimpleNamespace(columns=lambda: {"text": np.array(formulas + plain)}))
    assert read["text"] == [f"'{text}" for text in formulas] + plain
    read = table(SimpleNamespace(columns=lambda: {"number": np.array([-1.5, -np.inf, np.inf, np.nan])}))
    assert read["number"] == ["-1.5", "", "", ""]


def test_html_links_to_nothing_and_keeps_typed_text_as_text():
    typed = "</script><b>$title"
    settings = experiment_of("gates").Settings(sequence=typed)
    page = export.as_html("gates", settings, Board([], "", sentence=typed))
    assert typed not in page and "sequence = &lt;/script&gt;&lt;b&gt;$title" in page
    assert strict(re.search('id="board">(.*?)</script>', page)[1])["sentence"] == typed
    modules = strict(re.search('"importmap">(.*?)</script>', page)[1])["imports"]
    assert "rnnviz/board.js" in modules and all(url.startswith("data:") for url in modules.values())
    markup = re.sub("(?s)(<script[^>]*>).*?</script>", r"\1", page)
    assert set(re.findall('(?:src|href)="([^"]*)', markup)) <= {"data:,"}
