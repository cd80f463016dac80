"""Training is chaotic, so medians over seeds are held to bands that were measured with plain PyTorch."""

from functools import cache, partial

import numpy as np
import pytest

import rnnviz
from rnnviz.cells.weights import unpack
from rnnviz.lessons.clipping import experiment as clipping
from tests.reference import CELLS, cell_with, input_gradient

run = cache(partial(rnnviz.run, "clipping"))
ANSWERING_ZERO = 60


def last_hundred(result):
    return np.median(result.loss[:, -100:], axis=1)


def test_without_clipping_the_rnn_dies_early_of_ever_larger_gradients():
    result = run(clip=None, seeds=100)
    # Of 100 in plain PyTorch 94 die, 87 of them early. Those are samples too, so the bounds are three standard
    # deviations of the difference of two binomials below them.
    assert np.isfinite(result.died_at).sum() >= 84 and (result.died_at <= 100).sum() >= 73
    assert not (last_hundred(result) < ANSWERING_ZERO).any()
    last_norms = np.array([norms[np.isfinite(norms)][-3:] for norms in result.grad_norm[np.isfinite(result.died_at)]])
    assert (np.median(last_norms[:, 1:] / last_norms[:, :-1], axis=0) > 2).all()


def test_a_dead_run_is_finite_up_to_the_update_that_it_names_and_nan_after():
    result = run(clip=None, lr=10, seeds=3)
    for curves in (result.loss, result.grad_norm, result.step_norm):
        np.testing.assert_array_equal(np.isnan(curves), np.arange(1, 401) >= result.died_at[:, None])
    assert np.isnan(result.log10_input_gradient).all() and np.isnan(clipping.final_loss(result)).all()


def test_clipped_the_rnn_survives_spikes_and_stays_far_from_adding():
    result = run(seeds=11)
    assert np.isnan(result.died_at).all()
    assert 32.5 <= np.median(last_hundred(result)) <= 40.2
    largest = result.grad_norm.max(axis=1)
    assert 1_600 <= np.median(largest) <= 380_000
    assert np.median(largest / np.median(result.grad_norm, axis=1)) > 20


def test_clipping_leaves_the_rnn_hard_of_hearing_and_not_the_lstm():
    rnn, lstm = run(seeds=11).log10_input_gradient, run(cell="lstm", seeds=5).log10_input_gradient
    assert abs(np.median(rnn[:, -1])) < 0.3  # a perfect adder has log10 1 = 0 at every input
    assert np.median(rnn[:, 0]) < -0.5 < np.median(lstm[:, 0])


def test_on_most_seeds_the_clipped_rnn_adds_the_last_input_and_almost_ignores_the_first():
    effect = 10 ** run(seeds=40).log10_input_gradient
    # Nine in ten do, so ten seeds are too few: with any new rounding, three of them miss about one time in eleven.
    assert ((effect[:, -1] > 0.5) & (effect[:, 0] < 0.25)).mean() >= 0.75


def test_an_lstm_survives_without_clipping_but_learns_only_with_it():
    clipped, unclipped = run(cell="lstm", seeds=5), run(cell="lstm", clip=None, seeds=5)
    assert 51 <= np.median(last_hundred(unclipped)) <= 64
    assert 15 < np.median(last_hundred(clipped)) < 20  # `rnnviz reproduce` has the seeds for the narrow band


def test_a_loose_threshold_lets_the_damage_through():
    assert (last_hundred(run(clip=100, seeds=3)) > 2 * ANSWERING_ZERO).all()


def test_a_tight_threshold_only_slows_learning():
    loss = run(clip=0.01, updates=3000, seeds=3).loss
    assert np.median(loss[:, 300:400]) > 50
    assert np.median(loss[:, -100:]) < 42


def test_both_sides_are_one_run_until_the_threshold_first_bites():
    both = clipping.comparison(clipping.Settings(clip=20, updates=30, seeds=3)).run()
    unclipped, clipped = both["unclipped"], both["clipped"]
    for seed, norms in enumerate(clipped.grad_norm):
        bite = np.flatnonzero(norms > 20)[0]
        np.testing.assert_array_equal(clipped.loss[seed, : bite + 1], unclipped.loss[seed, : bite + 1])
        assert clipped.loss[seed, bite + 1] != unclipped.loss[seed, bite + 1]


@pytest.mark.parametrize("clip", [None, 0.5])
@pytest.mark.parametrize("cell", CELLS)
def test_the_step_and_the_reach_are_those_of_the_weights(cell, clip):
    settings = clipping.Settings(cell=cell, clip=clip, steps=9, updates=1, seeds=1)
    result, recipe = clipping.plan(settings).run(), clipping.recipe(settings, 0)
    *_, (_, made) = recipe.compute()
    before, after = made.models.values()
    assert result.step_norm[0, 0] == pytest.approx(np.linalg.norm(after.vector - before.vector), rel=1e-4)
    x = next(recipe.task.windows(np.random.default_rng([0, 2]), 1))[0][0].swapaxes(1, 2)
    for model, reach in ((before, result.log10_untrained_input_gradient), (after, result.log10_input_gradient)):
        gradient = input_gradient(cell_with(cell, unpack(cell, model.weights)), x, model.head[0, :-1])
        np.testing.assert_allclose(10 ** reach[0], np.sqrt((gradient**2).mean(axis=(1, 2))))


def test_a_sum_of_one_number_is_learnt():
    assert (last_hundred(run(steps=1, seeds=3)) < 0.1).all()
