import numpy as np
import pytest
import torch

from rnnviz.training.optimisers import adam, clip_norm


@pytest.mark.parametrize("size", [1e-30, 1e-12, 1, 1e12, 1e25, 1e36])
def test_clipping_caps_the_length_and_keeps_the_direction_at_any_size(size):
    gradient = (size * np.random.default_rng(0).normal(size=100)).astype(np.float32)
    raw = gradient.astype(np.float64)
    norm = np.linalg.norm(raw)
    assert clip_norm(gradient, 2.0) == pytest.approx(norm, rel=1e-6, abs=0)
    np.testing.assert_allclose(gradient, raw * min(1, 2 / norm), rtol=1e-5, atol=1e-37)


@pytest.mark.parametrize("value", [np.nan, np.inf, 0])
def test_the_norm_reports_a_gradient_that_is_not_finite_or_is_zero(value):
    np.testing.assert_equal(clip_norm(np.array([0, value], np.float32), 1.0), value)


def test_adam_follows_pytorch_long_after_its_bias_correction_has_faded():
    rng = np.random.default_rng(0)
    ours, mean, square = np.zeros((3, 12), np.float32)
    theirs = torch.zeros(12, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.Adam([theirs], lr=0.01)
    for count in range(1, 3001):
        gradient = (rng.normal(size=12) * np.geomspace(1e-10, 1e3, 12)).astype(np.float32)  # on both sides of ε
        adam(ours, gradient, 0.01, mean, square, count)
        theirs.grad = torch.tensor(gradient).double()
        optimiser.step()
    np.testing.assert_allclose(ours, theirs.detach(), rtol=1e-3, atol=1e-5)
