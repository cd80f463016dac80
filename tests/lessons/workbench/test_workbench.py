import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

import rnnviz
from rnnviz.charts.board import encode
from rnnviz.core.uploads import NO_UPLOADS, UPLOADS_OFF, Upload, Uploads
from rnnviz.lessons.workbench import experiment as workbench
from rnnviz.lessons.workbench import own_files
from rnnviz.lessons.workbench.views import VIEWS, Settings
from rnnviz.prediction import datasets
from rnnviz.prediction.streams import Scaling
from rnnviz.serving.pool import is_private
from tests.inspection.saving import made, saved, state
from tests.lessons.test_boards import check
from tests.seeds import assert_usually

BRIEF = {"updates": 1, "seeds": 1, "hidden": 4, "window": 8}
QUICK = BRIEF | {"updates": 4}
LEARNS = {"updates": 30, "lr": 0.1}  # enough for a trained model to be the one that is kept
WAVE = (50 + 10 * np.sin(np.arange(100) / 2)).round(2)
READERS = {"data": own_files.read_data, "model": own_files.read_model, "input": own_files.read_input}
LSTM = saved(state(lstm=made(nn.LSTM, 3, 5), head=made(nn.Linear, 5, 2)))


def lines(rows):
    return "\n".join(map(str, rows)).encode()


def given(**files):
    """Each file is its name, its content and any answers."""
    held = {}
    for slot, file in files.items():
        held[slot] = READERS[slot](Upload(*file), Uploads(dict(held)))
    return Uploads(held)


def board(view, uploads, **settings):
    whole = VIEWS[view].plan(Settings.checked(QUICK | settings), uploads).run()
    check(json.loads(encode(whole)))
    return whole


def report_of(uploads):
    return workbench.own_report(uploads, seed=0).run()


def test_the_series_beats_the_last_value_and_the_student_who_does_not_scale_it_is_told_why():
    def scaled(seed):
        result = rnnviz.run("workbench", seed=seed, seeds=1)
        return result.held_out[0, -1] < result.baseline / 3

    def unscaled(seed):
        result, first = workbench.training(workbench.Repeated(seed=seed, seeds=1), datasets.example("student")).run()
        flagged = {finding.name for finding in first.report.findings if finding.flagged}
        gates = np.array([first.report.trace.layers[0].gates[name] for name in ("forget", "input", "output")])
        assert np.mean((gates < 0.1) | (gates > 0.9)) > 0.9
        return result.held_out[0, -1] > 5 * result.baseline and flagged == {"input", "reach"}

    def only_scaled(seed):
        data = datasets.example("student")
        scaling = Scaling(data.stream.values[:480].mean(), data.stream.values[:480].std())
        stream = replace(data.stream, steps=scaling.encode(data.stream.values), coding=scaling)
        result, _ = workbench.training(workbench.Repeated(seed=seed, seeds=1), replace(data, stream=stream)).run()
        return result.held_out[0, -1] < result.baseline

    assert_usually(scaled, 3)
    assert_usually(only_scaled, 3)
    assert_usually(unscaled, 3)


def test_the_text_beats_the_best_n_gram():
    def claim(seed):
        data, settings = datasets.example("text"), workbench.Repeated(hidden=64, updates=300, seed=seed, seeds=1)
        result, first = workbench.training(settings, data).run()
        bits = first.run.measures[300].shown
        before = [data.stream.coding.characters[each] for each in data.stream.steps[data.stream.split - 1 :]]
        assert bits[np.isin(before[: len(bits)], list(' \n("'))].sum() > 0.6 * bits.sum()  # where a word begins
        return result.held_out[0, -1] < result.baseline and result.baseline_name == "5-gram"

    assert_usually(claim, 3)


def test_a_download_gives_the_boards_numbers_in_plain_pytorch_and_opens_again():
    data = ("wave.csv", lines(WAVE))
    training = board("training", given(data=data), source="data", **LEARNS)
    content = training.files[0].make()
    plain = nn.ModuleDict({"rnn": nn.LSTM(1, 4), "head": nn.Linear(4, 1)}).requires_grad_(False)
    plain.load_state_dict(safetensors.torch.load(content))
    deviation = np.sqrt(np.mean(np.diff(WAVE[:80]) ** 2))
    states = plain.rnn(torch.tensor(np.r_[0, np.diff(WAVE)][:, None] / deviation).float())[0]
    predicted = WAVE[79:-1] + plain.head(states).ravel().numpy()[79:-1] * deviation
    loss, forecast = training.panels
    np.testing.assert_allclose(forecast.data[1]["y"], predicted, rtol=1e-5)
    assert loss.data[-1]["y"][-1] == pytest.approx(np.sqrt(np.mean((predicted - WAVE[80:]) ** 2)), rel=1e-5)
    assert loss.data[1]["y"][0] == pytest.approx(np.sqrt(np.mean(np.diff(WAVE)[79:] ** 2)), rel=1e-5)
    (alone,) = board("predictions", given(data=data), source="data", **LEARNS).panels
    np.testing.assert_allclose(alone.data[2]["y"], WAVE[79:-1], rtol=1e-5)

    again = given(model=("mine.safetensors", content), data=data)
    np.testing.assert_allclose(report_of(again).trace.layers[0].hidden[:, 0], states, atol=1e-6)
    assert board("diagnosis", again, source="model").panels == board("diagnosis", again, source="data", **LEARNS).panels


def test_the_held_out_part_changes_nothing_in_the_model():
    files = [
        board("training", given(data=("a.csv", lines(values))), source="data", **LEARNS).files[0].make()
        for values in (WAVE, np.r_[WAVE[:80], 100 * WAVE[80:]], np.r_[WAVE[:79], 0, WAVE[80:]])
    ]
    assert files[0] == files[1] != files[2]


def test_a_text_that_is_longer_than_its_training_still_gets_a_held_out_curve():
    training = board("training", given(data=("a.txt", b"to and fro " * 1000)), source="data", batch=1)
    assert training.panels[0].data[-1]["x"].tolist() == [0, 1, 2, 3, 4]


def test_a_learning_rate_that_is_too_high_is_not_taken_for_overfitting():
    assert "lower learning rate" in board("training", NO_UPLOADS, cell="rnn", hidden=32, lr=1, updates=8).sentence


def test_a_random_walk_is_said_to_hold_nothing_to_predict():
    walk = (100 + np.random.default_rng(0).normal(size=200).cumsum()).round(2)
    shown = board("training", given(data=("a.csv", lines(walk))), source="data", hidden=32, updates=200)
    assert "level with it" in shown.sentence and "nothing to predict" in shown.sentence and "untrained" in shown.note


def test_the_column_is_asked_for_and_a_gap_is_reported():
    rows = [f"{1900 + at};{at % 3};{'' if at == 90 else value}".replace(".", ",") for at, value in enumerate(WAVE)]
    content = lines(["Year;Other;Level", *rows])
    waiting = given(data=("a.csv", content))
    assert list(waiting.held["data"].asks[0].choices) == ["Other", "Level"]
    assert "Which column" in board("training", waiting, source="data").panels[0].html
    training = board("training", given(data=("a.csv", content, {"column": "Level"})), source="data")
    assert "Filled 1 gap (line 92)" in training.note and "<mn>19</mn>" in training.worked
    np.testing.assert_allclose(training.panels[1].data[0]["y"], np.where(np.arange(100) == 90, np.nan, WAVE)[55:], 1e-6)


def test_pasted_numbers_are_a_series_and_with_words_beside_them_the_visitor_is_asked():
    def read(row, **answers):
        return given(data=("pasted text", lines(map(row.format, WAVE)), answers)).held["data"]

    clean = read("{}").value.stream
    assert read('"{}"').value.stream == read("Bern,{}", kind="a table").value.stream == clean
    assert read("Bern,{}").value is None and read("Bern,{}", kind="a text").value.is_text
    assert read("It was {} in Bern, they say.").value.is_text


def test_a_models_questions_come_one_at_a_time():
    relu, x = made(nn.RNN, 3, 4, nonlinearity="relu"), np.random.default_rng(0).normal(size=(12, 3))
    content, answers = saved({"epoch": 3, "model": state(encoder=relu, decoder=made(nn.GRU, 3, 4))}), {}
    for name, answer in (("module", "model.encoder"), ("nonlinearity", "relu")):
        upload = given(model=("a.pt", content, answers)).held["model"]
        assert upload.value is None and upload.asks[-1].name == name and answer in upload.asks[-1].choices
        answers = answers | {name: answer}
    np.save(file := io.BytesIO(), x)
    report = report_of(given(model=("a.pt", content, answers), input=("x.npy", file.getvalue())))
    np.testing.assert_allclose(report.trace.layers[0].hidden[:, 0], relu(torch.tensor(x).float())[0], atol=1e-6)


def test_token_ids_go_through_the_embedding():
    embedding, gru, ids = made(nn.Embedding, 9, 3), made(nn.GRU, 3, 4), [8, 0, 3, 3, 1]
    uploads = given(model=("a.pt", saved(state(embedding=embedding, gru=gru))), input=("ids.csv", lines(ids)))
    hidden = gru(embedding(torch.tensor(ids)))[0]
    np.testing.assert_allclose(report_of(uploads).trace.layers[0].hidden[:, 0], hidden, atol=1e-6)


def test_the_gates_on_a_text_have_its_characters_on_the_axis():
    text = "".join(np.random.default_rng(0).choice(list("ab <\n"), 400)) + "a"
    data = ("a.txt", text.encode(), {"kind": "a text"})
    trained = board("gates", given(data=data), source="data")
    again = board("gates", given(model=("mine.safetensors", trained.files[0].make()), data=data), source="model")
    for shown, read in ((trained, text[-200:]), (again, text)):
        chart, glyphs = shown.panels[1], {"\n": "↵", "<": "&lt;"}
        assert chart.layout["xaxis"]["ticktext"] == [glyphs.get(each, each) for each in read[:32]]
        assert chart.layout["xaxis"]["tickvals"] == chart.data[0]["x"].tolist()


def test_the_forget_gates_average_is_that_of_its_bias_when_nothing_else_drives_it():
    lstm = made(nn.LSTM, 3, 5)
    for weights in lstm.parameters():
        weights[5:10] = 0.5 * (weights.ndim == 1)
    sentence = board("gates", given(model=("a.pt", saved(lstm.state_dict()))), source="model").sentence
    assert f"averages <b>{1 / (1 + np.exp(-1)):.2f}</b>" in sentence


def test_an_input_that_fitted_the_model_before_is_not_used_in_silence():
    before = given(model=("a.pt", LSTM), input=("x.csv", b"0.5,1.5,3.5\n2.5,0.5,1.5"))
    after = Uploads(dict(before.held) | dict(given(model=("b.pt", saved(made(nn.GRU, 2, 4).state_dict()))).held))
    assert re.search("on 2 steps of data.*input is <code>x.csv", board("diagnosis", before, source="model").note)
    assert re.search("noise.*x.csv</code> is not used.*takes 2 inputs", board("diagnosis", after, source="model").note)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"data": ("a.txt", b"")}, "empty"),
        ({"data": ("a.txt", b"short")}, "at least 20 characters"),
        ({"data": ("a.txt", b"ab " * 700_000)}, "limit here is 2,000,000"),
        ({"data": ("a.pt", LSTM)}, "archive"),
        ({"model": ("a.pt", LSTM[:-100])}, "truncated"),
        ({"model": ("a.pt", saved(nn.Sequential(made(nn.LSTM, 3, 5))))}, "state_dict"),
        ({"model": ("a.pt", saved(made(nn.Linear, 3, 5).state_dict()))}, "no recurrent weights"),
        ({"input": ("x.csv", b"1\n2")}, "Open a model first"),
        ({"model": ("a.pt", LSTM), "input": ("x.csv", b"0.5,1.5\n2.5,0.5")}, "takes 3 inputs"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(files, message):
    with pytest.raises(ValueError, match=message):
        given(**files)


@pytest.mark.parametrize("view", VIEWS)
def test_all_work_on_an_upload_is_private_and_its_words_are_escaped(view):
    broken = state(**{"<i>": made(nn.LSTM, 3, 5, 2, bidirectional=True)})
    broken["<i>.weight_hh_l1"][0] = torch.nan
    files = [
        ("data", ("<i>.txt", "<i>$x$ ** 🙂 жук ".encode() * 20 + "é".encode())),
        ("data", ("<i>.csv", lines(["<i>", *WAVE]))),
        ("model", ("<i>.pt", saved({name: values.nan_to_num() for name, values in broken.items()}))),
    ]
    for source, file in files:
        uploads = given(**{source: file})
        parts = VIEWS[view].plan(Settings(source=source), uploads).parts
        assert all(map(is_private, parts)) and (parts or (source == "model" and view in ("training", "predictions")))
        shown = json.loads(encode(board(view, uploads, source=source)))
        assert "<i>" not in json.dumps([shown | {"panels": []}, *(each | {"records": []} for each in shown["panels"])])
    diverged = VIEWS[view].plan(Settings(source="model", layer=2), given(model=("a.pt", saved(broken)))).run()
    assert re.search("finite|not a number|training is over", diverged.sentence)


@pytest.mark.parametrize("source", ["data", "model"])
@pytest.mark.parametrize("view", VIEWS)
def test_a_link_without_its_file_says_so(view, source):
    assert "the file did not come along" in board(view, NO_UPLOADS, source=source).panels[0].html
    assert "takes no files" in board(view, UPLOADS_OFF, source=source).panels[0].html
