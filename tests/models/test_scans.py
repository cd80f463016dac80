import math

import numpy as np
import pytest
import torch

from rnnviz.models import scans
from rnnviz.models.state_space import StateSpace, linear_recurrence
from rnnviz.training.torch_tools import seeded


def test_the_loop_and_the_tree_give_a_geometric_series():
    a, b = np.full(37, 0.9), np.ones(37)
    for form in scans.step_by_step, scans.scan:
        np.testing.assert_allclose(form(a, b), (1 - 0.9 ** np.arange(1, 38)) / 0.1, rtol=1e-13)


@pytest.mark.parametrize("steps", [1, 2, 3, 7, 8, 9, 100, 1000, 4095, 4096])
def test_the_tree_equals_the_loop_in_log2_levels(steps):
    rng = np.random.default_rng(steps)
    a = np.stack([rng.uniform(-1, 1, steps), np.ones(steps), rng.integers(2, size=steps), np.full(steps, 1e-200)], 1)
    b = rng.standard_normal(a.shape)
    expected, count = scans.step_by_step(a, b), 0
    for count, (_, h) in enumerate(scans.levels(a, b)):
        assert np.abs(h - expected)[: 2**count].max() < 1e-9
    assert count == math.ceil(math.log2(steps))


def test_no_merge_of_a_level_needs_another():
    for level in range(1, scans.depth(21) + 1):
        early, late = scans.merges(21, level)
        assert not set(early) & set(late) and len(set(late)) == len(late) and (early < late).all()


@pytest.mark.parametrize("steps", [1, 2, 11])
def test_the_backward_scan_matches_finite_differences(steps):
    a, b = (torch.tensor(each, requires_grad=True) for each in np.random.default_rng(0).normal(size=(2, steps, 2)))
    assert torch.autograd.gradcheck(linear_recurrence, (a, b))


def layer_and_input(selective):
    with seeded(0):
        return StateSpace(3, 2, selective).double(), torch.randn(11, 1, 3).double()


@torch.no_grad()
def test_the_selective_layer_follows_mambas_equations():
    layer, x = layer_and_input(selective=True)
    A, h = -layer.log_rate.exp().T, torch.zeros(3, 2)
    for token, output in zip(x[:, 0], layer(x)[:, 0], strict=True):
        raw, B, C = layer.project(token).split([3, 2, 2])
        step = raw.exp().log1p()
        h = torch.exp(step[:, None] * A) * h + torch.outer(step * token, B)
        torch.testing.assert_close(output, h @ C, rtol=0, atol=1e-12)


@pytest.mark.parametrize("selective", [False, True])
@torch.no_grad()
def test_only_the_time_invariant_layer_is_a_convolution(selective):
    layer, x = layer_and_input(selective)
    impulse = torch.zeros_like(x).index_fill(0, torch.tensor(0), 1)
    kernel = layer(impulse)
    convolved = [np.convolve(x[:, 0, channel], kernel[:, 0, channel])[:11] for channel in range(3)]
    assert np.allclose(layer(x)[:, 0].T, convolved, rtol=0, atol=1e-12) != selective
