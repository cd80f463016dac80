from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from torch import nn

from rnnviz.cells.weights import unpack
from rnnviz.lessons.pitfalls import experiment as pitfalls
from rnnviz.lessons.pitfalls import forgetting_view, nan_view
from rnnviz.lessons.pitfalls.diverging_run import DivergingRecipe
from rnnviz.lessons.pitfalls.experiment import SHORTEST, SUMMED, UNITS, Explosion, Settings, final_loss
from rnnviz.lessons.pitfalls.first_and_last import FirstAndLast
from rnnviz.lessons.pitfalls.padding import INPUTS, read_each_way
from rnnviz.training.tasks import Sum
from rnnviz.training.torch_tools import seeded
from rnnviz.training.trainer import Recipe
from tests.every_lesson import board_of
from tests.reference import CELLS, cell_with, input_gradient, unroll
from tests.seeds import assert_usually

BRIEF = {"updates": 4, "seeds": 1, "windows": 2, "padding": 1}


@cache
def finished(recipe):
    *_, (_, run) = recipe.compute()
    return run


def plain_loop(recipe):
    """The losses and last weights of the same run in float32 PyTorch, with the lines that the page shows."""
    model = recipe.first_model()
    cell = cell_with("rnn", unpack("rnn", model.weights)).float()
    head = torch.tensor(model.head[0], requires_grad=True)
    parameters, losses = [*cell.parameters(), head], []
    optimiser = torch.optim.SGD(parameters, lr=recipe.lr)
    for update, (x, targets) in enumerate(zip(*next(recipe.data(recipe.updates)), strict=True), 1):
        h, _ = unroll(cell, torch.tensor(x).swapaxes(1, 2))
        loss = nn.functional.mse_loss(h[-1] @ head[:-1] + head[-1], torch.tensor(targets[-1]))
        optimiser.zero_grad()
        loss.backward()
        if update >= recipe.clip_from:
            nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        losses.append(loss.item())
    return np.array(losses), torch.cat([each.detach().ravel() for each in parameters])


def test_clipping_starts_at_the_update_named():
    recipe = DivergingRecipe(Sum(5), "rnn", 8, "sgd", 0.1, updates=8, seed=0, clip=1.0, clip_from=4)
    np.testing.assert_allclose(finished(recipe).loss, plain_loop(recipe)[0], rtol=1e-4)
    later = finished(replace(recipe, clip_from=5)).loss
    assert np.flatnonzero(later != finished(recipe).loss)[0] == 4


def test_in_pytorch_too_late_clipping_leaves_every_weight_spoilt():
    recipe = DivergingRecipe(Sum(5), "rnn", 8, "sgd", 1000, updates=30, seed=0, clip=1.0, clip_from=25)
    run, (losses, weights) = finished(recipe), plain_loop(recipe)
    assert abs(np.isnan(run.loss).argmax() - (~np.isfinite(losses)).argmax()) <= 1
    assert np.isnan(run.loss[23:]).all() and np.isnan(losses[23:]).all()
    assert run.spoilt == 1 and weights.isnan().all()


def exploded(name, seed, **changes):
    return finished(pitfalls.exploding_recipes(Settings(**changes), seed)[name])


def last_loss(run):
    return final_loss(run.loss[None])[0]


def test_runs_that_went_nan_stay_so():
    gone = [run for seed in range(3) if np.isnan((run := exploded("late", seed)).loss[:199]).any()]
    assert gone and all(run.died and run.spoilt == 1 and np.nanmax(run.grad_norm) > 1e10 for run in gone)


NAN_CLAIMS = {
    "broken, it explodes": lambda seed: np.nanmax(exploded("broken", seed).grad_norm) > 1e7,
    "clipped, it learns": lambda seed: last_loss(exploded("clipped", seed)) < 0.75 * SUMMED,
    "update 5 is in time": lambda seed: last_loss(exploded("late", seed, clip_from=5)) < 1.25 * SUMMED,
    "a lower rate is finite but slower": lambda seed: (
        last_loss(exploded("clipped", seed)) < last_loss(exploded("slower", seed)) < 1.25 * SUMMED
    ),
}


@pytest.mark.parametrize("claim", NAN_CLAIMS)
def test_on_most_seeds(claim):
    assert_usually(NAN_CLAIMS[claim], seeds=3)


def test_the_nan_sentence_counts_only_runs_that_died_before_clipping():
    loss = np.array([[1, np.nan, np.nan, np.nan], [1, 1, 1, np.nan], [1, 1, 1, 1]])
    runs = dict.fromkeys(("broken", "late"), Explosion(loss, loss, np.array([1, 0.5, 0])))
    said = {start: nan_view.sentence(Settings(clip_from=start), runs) for start in (2, 3, 5)}
    assert "before any NaN" in said[2] and "has not reached" in said[5]
    assert "<b>1 of 3</b>" in said[3] and "repairs <b>none</b>" in said[3]


@pytest.mark.parametrize(("steps", "lag"), [(1, 2), (4, 60), (10, 20), (40, 20)])
def test_each_target_is_the_marked_number_plus_the_last(steps, lag):
    task = FirstAndLast(steps, lag)
    chunks = task.windows(np.random.default_rng(0), 20)
    x, targets = (np.concatenate(each) for each in zip(next(chunks), next(chunks), strict=True))
    np.testing.assert_array_equal(x, next(task.windows(np.random.default_rng(0), 40))[0])
    assert (~np.isnan(targets)).any(axis=(1, 2)).all()
    (numbers, marks), targets = np.concatenate(x).swapaxes(0, 1), np.concatenate(targets)
    expected = np.where(marks[:-lag] == 1, numbers[:-lag] + numbers[lag:], np.nan)
    np.testing.assert_array_equal(targets[lag:], expected)


@pytest.mark.parametrize("cell", CELLS)
def test_influence_is_autograds(cell):
    model, x = (
        Recipe(FirstAndLast(8, 5), cell, 6, "adam", 0.01, 1, seed=1).first_model(),
        pitfalls.probe(Settings(lag=5)),
    )
    gradient = input_gradient(cell_with(cell, unpack(cell, model.weights)), x.swapaxes(1, 2), model.head[0, :-1])
    expected = np.sqrt(np.mean(gradient[::-1, :, 0] ** 2, axis=1))
    np.testing.assert_allclose(10 ** pitfalls.log10_influence(cell, model, x), expected, rtol=1e-9)


def test_the_forget_bias_line_sets_what_the_run_starts_from():
    settings = Settings(cause="bias", forget_bias=2.5)
    with seeded(0):
        rnn = nn.LSTM(2, UNITS)
    exec(forgetting_view.programs(settings)["fixed"].code, {"rnn": rnn})
    ours = unpack("lstm", pitfalls.forgetting_recipes(settings, 0)["fixed"].first_model().weights)
    shown = (rnn.bias_ih_l0 + rnn.bias_hh_l0).detach().numpy() == 2.5
    assert shown.sum() == UNITS and (shown == (ours["bias_ih"] + ours["bias_hh"] == 2.5)).all()


def first_effect_and_loss(cause, name, seed):
    settings = Settings(cause=cause)
    recipe = pitfalls.forgetting_recipes(settings, seed)[name]
    run = finished(recipe)
    influence = pitfalls.log10_influence(recipe.cell, run.models[recipe.updates], pitfalls.probe(settings))
    return 10 ** influence[settings.lag], last_loss(run)


def remembers(cause, name, seed):
    effect, loss = first_effect_and_loss(cause, name, seed)
    return effect > 0.5 and loss < 0.1


@pytest.mark.parametrize("cause", pitfalls.CAUSES)
def test_a_broken_network_learns_only_the_last_number(cause):
    def forgets(seed):
        effect, loss = first_effect_and_loss(cause, "broken", seed)
        return effect < 0.05 and 0.7 < loss < 1.3

    assert_usually(forgets, seeds=3)


def test_a_gru_with_a_long_window_remembers():
    assert len({pitfalls.forgetting_recipes(Settings(cause=cause), 0)["fixed"] for cause in ("cell", "window")}) == 1
    assert_usually(lambda seed: remembers("cell", "fixed", seed), seeds=3)


def test_a_forget_bias_can_make_an_lstm_remember():
    """It does on fewer than 8 seeds in 10, so the page gives the share."""
    assert any(remembers("bias", "fixed", seed) for seed in range(6))


def test_a_window_no_longer_than_the_lag_is_pointed_out():
    said = [board_of("pitfalls", view="forgetting", window=window, **BRIEF)["sentence"] for window in (20, 21)]
    assert ["raise it above the lag" in sentence for sentence in said] == [True, False]


@pytest.mark.parametrize("cell", CELLS)
def test_what_pytorch_does_with_a_carried_state(cell):
    runs = pitfalls.carrying(Settings(cell=cell, windows=4)).run()
    assert "backward through the graph a second time" in runs["broken"].error
    assert "modified by an inplace operation" in runs["retained"].error
    assert [(len(run.graph_size), bool(run.error)) for run in runs.values()] == [(2, True)] * 2 + [(4, False)] * 2
    (growth,), (steady,) = ({*np.diff(runs[name].graph_size)} for name in ("silenced", "detached"))
    assert growth > 0 == steady


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("cell", CELLS)
def test_both_fixes_give_what_each_sequence_does_alone(cell, seed):
    rng = np.random.default_rng(seed)
    sequences = [rng.standard_normal((length, INPUTS + 1)) for length in (*rng.integers(1, 9, 4), 9)]
    ways, _ = read_each_way(cell, sequences, seed)
    alone = [read_each_way(cell, [each], seed)[0]["broken"] for each in sequences]  # alone, nothing is padded
    finals, losses, gradients = zip(*alone, strict=True)
    weights = [len(each) for each in sequences]
    expected = np.concatenate(finals), np.average(losses, 0, weights), np.average(gradients, 0, weights)
    for name in ("packed", "masked", "unpadded"):
        for ours, theirs in zip(ways[name], expected, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-12)
    wrong = np.abs(ways["broken"].final - expected[0]).max(axis=1) > 1e-3
    assert wrong.tolist() == [True] * 4 + [False]


def test_padding_moves_the_state_and_merges_the_answers():
    def claim(seed):
        padded = pitfalls.padded(Settings(seed=seed)).run()
        drift, apart = np.median(padded.drift["broken"], axis=0), np.ptp(padded.answers, axis=1)
        assert drift[0] < 1e-12 and padded.disagreement < 1e-12
        flatters = padded.loss["broken"] < padded.loss["unpadded"]
        return 0.1 < drift[1] < drift[-1] and apart[-1] < apart[SHORTEST - 1] / 100 and flatters

    assert_usually(claim, seeds=3)
