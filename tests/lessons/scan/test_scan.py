import math
from itertools import islice
from unittest.mock import Mock
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from scipy.special import expit

import rnnviz
from rnnviz.lessons.scan import copier, wkv
from rnnviz.lessons.scan import experiment as scan
from rnnviz.lessons.scan.experiment import EXAMPLE, Settings, gap
from rnnviz.lessons.scan.selective_copy import BLANK, CHANCE, examples
from rnnviz.models import scans
from tests.every_lesson import board_of
from tests.lessons.veiled import shown_board
from tests.seeds import assert_usually

BRIEF = {"updates": 2, "seeds": 1}


@pytest.mark.parametrize(("steps", "levels"), [(1, 0), (13, 4), (1000, 10), (4096, 12)])
def test_both_forms_agree(steps, levels):
    result = rnnviz.run("scan", steps=steps, forget_bias=6, decay=0, seeds=1)
    assert result.levels == levels and result.scanned.shape == result.wkv_parallel.shape == (steps,)
    assert gap(result.scanned, result.stepwise) < 1e-9 and gap(result.wkv_parallel, result.wkv_recurrent) < 1e-9


@pytest.mark.parametrize("form", [wkv.parallel, wkv.recurrent])
def test_rwkv_follows_the_papers_formula(form):
    (k, v), w, u = scan.draws(70, 0), 0.3, 0.7
    for t, output in enumerate(form(k, v, w, u)):
        weights = [math.exp(-(t - 1 - i) * w + k[i]) for i in range(t)] + [math.exp(u + k[t])]
        assert output == pytest.approx(np.average(v[: t + 1], weights=weights), abs=1e-12)


def test_rwkv_survives_keys_whose_exponential_overflows():
    k, v = scan.draws(301, 0)
    assert gap(wkv.parallel(1000 * k, v, 3, 5), wkv.recurrent(1000 * k, v, 3, 5)) < 1e-9


def test_tanh_bends_two_steps_and_breaks_the_tree():
    def claim(seed):
        linear, tanh = scan.merging(Settings(seed=seed)).run().values()
        straight = gap(linear.two_steps, linear.one_step) < 1e-12 and gap(linear.scanned, linear.stepwise) < 1e-12
        return straight and gap(tanh.two_steps, tanh.one_step) > 0.1 and gap(tanh.scanned, tanh.stepwise) > 0.1

    assert_usually(claim)


def test_the_task_is_to_give_back_the_letters_in_order():
    symbols, letters = examples(np.random.default_rng(0), 50)
    assert [column[column != BLANK].tolist() for column in symbols.T] == letters.tolist()
    assert (symbols != BLANK).any(axis=1).all()


def test_no_held_out_sequence_is_trained_on(monkeypatch):
    monkeypatch.setattr(copier, "HELD_OUT", copier.BATCH)
    monkeypatch.setattr("rnnviz.lessons.scan.selective_copy.LENGTH", 4)  # so that some are drawn again
    recipe, model = scan.recipe("selective", 1, 0), Mock(side_effect=lambda x: torch.zeros(x.shape[1], 4, 4))
    list(islice(recipe.losses(model, np.random.default_rng(0)), 5))
    trained_on = {tuple(each) for call in model.call_args_list for each in call.args[0].T}
    assert trained_on and not trained_on & set(map(tuple, recipe.held_out()[0].T))


def test_selection_copies_more_and_time_invariance_is_not_helpless():
    selective, invariant = (runs[:, -1] for runs in rnnviz.run("scan", seeds=10).accuracy.values())
    assert_usually(lambda seed: selective[seed] > invariant[seed] + 0.15)
    assert_usually(lambda seed: invariant[seed] > 50 * CHANCE)


def test_the_selective_layer_holds_at_blanks_and_forgets_at_letters():
    blank = np.array(list(EXAMPLE)) == "."

    def claim(seed):
        (step, gate, answer), (_, fixed, _) = scan.copying(Settings(seed=seed, seeds=1)).run().readings.values()
        assert np.ptp(fixed) < 1e-6
        return gate[blank].min() > gate[~blank].max() and step[blank].max() < step[~blank].min() and answer == "cadb"

    assert_usually(claim)


@pytest.mark.parametrize("sequence", ["." * 24 + "cadb", "bd.ac" + "." * 23])
def test_only_the_selective_layer_copies_bunched_letters(sequence):
    right = scan.copying(Settings(sequence=sequence, seeds=10)).run().right
    assert right["selective"] >= 8 and right["invariant"] <= 2


def test_the_board_counts_the_seeds_that_are_right():
    answers = [rnnviz.run("scan", seed=seed, seeds=1).answer for seed in range(5)]
    selective, invariant = (sum(each[model] == "cadb" for each in answers) for model in scan.MODELS)
    worked = board_of("scan", view="selective")["worked"]
    assert f"on {selective} of 5 seeds by the selective layer, and on {invariant} with" in worked


@pytest.mark.parametrize(
    ("typed", "notice"),
    [
        ("", "the example stands in"),
        ("a<b>.cd", "Skipped as unknown: &lt; &gt;."),
        ("abcd" + "." * 60, "Only the first 48 symbols"),
        ("a..b", "this sequence has 2"),
    ],
)
def test_a_bad_sequence_gets_a_notice_and_an_answer(typed, notice):
    sentence = board_of("scan", view="selective", sequence=typed, seeds=1)["sentence"]
    assert notice in sentence and "answer “" in sentence


def test_the_film_draws_each_merge_that_the_scan_makes():
    stills = board_of("scan", steps=5)["panels"][0]["stills"]
    assert [still["label"] for still in stills] == [f"round {level} of 3" for level in range(4)]
    assert [len(still["panels"][1]["data"][1]["x"]) for still in stills] == [1, 2, 4, 5]
    assert stills[-1]["panels"][0]["svg"].count("<polygon") == 2 + 2 + 1
    assert "<b>3 rounds</b>, and the loop needs 4." in stills[-1]["sentence"]


@pytest.mark.parametrize("seed", range(3))
def test_each_round_doubles_the_finished_totals_and_both_pictures_end_on_them(seed):
    def numbers(picture):
        texts = ElementTree.fromstring(picture["svg"]).iterfind(".//{*}text")
        return [int(each.text) for each in texts if each.text.isdigit()]

    loop, tree = shown_board("scan", view="totals", steps=8, seed=seed)["panels"]
    rows = np.reshape(numbers(tree), (4, 8))
    totals = np.cumsum(rows[0])
    assert (rows == totals).sum(axis=1).tolist() == [1, 2, 4, 8]
    assert numbers(loop) == [*totals[1:], *rows[0]]


def test_a_gate_and_an_input_may_be_any_function_of_x_but_not_of_the_state():
    def claim(seed):
        x, gated_by_input, gated_by_state = np.random.default_rng(seed).standard_normal(16), [0], [0]
        for each in x:
            gated_by_input.append(expit(each) * gated_by_input[-1] + np.tanh(each))
            gated_by_state.append(expit(gated_by_state[-1]) * gated_by_state[-1] + each)
        first_gates = np.full(16, expit(0))  # all that is known of them before any state is
        right, wrong = scans.scan(expit(x), np.tanh(x)), scans.scan(first_gates, x)
        return gap(right, gated_by_input[1:]) < 1e-12 and gap(wrong, gated_by_state[1:]) > 0.1

    assert_usually(claim)
