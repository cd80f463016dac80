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
from rnnviz.lectures.guides import explanation_of
from rnnviz.lessons.recurrence import experiment as recurrence
from rnnviz.lessons.recurrence.experiment import SHAPE_LABELS, Settings
from rnnviz.lessons.recurrence.shapes import SYMBOLS
from tests.every_lesson import board_of
from tests.lessons.veiled import shown_board
from tests.seeds import assert_usually
from tests.servers import ROOT

BRIEF = {"updates": 2, "sequence": "all"}


@cache
def run(**settings):
    return rnnviz.run("recurrence", **{"updates": 1} | settings)


def labels(picture):
    texts = ElementTree.fromstring(picture["svg"]).iterfind(".//{*}text")
    return ["".join(text.itertext()).strip(" \u200b") for text in texts]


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


def numbers(picture):
    return [float(label.replace("−", "-")) for label in labels(picture) if re.fullmatch(r"−?\d(\.\d+)?", label)]


def test_the_numbers_in_the_picture_add_up():
    w_hh, before, *w_xh, x1, x2, x3, b, h = numbers(board_of("recurrence", units=1, sequence="hi")["panels"][2])
    assert h == pytest.approx(np.tanh(w_hh * before + np.dot(w_xh, [x1, x2, x3]) + b), abs=0.01)
    assert (before, h) == pytest.approx(run(units=1, sequence="hi").hidden.ravel(), abs=0.005)


@pytest.mark.parametrize(("sequence", "steps"), [("hello", [1, 2, 3, 4, 5]), ("recurrence", [1, 2, 8, 9, 10])])
def test_the_chain_shows_each_state_under_its_own_name(sequence, steps):
    (picture,) = board_of("recurrence", view="chain", sequence=sequence)["panels"]
    assert [label for label in labels(picture) if re.fullmatch(r"h\d+", label)] == [f"h{t}" for t in steps]
    states = run(sequence=sequence).hidden[0, np.array(steps) - 1]
    for drawing in picture["svg"], picture["narrow"]:
        assert numbers({"svg": drawing}) == pytest.approx([0] * 4 + list(states.ravel()), abs=0.005)


@pytest.mark.parametrize("seed", range(5))
def test_the_one_unit_example_is_pytorchs_and_has_no_memory_without_w_hh(seed):
    w_hh, w_xh, b = np.random.default_rng(seed).uniform(-1, 1, 3).round(1)

    def states(w_hh):
        return [
            row[-1]
            for row in board_of("recurrence", view="rule", w_hh=w_hh, w_xh=w_xh, b=b)["panels"][0]["records"][1:]
        ]

    rnn, x = nn.RNN(1, 1).double(), torch.tensor([[1.0], [0.0], [-1.0]]).double()
    for weights, value in zip(rnn.all_weights[0], (w_xh, w_hh, b, 0), strict=True):
        weights.data.fill_(value)
    assert states(w_hh) == pytest.approx(rnn(x)[0].ravel().tolist())
    assert states(0) == pytest.approx([rnn(each[None])[0].item() for each in x])


def test_the_guides_example_works_out_from_its_rounded_numbers():
    (picture,) = shown_board("recurrence", view="rule")["panels"]
    shown, sums = numbers(picture), re.findall(r"tanh\((.*?)\)", picture["svg"].replace("−", "-"))
    for (w_hh, before, w_xh, x, b), total, h in zip(np.reshape(shown[:15], (3, 5)), sums, shown[15:], strict=True):
        assert float(total) == pytest.approx(w_hh * before + w_xh * x + b, abs=0.00501)
        assert h == round(np.tanh(float(total)), 2)


@pytest.mark.parametrize(("units", "sequence"), [(1, "a"), (4, "hello"), (5, "a" * 16)])
def test_the_shared_parameters_are_pytorchs_with_one_bias_at_any_length(units, sequence):
    count = sum(weights.numel() for weights in nn.RNN(3, units).all_weights[0][:3])
    (picture,) = board_of("recurrence", view="sharing", units=units, sequence=sequence)["panels"]
    assert picture["records"][1] == [len(sequence), count, count * len(sequence)]


def test_the_closing_question_counts_as_pytorch_does():
    (right,) = (choice.html for choice in explanation_of("recurrence").steps[0].choices if choice.right)
    assert int(right) == sum(weights.numel() for weights in nn.RNN(5, 10).all_weights[0][:3])


def test_a_repeated_letter_gives_another_state_until_the_start_has_faded():
    def sentence(**given):
        return board_of("recurrence", view="chain", **given)["sentence"]

    assert_usually(lambda seed: "differ by" in sentence(sequence="all", seed=seed))
    assert "almost the same" in sentence(sequence="a" * 16)


def test_any_text_is_read_and_shown_as_typed():
    assert run(sequence="İé A1").letters == "□□ a□"
    board = board_of("recurrence", view="chain", sequence="<b>&\x01")
    assert [label for label in labels(board["panels"][0]) if len(label) == 1] == ["<", "b", ">", "&", "□"]
    assert "same symbol" in board["note"]
    assert "Nothing is typed" in board_of("recurrence", sequence="")["note"]


def test_the_opening_view_needs_no_torch():
    code = "import sys; from rnnviz.lessons.recurrence.views import *; "
    code += "[VIEWS[v].plan(Settings()).run() for v in ('steps', 'chain')]"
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

    if os.environ.get("TEN_SEEDS") or shape == "many_to_one":  # the guide says that this one learns
        assert_usually(right, seeds=3)
    else:
        assert right(0)  # what the page opens on


def test_an_unaligned_network_reads_its_own_answers_and_wrong_ones_are_called_wrong():
    answers = recurrence.answers(Settings(shape="unaligned", updates=1)).run()
    assert answers.given[6:] == answers.answered[5:-1] != answers.wanted[5:-1]
    assert (
        "where <b>eo■</b> is right" in board_of("recurrence", view="shapes", shape="unaligned", updates=1)["sentence"]
    )
