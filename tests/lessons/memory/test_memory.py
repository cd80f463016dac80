import math
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import rnnviz
from rnnviz.cells.weights import unpack
from rnnviz.core.plan import single
from rnnviz.lessons.memory import experiment as memory
from rnnviz.lessons.memory import views as figures
from rnnviz.lessons.memory.baselines import RivalRecipe
from rnnviz.lessons.memory.experiment import Settings
from rnnviz.lessons.memory.task_view import cells
from rnnviz.lessons.memory.trials import VARIANTS, Attempt, solved_at
from rnnviz.training import trainer
from tests.every_lesson import board_of, charts_of
from tests.reference import cell_with, input_gradient
from tests.seeds import assert_usually

BRIEF = {"updates": 2, "seeds": 1, "entrants": "plain", "hidden": 4, "steps": 5}


@cache
def attempt(variant, seed, **changes):
    return single(memory.entry(Settings(**changes), variant, seed)).run()


def solves(variant, seed, **changes):
    return math.isfinite(attempt(variant, seed, **changes).solved_at)


def baseline_recipe(entry):
    return RivalRecipe(entry=entry, updates=1, lr=0.01, seed=entry.seed)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 9), max_size=60))
def test_a_task_is_solved_when_the_mean_of_twenty_losses_first_falls_below_a_tenth(losses):
    under = [end for end in range(1, len(losses) + 1) if np.mean(losses[max(0, end - 20) : end]) < 3.001]
    np.testing.assert_equal(solved_at(np.array(losses, float), 30.01), under[0] if under else np.nan)


def test_a_run_that_stops_is_the_start_of_one_that_trains_on_whatever_the_chunks(monkeypatch):
    whole = attempt("orthogonal", 0, updates=120, when_solved="continue")
    end = 10 * math.ceil(whole.solved_at / 10)
    assert end < len(whole.loss) == 120
    for seconds in (0.0004, 0.025):
        monkeypatch.setattr(trainer, "CHUNK_SECONDS", seconds)
        stopped = single(memory.entry(Settings(updates=120), "orthogonal", 0)).run()
        assert (stopped.solved_at, stopped.finished) == (whole.solved_at, True)
        np.testing.assert_array_equal(stopped.loss, whole.loss[:end])
        np.testing.assert_equal(
            stopped.log10_input_gradient, {k: whole.log10_input_gradient[k] for k in range(0, end + 1, 10)}
        )


@pytest.mark.parametrize("variant", ["orthogonal", "gru", "chrono"])
def test_the_gradient_of_a_trained_recurrent_variant_is_autograds(variant):
    entry = memory.entry(Settings(task="adding", steps=7, hidden=5, updates=24), variant, 0)
    cell, model = entry.recipe().cell, single(entry.recipe()).run().models[24]
    x = entry.probe().transpose(0, 2, 1)
    gradient = input_gradient(cell_with(cell, unpack(cell, model.weights)), x, model.head[0, :-1])
    expected = np.sqrt((gradient**2).sum(axis=2).mean(axis=1))
    np.testing.assert_allclose(10 ** single(entry).run().log10_input_gradient[24], expected, rtol=1e-9)


@pytest.mark.parametrize("variant", ["cnn", "attention"])
def test_the_gradient_of_a_baseline_is_that_of_finite_differences(variant):
    entry = memory.entry(Settings(task="adding", steps=6, hidden=7, layers=2, updates=1), variant, 0)
    model, x = baseline_recipe(entry).model().double(), torch.tensor(entry.probe()).mT.double()
    nudges = 1e-7 * torch.eye(12).double().reshape(12, 6, 1, 2)
    with torch.no_grad():
        slopes = torch.stack([model(x + nudge, 1) - model(x - nudge, 1) for nudge in nudges]) / 2e-7
    expected = slopes.reshape(6, 2, -1).square().sum(dim=1).mean(dim=1).sqrt()
    np.testing.assert_allclose(10 ** single(entry).run().log10_input_gradient[0], expected, rtol=1e-4)


@pytest.mark.parametrize("task", ["recall", "adding", "copy"])
@pytest.mark.parametrize("variant", ["cnn", "attention"])
def test_a_baseline_is_scored_on_the_batch_and_the_targets_of_the_compiled_loop(variant, task):
    chosen = Settings(task=task, steps=5, hidden=8, updates=1)
    x, targets = (each[0] for each in next(memory.entry(chosen, "rnn", 3).recipe().data(1)))
    entry = memory.entry(chosen, variant, 3)
    y = baseline_recipe(entry).model()(torch.tensor(x).mT, len(x)).detach().numpy()[np.isfinite(targets)]
    wanted = targets[np.isfinite(targets)]
    losses = (
        (y[:, 0] - wanted) ** 2
        if task == "adding"
        else np.log(np.exp(y).sum(axis=1)) - y[range(len(y)), wanted.astype(int)]
    )
    assert single(entry).run().loss[0] == pytest.approx(losses.mean(), rel=1e-5)


def test_the_result_is_laid_out_by_variant_run_and_update():
    result = rnnviz.run("memory", task="copy", steps=3, hidden=4, updates=5, seeds=2, seed=4)
    assert tuple(result.entrants) == VARIANTS and result.baseline == pytest.approx(2 * math.log(8) / 7)
    assert result.log10_input_gradient.shape == (8, 2, 6, 7) and not np.isnan(result.log10_input_gradient).any()
    np.testing.assert_array_equal(
        result.loss[5, 1], attempt("chrono", 5, task="copy", steps=3, hidden=4, updates=5).loss
    )
    assert len({tuple(losses) for losses in result.loss[:, 0]}) == 8


def test_a_setting_retrains_only_the_variant_that_it_concerns():
    parts = set(memory.plan(Settings()).parts)
    for change, variant in (({"layers": 5}, "cnn"), ({"forget_bias": 1}, "biased")):
        assert {part.variant for part in set(memory.plan(Settings(**change)).parts) - parts} == {variant}


@pytest.mark.parametrize("variant", ["orthogonal", "biased", "chrono", "attention"])
def test_an_open_path_for_the_gradient_solves_recall(variant):
    assert_usually(lambda seed: solves(variant, seed), seeds=3)


@pytest.mark.parametrize("variant", ["lstm", "gru"])
def test_default_gates_learn_nothing_of_the_first_of_twenty_symbols(variant):
    assert_usually(lambda seed: attempt(variant, seed).loss[-100:].mean() > 0.98 * math.log(4), seeds=3)


def test_the_default_rnn_recalls_on_some_seeds_only():
    assert 0 < sum(solves("rnn", seed) for seed in range(10)) < 10


def test_the_default_lstms_gradient_fades_as_the_rnns_does_and_the_better_starts_keep_a_hundred_times_more():
    def claim(seed):
        first = {name: attempt(name, seed, updates=1).log10_input_gradient[0][0] for name in VARIANTS[:6]}
        kept = min(first[name] for name in ("orthogonal", "biased", "chrono"))
        return max(first["rnn"], first["lstm"]) < -4.5 and kept > first["lstm"] + 2

    assert_usually(claim)


def test_the_cnn_learns_what_is_in_its_receptive_field_and_is_blind_one_step_beyond():
    assert_usually(lambda seed: solves("cnn", seed, layers=5), seeds=3)
    for steps, blind in ((16, False), (17, True)):
        assert np.isneginf(attempt("cnn", 0, steps=steps, updates=1).log10_input_gradient[1][0]) == blind


@pytest.mark.parametrize("variant", VARIANTS[:6])
def test_adding_takes_gates(variant):
    expected = variant not in ("rnn", "orthogonal")
    assert_usually(lambda seed: solves(variant, seed, task="adding") == expected, seeds=3)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.integers(2, 300), st.sets(st.integers(0, 299), min_size=1, max_size=2), st.integers(10, 50))
def test_a_long_strip_is_shortened_but_keeps_the_inputs_that_matter(steps, marked, most):
    needed = [step % steps for step in marked]
    shown = cells(steps, needed, most)
    assert [step for cell in shown for step in cell] == list(range(steps)) and len(shown) <= most
    assert all(range(step, step + 1) in shown for step in needed) and (steps > most or len(shown) == steps)


def race_of(**times):
    def run(at):
        return Attempt(np.ones(600), at, {}, died=False, finished=True)

    return {name: [run(at) for at in times.get(name, [math.nan] * 3)] for name in VARIANTS}


def test_the_sentence_goes_by_the_median_seed():
    nan = math.nan
    sentence = figures.race_sentence(Settings(), race_of(rnn=[90, 70, nan], gru=[5, nan, nan], chrono=[60, 99, 95]))
    assert "<b>RNN</b>, in 90 " in sentence and "GRU" not in sentence and "default LSTM" in sentence
    assert figures.race_sentence(Settings(), race_of(gru=[5, nan, nan])).startswith(
        "No network solves the task in most"
    )
    assert "fails" not in figures.race_sentence(Settings(), race_of(**dict.fromkeys(VARIANTS, (5, 6, 7))))
    assert "<b>No network</b>" in figures.race_sentence(Settings(), race_of())


def test_a_gradients_history_ends_with_its_last_run():
    brief = {"entrants": "plain", "steps": 8, "updates": 120, "seeds": 2}
    history = charts_of(board_of("memory", view="gradient", **brief))["history"]["data"]
    ends = np.isfinite(rnnviz.run("memory", **brief).loss).sum(axis=2).max(axis=1)
    assert [trace["x"][-1] for trace in history] == ends.tolist() and ends.min() < 120


def test_the_sweep_counts_the_runs_of_the_race():
    board = board_of("memory", view="lengths", entrants="plain", updates=50, seeds=2, steps=12)
    cells = charts_of(board)["lengths"]["data"][0]
    for column, steps in ((0, 5), (2, 12), (6, 50)):
        solved = np.isfinite(rnnviz.run("memory", entrants="plain", updates=50, seeds=2, steps=steps).solved_at)
        assert [row[column] for row in cells["z"]] == solved.mean(axis=1).tolist()
    assert (cells["z"][1][0], cells["z"][0][6]) == (1, 0)


@pytest.mark.parametrize("view", figures.VIEWS)
@pytest.mark.parametrize("task", ["recall", "adding", "copy"])
def test_every_variant_is_drawn_even_at_a_ruinous_rate(view, task):
    board = board_of("memory", view=view, task=task, lr=10, **BRIEF | {"entrants": "all"})
    assert "attention" in str(board["panels"]) and "nan" not in board["sentence"]
