"""The computed sentences say what happened, also where it is not the usual story."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.lessons.gates.tasks import Brackets, Hold
from tests.every_lesson import board_of
from tests.lessons.reading import (
    each_seed,
    figures,
    opening,
    result_of,
    said,
)
from tests.lessons.veiled import shown_board


@each_seed
def test_the_opening_conclusion_holds_from_other_seeds(seed):
    sentence, result = opening("gates", seed), result_of("gates", seed=seed, seeds=1)
    right, asked = figures(r"gets # of # right", sentence)
    truth = ["abc".index(letter) for letter in re.findall(r"([abc])\.*\?", result.symbols)]
    answers = [answer for answer, symbol in zip(result.answer[-1], result.symbols, strict=True) if symbol == "?"]
    assert answers == truth and right == asked == len(truth)

    # The unit's role, measured again with PyTorch's cell on other sequences. So the match is only statistical.
    unit, explained = figures(r"unit # follows .* is (?:over )?#%", sentence)
    between, on_new = (result.roles[name][int(unit) - 1] for name in ("keeps", "keeps_at_fresh_start"))
    symbols = np.random.default_rng(seed).choice(5, (40, 400), p=[0.025, 0.025, 0.025, 0.775, 0.15])
    symbols[0] = np.arange(400) % 3
    cell = torch.nn.LSTMCell(5, 4)
    cell.load_state_dict({name: torch.tensor(values) for name, values in result.weights.items()})
    h, c, latest, rows = torch.zeros(400, 4), torch.zeros(400, 4), symbols[0], []
    with torch.no_grad():
        for step in symbols:
            x, latest = torch.eye(5)[step], np.where(step < 3, step, latest)
            forget = (x @ cell.weight_ih.T + cell.bias_ih + h @ cell.weight_hh.T + cell.bias_hh)[:, 4:8].sigmoid()
            h, c = cell(x, (h, c))
            rows.append((forget.numpy(), c.numpy(), latest))
    forget, state, latest = (np.concatenate(each) for each in zip(*rows[1:], strict=True))
    new, letters = symbols[1:].ravel() < 3, np.eye(3)[latest]
    r_squared = 1 - np.linalg.lstsq(letters, state)[1] / (len(state) * state.var(axis=0))
    index = int(unit) - 1
    assert r_squared[index] > max(0.8, r_squared.max() - 0.03)
    measured = [r_squared[index], forget[~new, index].mean(), forget[new, index].mean()]
    assert [explained / 100, between, on_new] == pytest.approx(measured, abs=0.06)
    assert on_new < between


def drawn_words(layout="svg", **query):
    drawing = ElementTree.fromstring(shown_board("gates", **query)["panels"][0][layout])
    return ["".join(text.itertext()) for text in drawing.iterfind(".//{*}text")]


@each_seed
def test_the_captions_on_one_unit_are_its_measured_values(seed):
    result = result_of("gates", seed=seed, seeds=1)  # a......?.b........?
    forget = result.activations["forget"][-1, :, result.roles["explained"].argmax()]
    words = drawn_words(view="unit", seed=seed)
    kept = [figures("keeps (?:over )?#%", each)[0] for each in words if each.startswith("keeps")]
    assert kept == pytest.approx([100 * forget[1:9].mean(), 100 * forget[10:].mean()], abs=0.501)
    assert ("erases" in words) == (forget[9] < 0.35)


@pytest.mark.parametrize("cell", ["lstm", "gru"])
@pytest.mark.parametrize("pair", ["ab", "ac", "bc"])
def test_a_unit_is_not_said_to_hold_two_letters_that_it_does_not_tell_apart(cell, pair):
    given = {"cell": cell, "sequence": "{}....?{}....?".format(*pair)}
    result = result_of("gates", seeds=1, **given)
    memory = result.activations["cell" if cell == "lstm" else "hidden"][-1, :, result.roles["explained"].argmax()]
    apart = abs(memory[1:6].mean() - memory[7:].mean()) > 0.2 * abs(memory).max()
    assert (f"holds {pair[0]}" in drawn_words(view="unit", **given)) == apart


def test_an_untrained_unit_is_not_said_to_erase_or_to_hold():
    assert not re.search("erases|holds", " ".join(drawn_words(view="unit", updates=1)))
    assert "but only" not in said("gates", view="unit", updates=1)


@pytest.mark.parametrize("layout", ["svg", "narrow"])
def test_counting_further_shows_every_symbol_answer_and_target(layout):
    words = drawn_words(layout, view="unit", task="count", sequence="a" * 16 + "b" * 16)
    assert [words.count("a"), words.count("b"), words.count("=") + words.count("≠")] == [16, 16, 32]


def test_a_visitors_text_is_escaped():
    assert "&lt; &amp; &gt;" in board_of("gates", sequence="a<&>?", updates=1)["sentence"]
    brief = {"view": "training", "updates": 1, "seeds": 1, "pin.sequence": "<b>", "pin.seeds": 1}
    assert "&lt;b&gt;" in board_of("gates", **brief, **{"pin.updates": 2})["panels"][0]["data"][0]["name"]
    assert "&lt;b&gt;" in board_of("gates", **brief, **{"pin.updates": 1})["note"]


def test_gates_does_not_grade_the_dots_left_of_another_tasks_sequence():
    given = {"task": "brackets", "updates": 5}
    assert rnnviz.run("gates", sequence=Hold.example, seeds=1, **given).symbols == Brackets.example
    assert "task's example" in said("gates", sequence=Hold.example, **given)
    assert said("gates", sequence=Hold.example, **given).endswith(said("gates", **given))
    assert "of 3 right" in said("gates", sequence="...", **given)  # dots that were meant are read
