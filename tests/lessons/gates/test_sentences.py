"""The computed sentences say what happened, also where it is not the usual story."""

import re

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.core.notation import fixed
from rnnviz.lessons.gates.tasks import Brackets, Hold
from tests.every_lesson import board_of
from tests.lessons.reading import (
    check_curve_ends_on_the_sentence,
    check_unfinished_run_gives_its_update,
    each_seed,
    figures,
    opening,
    result_of,
    said,
)


@each_seed
def test_the_opening_conclusion_holds_from_other_seeds(seed):
    sentence, result = opening("gates", seed), result_of("gates", seed=seed, seeds=1)
    right, asked = figures(r"After 300 updates it gets # of # right", sentence)
    truth = ["abc".index(letter) for letter in re.findall(r"([abc])\.*\?", result.symbols)]
    answers = [answer for answer, symbol in zip(result.answer[-1], result.symbols, strict=True) if symbol == "?"]
    assert answers == truth and right == asked == len(truth)

    # The unit's role, measured again with PyTorch's cell on other sequences. So the match is only statistical.
    unit, explained, between, on_new = figures(
        r"Unit #'s .* \(R² = #\).* averages # between letters and # on a", sentence
    )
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
    assert [explained, between, on_new] == pytest.approx(measured, abs=0.06)
    assert on_new < between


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


def test_a_training_curve_ends_on_the_figure_in_the_sentence():
    check_curve_ends_on_the_sentence(
        "gates", {"view": "training", "updates": 45}, "accuracy", "one seed", lambda accuracy: fixed(accuracy, 3)
    )


def test_an_unfinished_run_is_given_at_the_update_that_it_has_reached():
    check_unfinished_run_gives_its_update("gates", "training")
