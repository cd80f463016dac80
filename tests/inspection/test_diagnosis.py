"""Each finding is flagged for a model built to have its fault, and for no healthy one."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn

from rnnviz.core.notation import from_log10
from rnnviz.inspection import inputs
from rnnviz.inspection.diagnosis import diagnose
from tests.inspection.saving import made, opened


def healthy(kind, seed=0, **options):
    """An orthogonal RNN driven gently, or a gated cell with a forget bias of 2."""
    module = made(kind, 3, 16, seed=seed, **options)
    for name, tensor in module.named_parameters():
        if kind is nn.RNN and name.startswith("weight_hh"):
            nn.init.orthogonal_(tensor, generator=torch.Generator().manual_seed(seed))
        elif kind is nn.RNN:
            tensor *= 0.1
        elif name.startswith("bias"):
            tensor[16:32] = 1
    return module


def report(module, scale=1):
    network = opened(module.state_dict(), nonlinearity=getattr(module, "nonlinearity", ""))
    return diagnose(network, inputs.Input(scale * inputs.noise(network, 80).x, "noise"))


def flagged(module, scale=1):
    return {finding.name: finding for finding in report(module, scale).findings if finding.flagged}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [nn.RNN, nn.GRU, nn.LSTM])
def test_a_healthy_model_has_nothing_flagged(kind, seed):
    findings = report(healthy(kind, seed)).findings
    assert len(findings) == 6 - (kind is nn.RNN) and not any(finding.flagged for finding in findings)


def test_a_default_lstm_forgets_and_its_gradient_vanishes():
    module = made(nn.LSTM, 3, 16)
    found = flagged(module)
    assert {name: finding.lesson for name, finding in found.items()} == {"reach": "flow", "forget_bias": "memory"}
    assert found["forget_bias"].value == pytest.approx((module.bias_ih_l0 + module.bias_hh_l0)[16:32].mean())


@pytest.mark.parametrize(("w", "name", "value"), [(0.5, "reach", 9), (2.0, "explosion", 79 * np.log10(2))])
def test_a_multiple_of_the_identity_at_rest_follows_the_closed_form(w, name, value):
    module = made(nn.RNN, 3, 4, bias=False)
    module.weight_hh_l0[:] = w * torch.eye(4)
    found = flagged(module, scale=0)
    assert {name: finding.value for name, finding in found.items()} == pytest.approx({name: value, "spectrum": w})


def test_a_gradient_that_grows_from_nothing_to_next_to_nothing_is_not_an_explosion():
    module = made(nn.RNN, 3, 4, bias=False)
    module.weight_hh_l0[:], module.weight_ih_l0[:] = 1.2 * torch.eye(4), 1e-20
    found = flagged(module, scale=0)
    assert list(found) == ["reach"] and found["reach"].title == "Almost no gradient"
    assert f"at most {from_log10(np.log10(4e-20 * 3**0.5 * 1.2**79), 2)} " in found["reach"].text


def test_the_direction_that_reaches_less_far_is_found():
    module = healthy(nn.LSTM, bidirectional=True)
    assert not flagged(module)
    module.bias_ih_l0_reverse[16:32] = -3
    assert "steps forward" in flagged(module)["reach"].text


@pytest.mark.parametrize(("block", "bias", "gate"), [(0, 9, "input gate"), (1, -9, "forget gate"), (2, 9, "candidate")])
def test_a_saturated_gate_is_named_with_its_layer(block, bias, gate):
    module = healthy(nn.LSTM, num_layers=2)
    module.bias_ih_l1[16 * block :][:12] = bias
    assert f"The {gate} in layer 1 is flat for 75%" in flagged(module)["saturation"].text


def test_an_open_forget_gate_is_not_a_fault():
    module = healthy(nn.LSTM)
    module.bias_ih_l0[16:32] = 9
    assert "saturation" not in flagged(module)


def test_unscaled_input_saturates_tanh():
    found = flagged(healthy(nn.RNN), scale=1000)
    assert found["saturation"].lesson == "dilemma" and found["input"].value == pytest.approx(1000, rel=0.2)


def test_dead_relus_are_counted():
    module = made(nn.RNN, 3, 16, nonlinearity="relu")
    assert "dead" not in flagged(module)
    module.bias_ih_l0[:8] = -50
    assert "8 of 16 units" in flagged(module)["dead"].text
    module.bias_ih_l0[:] = -50
    assert flagged(module)["reach"].title == "No gradient"


def test_a_state_that_overflows_is_found_at_its_step():
    module = made(nn.RNN, 3, 4, nonlinearity="relu")
    module.load_state_dict({name: torch.zeros_like(tensor) for name, tensor in module.state_dict().items()})
    module.weight_hh_l0[:], module.bias_ih_l0[:] = 10 * torch.eye(4), 1  # h = 1, 11, 111, …
    assert flagged(module)["overflow"].value == 40


def test_non_finite_weights_come_first_and_alone():
    module = healthy(nn.GRU)
    module.weight_hh_l0[40, :3] = torch.tensor([np.nan, np.inf, -np.inf])
    (finding,) = report(module).findings
    assert (finding.flagged, finding.value, finding.lesson) == (
        True,
        3,
        "pitfalls",
    ) and "`weight_hh_l0`" in finding.text


@pytest.mark.filterwarnings("ignore:LSTM with projections")
def test_a_gated_cells_spectrum_is_that_of_its_candidates_loop():
    module = made(nn.LSTM, 3, 16, proj_size=4)
    expected = torch.linalg.eigvals(module.weight_hr_l0 @ module.weight_hh_l0[32:48]).abs()
    assert_allclose(sorted(abs(report(module).spectra[0])), sorted(expected), rtol=1e-4)
