import os
import re
import subprocess
import sys
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from torch import nn

import rnnviz
from rnnviz.lessons.recurrence import experiment as recurrence
from rnnviz.lessons.recurrence.experiment import SHAPE_LABELS, Settings
from rnnviz.lessons.recurrence.shapes import SYMBOLS
from tests.every_lesson import board_of
from tests.seeds import assert_usually
from tests.servers import ROOT

BRIEF = {"updates": 2, "sequence": "all"}


@cache
def run(**settings):
    return rnnviz.run("recurrence", **{"updates": 1} | settings)


def labels(picture):
    return ["".join(text.itertext()).strip() for text in ElementTree.fromstring(picture["svg"]).iterfind(".//{*}text")]


@pytest.mark.parametrize("seed", range(6))
def test_the_states_are_those_of_nn_rnn_on_a_one_hot_times_the_embedding(seed):
    rng = np.random.default_rng(seed)
    layers, units, letters = int(rng.integers(1, 9)), int(rng.integers(1, 6)), rng.integers(26, size=9)
    result = run(layers=layers, units=units, sequence="".join(map(chr, 97 + letters)), seed=seed)
    weights = {name: torch.tensor(values) for name, values in result.weights.items()}
    rnn = nn.RNN(3, units, layers).double()
    for layer, (w_ih, w_hh, b_ih, b_hh) in enumerate(rnn.all_weights, 1):
        w_ih.data, w_hh.data, b_ih.data = (weights[f"{name}_{layer}"] for name in ("w_xh", "w_hh", "b"))
        b_hh.data.zero_()
    x = torch.eye(28).double()[letters] @ weights["embedding"]
    np.testing.assert_array_equal(result.embedded, x)
    for t in range(9):
        np.testing.assert_allclose(result.hidden[:, t], rnn(x[: t + 1])[1].detach(), atol=1e-14)


def test_typing_on_or_adding_a_layer_changes_nothing_that_was_there():
    np.testing.assert_array_equal(run(sequence="hello you", layers=3).hidden[:1, :5], run().hidden)


def test_the_numbers_in_the_picture_add_up():
    board = board_of("recurrence", units=1, sequence="hi")
    shown = [
        float(label.replace("−", "-")) for label in labels(board["panels"][2]) if re.fullmatch(r"−?\d\.\d+", label)
    ]
    w_hh, before, from_state, *w_xh, x1, x2, x3, from_input, b, total, h = shown
    expected = w_hh * before, np.dot(w_xh, [x1, x2, x3]), from_state + from_input + b, np.tanh(total)
    assert (from_state, from_input, total, h) == pytest.approx(expected, abs=0.011)
    assert (before, h) == pytest.approx(run(units=1, sequence="hi").hidden.ravel(), abs=0.005)


def test_a_repeated_letter_gives_another_state_until_the_start_has_faded():
    assert_usually(
        lambda seed: "yet the state differs" in board_of("recurrence", sequence="all", seed=seed)["sentence"]
    )
    assert "almost the same" in board_of("recurrence", sequence="a" * 16)["sentence"]


def test_any_text_is_read_and_shown_as_typed():
    assert run(sequence="İé A1").letters == "□□ a□"
    board = board_of("recurrence", sequence="<b>&\x01")
    assert labels(board["panels"][3])[-9::2] == ["<", "b", ">", "&", "□"]
    assert "shares the row" in board["note"]
    assert "Nothing is typed" in board_of("recurrence", sequence="")["note"]


def test_the_opening_view_needs_no_torch():
    code = "import sys; from rnnviz.figures.recurrence import *; VIEWS['steps'].plan(Settings()).run()"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], cwd=ROOT, check=True)


@pytest.mark.parametrize(
    ("inputs", "hidden", "layers", "both"), [(10, 32, 1, False), (3, 7, 8, True), (9, 1, 2, False)]
)
def test_parameter_counts_are_pytorchs(inputs, hidden, layers, both):
    settings = Settings(inputs=inputs, hidden=hidden, layers=layers, directions="two" if both else "one")

    def count(module):
        return sum(parameter.numel() for parameter in module.parameters())

    for cell in ("rnn", "gru", "lstm"):
        expected = count(getattr(nn, cell.upper())(inputs, hidden, layers, bidirectional=both))
        assert recurrence.parameter_count(cell, settings) == expected
        steps = recurrence.dense_overtakes(settings, expected)
        assert recurrence.dense_parameter_count(settings, steps) == count(nn.Linear(steps * inputs, hidden)) > expected
        assert recurrence.dense_parameter_count(settings, steps - 1) <= expected


@pytest.mark.parametrize("layout", ["time_first", "batch_first"])
@pytest.mark.parametrize(("layers", "directions"), [(1, 1), (3, 1), (2, 2)])
def test_tensor_shapes_follow_pytorchs_manual(layers, directions, layout):
    settings = Settings(layers=layers, directions=["one", "two"][directions - 1], layout=layout)
    tensors, leading = recurrence.tensors(settings).run(), (5, 7) if layout == "batch_first" else (7, 5)
    final = (layers * directions, 5, 32)
    assert tensors.shapes == {
        "x": (*leading, 10), "out": (*leading, 32 * directions), "h_n": final, "c_n": final,
        "each_step": (*leading, 1), "each_sequence": (5, 1),
    }  # fmt: skip
    assert [gap > 0.01 for gap in tensors.gaps] == [False, True][:directions] and tensors.gaps[0] == 0


@pytest.mark.parametrize(
    ("shape", "inputs", "targets"),
    [
        ("many_to_one", "hello", "....2"),
        ("one_to_many", "h.....", "ijklmn"),
        ("aligned", "hello", "01112"),
        ("unaligned", "hello■eo", ".....eo■"),
        ("language", "hello", "ello■"),
    ],
)
def test_each_shape_trains_on_its_own_layout(shape, inputs, targets):
    task = recurrence.task(shape, "hello")
    assert ["".join(symbol or "." for symbol in row) for row in task.example("hello")] == [inputs, targets]
    x, wanted = next(task.windows(np.random.default_rng(0), 3))
    for example, word in zip(range(3 * task.batch), task.words(np.random.default_rng(0)), strict=False):
        update, lane = divmod(example, task.batch)
        given, asked = task.example(word)
        assert [SYMBOLS[number] for number in x[update, :, :, lane].nonzero()[1]] == list(filter(None, given))
        scored = {t: SYMBOLS[int(number)] for t, number in enumerate(wanted[update, :, lane]) if number >= 0}
        assert scored == {t: symbol for t, symbol in enumerate(asked) if symbol}


@pytest.mark.parametrize("shape", SHAPE_LABELS)
def test_each_shape_learns_to_answer_hello(shape):
    def right(seed):
        answers = recurrence.answers(Settings(shape=shape, seed=seed)).run()
        return answers.answered == answers.wanted

    if os.environ.get("TEN_SEEDS"):
        assert_usually(right)
    else:
        assert right(0)  # what the page opens on


def test_an_unaligned_network_reads_its_own_answers_and_wrong_ones_are_called_wrong():
    answers = recurrence.answers(Settings(shape="unaligned", updates=1)).run()
    assert answers.given[6:] == answers.answered[5:-1] != answers.wanted[5:-1]
    assert (
        "where <b>eo■</b> is right" in board_of("recurrence", view="shapes", shape="unaligned", updates=1)["sentence"]
    )
