import numpy as np
import pytest
import torch
from hypothesis import given, settings
from numpy.testing import assert_allclose
from torch import nn

import rnnviz
from rnnviz.core.arrays import log10
from rnnviz.inspection.gradients import flow_of
from rnnviz.inspection.passes import unrolled
from rnnviz.training.torch_tools import seeded
from tests.inspection.cases import cases


@settings(max_examples=40, deadline=None, derandomize=True)
@given(cases([torch.float64]))
def test_the_gradient_agrees_with_autograd(case):
    x = case.padded.clone().requires_grad_()
    output = case.time_first(case.module(*case.arguments(x))[0])
    flows = {
        -1: rnnviz.gradient_flow(case.module, *case.arguments()),
        1: flow_of(unrolled(case.module, *case.arguments()), from_first=True),
    }
    for way, flow in flows.items():
        loss = sum(output[length - 1 if way < 0 else 0, b].sum() for b, length in enumerate(case.lengths))
        norms = torch.autograd.grad(loss, x, retain_graph=True)[0].norm(dim=2).numpy()
        expected = np.full_like(norms, np.nan)
        for b, length in enumerate(case.lengths):
            expected[:length, b] = norms[:length, b][::way]
        assert_allclose(flow.log10_gradient_by_sequence, log10(expected), atol=1e-9)
        assert_allclose(flow.log10_gradient, log10(np.nanmean(expected**2, axis=1)) / 2, atol=1e-9)


@pytest.mark.parametrize(("kind", "first"), [(nn.RNN, -366.06), (nn.GRU, -205.26), (nn.LSTM, -217.85)])
def test_a_thousand_steps_agree_with_the_flow_experiment(kind, first):
    with seeded(0):
        module, x = kind(32, 32), torch.randn(1000, 32)
    gradient = rnnviz.gradient_flow(module, x).log10_input_gradient
    assert gradient[0] == pytest.approx(first, abs=0.005)
    assert_allclose(
        gradient, rnnviz.run("flow", cell=kind.__name__.lower(), steps=1000).log10_input_gradient, atol=1e-3
    )


@pytest.mark.parametrize("w", [0.1, 10.0])
def test_two_layers_follow_the_closed_form_beyond_what_a_float_holds(w):
    """At rest each layer is h_t = w·h_{t−1} + x_t, and k + 1 paths of weight w^k lead k steps back."""
    module, k = nn.RNN(1, 1, 2, bias=False).double(), np.arange(500)
    module.load_state_dict(
        {name: torch.tensor([[w if "hh" in name else 1]], dtype=float) for name in module.state_dict()}
    )
    assert_allclose(rnnviz.gradient_flow(module, torch.zeros(500, 1)).log10_gradient, k * np.log10(w) + np.log10(k + 1))


def test_a_saturated_unit_still_has_a_slope():
    module = nn.RNN(1, 1, bias=False)
    module.load_state_dict({"weight_ih_l0": torch.ones(1, 1), "weight_hh_l0": torch.zeros(1, 1)})
    gradient = rnnviz.gradient_flow(module, torch.full((2, 1), 50.0)).log10_gradient
    assert_allclose(gradient, [log10(1 / np.cosh(50) ** 2), -np.inf])


def test_a_weight_that_is_not_a_number_gives_nan_without_a_warning():
    module = nn.LSTM(2, 3)
    module.weight_hh_l0.data[0, 0] = np.nan
    assert np.isnan(rnnviz.gradient_flow(module, torch.ones(4, 2)).log10_gradient).all()
