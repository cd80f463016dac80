"""A fault is flagged in a model built to have it. Whatever depends on the task is only measured."""

import os

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn

from rnnviz.core.notation import from_log10
from rnnviz.inspection import inputs
from rnnviz.inspection.diagnosis import diagnose
from rnnviz.inspection.model_files import read_model
from rnnviz.lessons.workbench import experiment as workbench
from rnnviz.prediction import datasets
from rnnviz.prediction.predictor import Predictor
from rnnviz.prediction.saved import to_bytes
from rnnviz.prediction.streams import Scaling
from tests.inspection.saving import made, opened

TEN_SEEDS = bool(os.environ.get("TEN_SEEDS"))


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


def measured(module, scale=1):
    return {finding.name: finding for finding in report(module, scale).findings}


def flagged(module, scale=1):
    return {finding.name: finding for finding in report(module, scale).findings if finding.flagged}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [nn.RNN, nn.GRU, nn.LSTM])
def test_a_healthy_model_has_nothing_flagged(kind, seed):
    findings = report(healthy(kind, seed)).findings
    assert len(findings) == 6 - (kind is nn.RNN) and not any(finding.flagged for finding in findings)


def own_data(name):
    rng = np.random.default_rng(0)
    if name == "words":
        words = rng.choice(["the", "a", "river", "stone", "grinds", "grain", "slowly", "over"], (300, 9))
        return datasets.read("words.txt", "".join(" ".join(row) + ".\n" for row in words).encode())
    if name == "walk":
        return datasets.read("walk.csv", "\n".join(map(str, 500 + rng.normal(0.2, 1, 300).cumsum())).encode())
    return datasets.example(name)


@pytest.mark.parametrize(
    ("data", "cell"),
    [(data, cell) for data in ("series", "text", "words", "walk") for cell in ("lstm", "gru", "rnn")]
    if TEN_SEEDS
    else [("series", "lstm"), ("text", "lstm"), ("words", "lstm"), ("walk", "rnn")],
)
def test_what_rnnviz_trains_at_its_defaults_has_nothing_flagged(data, cell):
    for seed in range(10 if TEN_SEEDS else 2):
        findings = workbench.examined(workbench.Repeated(cell=cell, seed=seed), own_data(data)).run().report.findings
        assert len(findings) >= 5 and not [finding for finding in findings if finding.flagged]


@pytest.mark.parametrize("batch_first", [True, False])
def test_a_sine_model_gets_no_flag_and_no_advice_even_if_its_forward_is_wrong(batch_first):
    """Only `forward` holds a wrong batch_first, so the report can do no more than give the call that finds it."""
    lstm, head = made(nn.LSTM, 1, 16, batch_first=batch_first), made(nn.Linear, 16, 1)
    wave = torch.sin(0.4 * torch.arange(25.0) + torch.arange(32.0)[:, None])[..., None]
    model = nn.ModuleDict({"lstm": lstm, "fc": head}).requires_grad_()
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(40):
        optimizer.zero_grad()
        nn.functional.mse_loss(head(lstm(wave[:, :-1])[0][:, -1]), wave[:, -1]).backward()
        optimizer.step()
    made_report = diagnose(opened(model.state_dict()), inputs.Input(wave[0].numpy(), ""))
    assert not any(finding.flagged or "start the bias" in finding.text for finding in made_report.findings)
    assert made_report.check_call == "print(rnnviz.check(model, x, y, loss_fn))"


def test_a_short_reach_and_a_low_forget_bias_are_measurements():
    module = made(nn.LSTM, 3, 16)
    found = measured(module)
    assert not flagged(module) and found["reach"].value < 20
    assert found["forget_bias"].value == pytest.approx((module.bias_ih_l0 + module.bias_hh_l0)[16:32].mean())


@pytest.mark.parametrize(("pads", "value"), [(100, 0), (100, -1), (2, 0), (0, 0)])
def test_rows_that_look_like_padding_are_counted_and_the_call_gets_the_lengths(pads, value):
    x = np.r_[np.random.default_rng(0).normal(1, 0.3, (8, 1)), np.full((pads, 1), value)]
    made_report = diagnose(opened(made(nn.LSTM, 1, 16).state_dict()), inputs.Input(x, ""))
    first = made_report.findings[0]
    assert not first.flagged and (first.name == "padding") == ("lengths=" in made_report.check_call) == (pads > 2)
    assert pads <= 2 or (first.value == 100 and "last 100 of 108 rows" in first.text)


@pytest.mark.parametrize(
    ("w", "name", "value", "faults"),
    [
        (0.5, "reach", 9, []),
        (1.1, "explosion", 79 * np.log10(1.1), []),
        (2, "explosion", 79 * np.log10(2), ["explosion"]),
    ],
)
def test_a_multiple_of_the_identity_at_rest_follows_the_closed_form(w, name, value, faults):
    module = made(nn.RNN, 3, 4, bias=False)
    module.weight_hh_l0[:] = w * torch.eye(4)
    found = measured(module, scale=0)
    assert (found[name].value, found["spectrum"].value) == pytest.approx((value, w))
    assert list(flagged(module, scale=0)) == faults


def test_a_gradient_that_grows_from_nothing_to_next_to_nothing_is_not_an_explosion():
    module = made(nn.RNN, 3, 4, bias=False)
    module.weight_hh_l0[:], module.weight_ih_l0[:] = 1.2 * torch.eye(4), 1e-20
    found = flagged(module, scale=0)
    assert list(found) == ["reach"] and found["reach"].title == "Almost no gradient"
    assert f"at most {from_log10(np.log10(4e-20 * 3**0.5 * 1.2**79), 2)} " in found["reach"].text


def test_the_direction_that_reaches_less_far_is_found():
    module = healthy(nn.LSTM, bidirectional=True)
    assert measured(module)["reach"].value > 20
    module.bias_ih_l0_reverse[16:32] = -3
    assert "steps forward" in measured(module)["reach"].text and measured(module)["reach"].value < 20


@pytest.mark.parametrize(("block", "bias", "gate"), [(0, 9, "input gate"), (1, -9, "forget gate"), (2, 9, "candidate")])
def test_a_saturated_gate_is_named_with_its_layer(block, bias, gate):
    module = healthy(nn.LSTM, num_layers=2)
    module.bias_ih_l1[16 * block :][:12] = bias
    assert f"The {gate} in layer 1 is flat for 75%" in measured(module)["saturation"].text and not flagged(module)


def test_an_open_forget_gate_is_not_counted_as_flat():
    module = healthy(nn.LSTM)
    module.bias_ih_l0[16:32] = 9
    assert measured(module)["saturation"].value < 0.1


def test_a_large_input_is_a_fault_only_where_it_makes_the_units_flat():
    module = healthy(nn.RNN)
    assert flagged(module, scale=1000)["input"].value == pytest.approx(1000, rel=0.2)
    module.weight_ih_l0[:] /= 1000
    assert not flagged(module, scale=1000) and "input" in measured(module, scale=1000)


def test_a_model_that_scales_its_input_is_not_told_to_scale_it():
    network = read_model(to_bytes(made(Predictor, Scaling(5, 2), "lstm", 8))).network()
    first = diagnose(network, inputs.from_file(network, b"900\n-700\n800\n6\n")).findings[0]
    assert (first.name, first.flagged) == ("input", False) and "outside the range" in first.text


def test_dead_relus_are_counted():
    module = made(nn.RNN, 3, 16, nonlinearity="relu")
    assert measured(module)["dead"].value == 0
    module.bias_ih_l0[:8] = -50
    assert "8 of 16 units" in measured(module)["dead"].text and not flagged(module)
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
