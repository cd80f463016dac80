"""The lesson's maths against PyTorch, and the claims of its guide."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import rnnviz
from rnnviz.charts.limits import ROUNDS_AWAY
from rnnviz.lectures.guides import guide_of
from rnnviz.lessons.lstm import experiment
from rnnviz.lessons.lstm.experiment import UNITS, Settings
from tests.seeds import assert_usually

each_seed = pytest.mark.parametrize("seed", range(5))


def tensor(values):
    return torch.tensor(np.asarray(values), dtype=torch.float64, requires_grad=True)


def random_settings(seed):
    dice = np.random.default_rng(seed)
    gates = {f"{name}_gate": dice.uniform() for name in ("forget", "input", "output", "update")}
    values = {name: dice.uniform(-1, 1) for name in ("candidate", "c_prev", "h_prev")}
    return Settings(**gates, **values, steps=dice.integers(1, 40), w=dice.uniform(0, 3), seed=seed)


def run(**given):
    return rnnviz.run("lstm", **given)


@each_seed
def test_the_hand_set_lstm_and_its_highway_match_pytorch(seed):
    s = random_settings(seed)
    result, zeros = run(**dict(s)), torch.zeros(4, 1, dtype=torch.float64)
    i, f, o = tensor([s.input_gate, s.forget_gate, s.output_gate]).logit()
    bias = torch.stack([i, f, tensor(s.candidate).atanh(), o])
    states = [(tensor([[0.3]]), tensor([[s.c_prev]]))]
    for _ in range(s.steps):
        states.append(torch.lstm_cell(tensor([[1.0]]), states[-1], zeros, zeros, bias, 0 * bias))
    assert_allclose([result.hidden_state, result.cell_state], [each.item() for each in states[1]])
    left = torch.autograd.grad(states[-1][1], [c for _, c in states])
    assert_allclose(10**result.log10_lstm_path, [each.item() for each in left])
    assert_allclose(result.lstm_factors, s.forget_gate)  # whatever the other gates are


@each_seed
def test_the_hand_set_gru_matches_pytorch_and_passes_back_its_update_gate(seed):
    s = random_settings(seed)
    h_prev, zeros = tensor([[s.h_prev]]), torch.zeros(3, 1, dtype=torch.float64)
    bias = torch.stack([tensor(0.7), tensor(s.update_gate).logit(), tensor(s.candidate).atanh()])
    h = torch.gru_cell(tensor([[1.0]]), h_prev, zeros, zeros, bias, 0 * bias)
    assert_allclose(run(**dict(s)).gru_state, h.item())
    assert_allclose(torch.autograd.grad(h, h_prev)[0].item(), s.update_gate)


@each_seed
def test_the_plain_rnns_path_matches_autograd(seed):
    s, hs = random_settings(seed), [tensor(0.0)]
    for x in np.random.default_rng(seed).standard_normal(s.steps):
        hs.append(torch.tanh(s.w * hs[-1] + x))
    assert_allclose(10 ** run(**dict(s)).log10_rnn_path, [each.item() for each in torch.autograd.grad(hs[-1], hs)])


@pytest.mark.parametrize(("seed", "bias", "steps"), [(0, 0, 50), (1, -2, 100), (2, 3, 30), (3, 6, 100), (4, 1, 1)])
def test_the_whole_gradient_and_the_direct_path_match_autograd(seed, bias, steps):
    p, xs = experiment.untrained_lstm(bias, steps, seed)
    w, b = (tensor(np.concatenate([p[f"{kind}_{gate}"] for gate in "ifgo"])) for kind in "Wb")

    def log10_gradients(passed_on):
        h, cs = tensor(np.zeros((1, UNITS))), [tensor(np.zeros((1, UNITS)))]
        for x in xs:
            h, c = torch.lstm_cell(tensor([x]), (passed_on(h), cs[-1]), w[:, UNITS:], w[:, :UNITS], b, 0 * b)
            cs.append(c)
        return [each.square().mean().sqrt().log10().item() for each in torch.autograd.grad(cs[-1].sum(), cs[1:])]

    result = run(forget_bias=bias, steps=steps, seed=seed)
    assert_allclose(result.log10_whole_gradient, log10_gradients(lambda h: h), atol=1e-9)
    assert_allclose(result.log10_forget_product, log10_gradients(torch.Tensor.detach), atol=1e-9)


@pytest.mark.parametrize("g", [-1, 0.25, 1])
def test_gates_at_their_ends_keep_store_read_and_erase(g):
    def step(f, i, o):
        return experiment.lstm_step(Settings(forget_gate=f, input_gate=i, output_gate=o, candidate=g, c_prev=2))

    assert step(1, 0, 0) == (0, 2)
    assert step(1, 1, 0) == pytest.approx((0, 2 + g))
    assert step(1, 0, 1) == pytest.approx((np.tanh(2), 2))
    assert step(0, 0, 1) == (0, 0)
    assert step(0, 1, 0) == pytest.approx((0, g))
    assert run(forget_gate=0, candidate=g).log10_lstm_path[0] == -np.inf
    assert not run(forget_gate=1, candidate=g, steps=100).log10_lstm_path.any()


def rnn_left(**given):
    return experiment.log10_left(experiment.rnn_factors(Settings(**given)))[0]


def test_the_highway_opens_with_more_gradient_than_the_rnn():
    assert_usually(lambda seed: rnn_left(seed=seed) < np.log10(0.95**6 / 1.5))


def test_no_weight_saves_the_rnn_over_fifty_steps_and_a_large_one_saturates_it():
    def claim(seed):
        slopes = experiment.rnn_factors(Settings(steps=50, w=3, seed=seed)) / 3
        best = max(rnn_left(steps=50, w=w, seed=seed) for w in np.linspace(0, 3, 61))
        return best < ROUNDS_AWAY and np.median(slopes) < 0.05

    assert_usually(claim)


def test_the_whole_gradient_rises_with_the_highway_and_both_vanish_at_bias_0():
    def claim(seed):
        product, whole = np.array([experiment.whole_gradient(bias, 50, seed) for bias in (-2, 0, 2, 3, 6)])[..., 0].T
        rising = (np.diff(product) > 0).all() and (np.diff(whole) > 0).all() and (whole > product).all()
        return rising and product[1] + 2 < whole[1] < ROUNDS_AWAY and product[3] > -2

    assert_usually(claim)


def test_the_closing_questions_answer():
    left = 10 ** run(forget_gate=0.9, input_gate=0.5, output_gate=0, steps=20).log10_lstm_path[0]
    assert round(left, 2) == 0.12


def test_the_first_screen_has_the_syllabuss_terms():
    first = guide_of("lstm").steps[0]
    words = " ".join((first.text + first.afterwards).split())
    assert "cell state" in words and "gradient highway" in words
