import json

import numpy as np
import pytest
import torch

from rnnviz.cli import main as cli
from rnnviz.prediction import saved
from rnnviz.prediction.fitting import Training
from rnnviz.prediction.streams import Scaling

QUICK = ["--updates", "4", "--hidden", "4"]
WAVE = 50 + 10 * np.sin(np.arange(100) / 2)


@pytest.fixture
def train(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(name, text, *options):
        (tmp_path / name).write_text(text, "utf-8")
        code = cli.main(["train", name, "--out", "model.safetensors", *QUICK, *options])
        return code, *capsys.readouterr()

    return run


def test_a_series_is_scored_in_its_own_units_and_without_its_gaps(train, tmp_path):
    rows = [f"{1900 + at};0;{'' if at == 90 else value}".replace(".", ",") for at, value in enumerate(WAVE)]
    options = ["--column", "level", "--json", "--updates", "30", "--lr", "0.1"]
    code, out, err = train("wave.csv", "\n".join(["Year;Other;Level", *rows]), *options)
    assert code == 0 and "Filled 1 gap (line 92)" in err
    model, result = saved.from_bytes((tmp_path / "model.safetensors").read_bytes()), json.loads(out)
    assert result["kept_at"][0] > 0
    deviation = np.sqrt(np.mean(np.diff(WAVE[:80]) ** 2))
    assert model.coding == Scaling(0, pytest.approx(deviation), changes=True, column="Level")

    seen = np.where(np.arange(100) == 90, WAVE[89], WAVE)
    changes = torch.tensor(np.r_[0, np.diff(seen)][:, None] / deviation).float()
    predicted = seen + model(changes)[0].ravel().numpy() * deviation
    scored = np.delete(np.arange(80, 100), 10)
    for reported, guesses in ((result["held_out"][0][-1], predicted), (result["baseline"], seen)):
        assert reported == pytest.approx(np.sqrt(np.mean((guesses[scored - 1] - WAVE[scored]) ** 2)), rel=1e-4)


def test_a_text_gets_an_n_gram_beside_it_and_each_flag_reaches_the_model(train, tmp_path):
    code, out, _ = train("song.txt", "la 🙂 <b>" * 30, "--cell", "gru", "--layers", "2", "--half")
    model = saved.from_bytes((tmp_path / "model.safetensors").read_bytes())
    assert (code, model.cell, model.rnn.num_layers, model.coding.characters) == (0, "gru", 2, " <>abl🙂")
    assert "last 24 of 240 characters" in out and "bits per character" in out and "-gram" in out


def test_inspect_reads_the_column_that_the_model_was_trained_on(train, tmp_path, capsys):
    def inspected(*arguments):
        assert cli.main(["inspect", "model.safetensors", *arguments, "--json"]) == 0
        return np.array(json.loads(capsys.readouterr().out)["layers"][0]["hidden"])

    train("prices.csv", "Open,Close\n" + "".join(f"{at % 7},{x}\n" for at, x in enumerate(WAVE)), "--column", "Close")
    model = saved.from_bytes((tmp_path / "model.safetensors").read_bytes())
    expected = model.rnn(torch.tensor(np.r_[0, np.diff(WAVE)][:, None] / model.coding.deviation).float())[0]
    (tmp_path / "other.csv").write_text("\n".join(["price", *map(str, WAVE)]))
    for file in ("prices.csv", "other.csv"):
        np.testing.assert_allclose(inspected(file), expected, atol=1e-5)
    assert not np.allclose(inspected("prices.csv", "--column", "Open"), expected, atol=1e-2)


def test_inspect_runs_the_start_of_a_long_text_that_was_trained_on(train, capsys, monkeypatch):
    monkeypatch.setattr("rnnviz.inspection.inputs.MOST_STEPS", 50)
    train("words.txt", "the mill grinds slowly. " * 10)
    assert cli.main(["inspect", "model.safetensors", "words.txt"]) == 0
    assert "Ran the first 50 of" in capsys.readouterr().out


def test_a_text_file_of_numbers_is_a_series(train):
    assert "last value" in train("wave.txt", "\n".join(map(str, WAVE)))[1]


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.txt", "short", [], "at least 20 characters"),
        ("a.csv", "a,b\n" + "1,2\n3,1\n" * 20, [], "Set --column to one of `a`, `b`"),
        ("a.csv", "7\n" * 40, [], "constant"),
        ("a.txt", "", ["--out", "absent/model"], "Cannot write"),
        ("a.txt", "text " * 9, ["--out", "a.txt"], "would overwrite"),
        ("a.txt", "text " * 9, ["--cell", "gru", "--forget-bias", "-1"], "for an LSTM"),
        ("a.txt", "text " * 9, ["--hidden", "0"], "from 1 to 512"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(train, tmp_path, name, text, options, message):
    code, out, err = train(name, text, *options)
    assert (code, out) == (2, "") and message in err
    assert [(path.name, path.read_text("utf-8")) for path in tmp_path.iterdir()] == [(name, text)]


def test_the_bounds_allow_a_model_the_size_of_the_shipped_ones():
    assert Training.checked({"hidden": 256, "window": 64, "batch": 32, "updates": 20_000, "dropout": 0.2})


@pytest.mark.parametrize(
    ("name", "text", "flag", "answer", "read"),
    [
        (
            "a.csv",
            "".join(f"{1900 + at * 7 % 40},{at * 7 % 40}.5\n" for at in range(40)),
            "order",
            "column 1",
            "0.5 to 39.5",
        ),
        ("a.txt", "".join(f"north,{value}\n" for value in WAVE), "kind", "table", "100 values"),
    ],
    ids=["order", "kind"],
)
def test_a_question_names_the_flag_that_answers_it(train, name, text, flag, answer, read):
    code, _, err = train(name, text)
    assert code == 2 and f"Set --{flag} to one of" in err
    code, _, err = train(name, text, f"--{flag}", answer, "--sheet", "First")
    assert code == 0 and read in err and "--sheet was not used" in err
