from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from rnnviz import lessons
from rnnviz.cli.remake import recipes_of, remake
from rnnviz.lessons import LESSONS
from rnnviz.training import shipped
from rnnviz.training.shipped import load, path_of, ship, shipped_or_live
from tests.training.test_torch_loop import Summing

RECIPES = [recipe for lesson in LESSONS for recipe in recipes_of(lesson)]
LAST_OF_EACH_CLASS = {type(recipe).__name__: recipe for recipe in RECIPES}


@dataclass(frozen=True, kw_only=True)
class Measured(Summing):
    def measure(self, model):
        return {"bias": model.head.bias.item(), "row": model.head.weight.detach().numpy()[0].copy()}


SMALL = Measured(updates=6, lr=0.05, seed=1, snapshots=2)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(shipped, "inspect", SimpleNamespace(getfile=lambda recipe_class: tmp_path / "recipes.py"))
    (tmp_path / "weights").mkdir()
    return tmp_path / "weights"


def finish(part):
    *_, (share, run) = part.compute()
    assert share == 1 and run.finished
    return run


def test_a_shipped_run_is_the_trained_one_in_half_precision(folder):
    ship(SMALL)
    read, trained = finish(shipped_or_live(SMALL)), finish(SMALL)
    for curve in shipped.CURVES:
        np.testing.assert_array_equal(getattr(read, curve), getattr(trained, curve).astype(np.float16))
    np.testing.assert_equal(read.weights, {name: each.astype(np.float16) for name, each in trained.weights.items()})
    np.testing.assert_equal(read.measures, trained.measures | {6: SMALL.measure(SMALL.model(read.weights))})


def test_other_settings_and_retraining_are_trained(folder):
    ship(SMALL)
    assert shipped_or_live(SMALL) != SMALL == shipped_or_live(SMALL, retrain=True)
    for other in replace(SMALL, seed=2), replace(SMALL, lr=0.04):
        assert shipped_or_live(other) == other


def test_another_format_is_refused_with_the_remedy(folder, monkeypatch):
    ship(SMALL)
    monkeypatch.setattr(shipped, "FORMAT", "2")
    with pytest.raises(ValueError, match="cli.remake"):
        load(SMALL)


def test_a_run_that_died_is_not_shipped(folder):
    with pytest.raises(ValueError, match="diverged"):
        ship(Measured(updates=200, lr=10, seed=0, optimiser="sgd"))
    assert not list(folder.iterdir())


def test_remaking_replaces_a_classs_runs(folder):
    ship(replace(SMALL, seed=2))
    path_of(SMALL).write_bytes(b"old")
    remake([SMALL], only_missing=True)
    assert [path.read_bytes() for path in folder.glob("*/*")] == [b"old"]
    remake([SMALL])
    assert len(load(SMALL).loss) == 6


def test_the_package_holds_just_the_runs_that_lessons_name_in_under_6_mb():
    folder = Path(lessons.__file__).parent
    assert set(folder.glob("*/weights/*/seed*.safetensors")) == set(map(path_of, RECIPES))
    assert sum(path.stat().st_size for path in folder.glob("*/weights/**/*.*")) < 6e6


@pytest.mark.parametrize("name", LAST_OF_EACH_CLASS)
def test_todays_code_gives_a_shipped_runs_first_loss_and_last_measure(name):
    recipe = LAST_OF_EACH_CLASS[name]
    run, (_, begun) = load(recipe), next(recipe.compute())
    assert run.loss[0] == pytest.approx(begun.loss[0], rel=1e-3)
    with torch.no_grad():
        measured = recipe.measure(recipe.model(run.weights).eval())
    for key in measured or ():
        np.testing.assert_allclose(run.measures[recipe.updates][key], measured[key], rtol=0.01, atol=0.01)
