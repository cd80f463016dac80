"""The wall's error and descent against PyTorch, and what its view claims."""

import numpy as np
import pytest
import torch

from rnnviz.lessons.clipping import wall
from rnnviz.lessons.clipping.experiment import Settings
from tests.lessons.veiled import shown_board
from tests.seeds import assert_usually


def error_by_pytorch(parameters):
    (w, b), x = parameters, torch.tensor(0.5, dtype=torch.float64)
    for _ in range(50):
        x = w * x.sigmoid() + b
    return (x.sigmoid() - 0.7) ** 2


def test_the_error_and_its_gradient_are_autograds_on_the_wall_and_off_it():
    places = np.random.default_rng(0).uniform([3, -4], [7, -1], (8, 2)).tolist()
    for place in [*places, [5, wall.wall_at(5)]]:
        parameters = torch.tensor(place, dtype=torch.float64, requires_grad=True)
        error = error_by_pytorch(parameters)
        expected = [error.item(), *torch.autograd.grad(error, parameters)[0].tolist()]
        np.testing.assert_allclose(wall.error_and_gradient(*place), expected, rtol=1e-9)


@pytest.mark.parametrize("clip", [None, 0.05])
def test_a_descent_is_pytorchs_sgd(clip):
    *_, (_, run) = wall.descend(1, 0.1, clip, 8)
    parameters = torch.tensor(wall.start(1), dtype=torch.float64, requires_grad=True)
    for place in np.column_stack([run.w, run.b]):
        np.testing.assert_allclose(parameters.detach(), place, atol=1e-6)  # PyTorch adds 1e-6 to the norm
        error_by_pytorch(parameters).backward()
        torch.nn.utils.clip_grad_norm_(parameters, clip or np.inf)
        parameters = (parameters - 0.1 * parameters.grad).detach().requires_grad_()
    assert run.grad_norm.min() > 0.05


def test_the_drawn_surface_finds_the_wall_between_the_two_reference_points():
    assert -2.62 < wall.wall_at(5) < -2.61
    w, b, error = np.moveaxis(wall.surface(), 2, 0)
    assert (np.diff(b) > 0).all()
    assert np.abs(np.diff(error) / np.diff(b))[w[:, 0] > 5].max(axis=1).min() > 20


def test_the_wall_throws_plain_descent_off_and_clipped_descent_gets_to_the_bottom():
    def claim(seed):
        (thrown,), (clipped,) = wall.comparison(Settings(seed=seed, seeds=1)).run().values()
        spike = thrown.grad_norm.max() > 100 * thrown.grad_norm[0]
        return spike and thrown.error[-1] > thrown.error[0] > 20 * clipped.error[-1]

    assert_usually(claim)


def test_the_picture_says_what_becomes_of_each_path():
    drawn = shown_board("clipping", view="wall", seeds=1)["panels"][0]["svg"]
    assert "Not clipped: leaves the picture" in drawn and "Clipped: ends at" in drawn
    gentle = shown_board("clipping", view="wall", seeds=1, clip="none", updates=5)["panels"][0]["svg"]
    assert "Not clipped: ends at" in gentle and "Clipped" not in gentle
