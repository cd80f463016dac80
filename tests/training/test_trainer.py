from dataclasses import replace

import numpy as np
import pytest

from rnnviz.lessons.gates.tasks import Hold
from rnnviz.training import trainer
from rnnviz.training.tasks import Echo, Sum
from rnnviz.training.trainer import Recipe


def finished(recipe):
    return list(recipe.compute())[-1][1]


@pytest.mark.parametrize("cell", ["rnn", "gru", "lstm"])
@pytest.mark.parametrize("task", [Sum(11), Echo(5, 3), Hold(9)], ids=repr)
def test_the_chunk_size_changes_no_bit(cell, task, monkeypatch):
    recipe = Recipe(task, cell, 5, "adam", 0.03, updates=50, seed=0, clip=1.0)
    runs = []
    for chunks in (1, 8, 50):
        monkeypatch.setattr(trainer, "CHUNK_SECONDS", recipe.cost / chunks * 0.999)
        reports = list(recipe.compute())
        assert len(reports) == chunks
        runs.append(vars(reports[-1][1]))
    np.testing.assert_equal(runs[1:], [runs[0], runs[0]])


def test_a_long_run_reports_a_growing_curve_that_later_chunks_leave_alone():
    recipe = Recipe(Echo(8, 4), "lstm", 64, "adam", 0.01, updates=3000, seed=0)
    reports = [(share, run.finished, run.loss.copy()) for share, run in recipe.compute()]
    assert len(reports) > 2
    for share, is_finished, loss in reports:
        assert (share, is_finished) == (len(loss) / 3000, len(loss) == 3000)
        np.testing.assert_array_equal(loss, reports[-1][2][: len(loss)])


@pytest.mark.parametrize("chunk", [1, 4, 7, 25])
def test_a_snapshot_is_the_model_of_a_run_that_stops_there(chunk, monkeypatch):
    recipe = Recipe(Hold(9), "lstm", 3, "adam", 0.03, updates=25, seed=0, snapshots=3)
    monkeypatch.setattr(trainer, "CHUNK_SECONDS", recipe.cost * chunk / 25 * 0.999)
    models = finished(recipe).models
    assert list(models) == [0, 9, 18, 25]
    np.testing.assert_array_equal(models[0].vector, recipe.first_model().vector)
    np.testing.assert_array_equal(models[18].vector, finished(replace(recipe, updates=18)).models[18].vector)


def test_a_run_that_diverges_ends_with_its_finite_updates():
    *_, (share, run) = Recipe(Sum(60), "rnn", 32, "sgd", 10.0, updates=400, seed=0).compute()
    assert (share, run.died, run.finished) == (1, True, True)
    assert 1 < len(run.loss) < 400
    assert np.isfinite(run.loss).all() and run.loss[-1] > 1e20


def test_first_weights_are_uniform_within_pytorchs_bound_and_depend_on_the_seed():
    recipe = Recipe(Echo(8, 4), "lstm", 64, "adam", 0.01, updates=1, seed=0)
    model = recipe.first_model()
    for tensor in (model.weights, model.head):
        assert np.abs(tensor).max() <= 1 / 8
        assert tensor.std() == pytest.approx(1 / 8 / 3**0.5, rel=0.1)
    assert (model.vector != replace(recipe, seed=1).first_model().vector).mean() > 0.99
