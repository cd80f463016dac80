"""Both units against PyTorch's cells, the chance of holding against a Markov chain, and the page's claims."""

from functools import cache, partial

import mpmath
import numpy as np
import pytest
import torch
from scipy.special import ndtr

import rnnviz
from rnnviz.lessons.dilemma import experiment as dilemma
from rnnviz.lessons.dilemma.experiment import LstmUnit, Settings, TanhUnit
from tests.every_lesson import board_of, charts_of
from tests.lessons.sentences import exactly, figures_in
from tests.reference import cell_with, unroll
from tests.seeds import assert_usually

BRIEF = {"steps": 2}
run = cache(partial(rnnviz.run, "dilemma"))


def by_pytorch(kind, settings):
    """state[t, trial] from t = 1, and each trial's ∂ last state / ∂ first state."""
    w, bias = settings.w, settings.forget_bias
    reads, biases = ([0.0, 0, 1, 0], [-bias, bias, 0, 50]) if kind == "lstm" else ([1.0], [0.0])
    column = np.array(reads)[:, None]
    tensors = {"weight_ih": column, "weight_hh": w * column, "bias_ih": biases, "bias_hh": np.zeros(len(reads))}
    first = torch.ones(dilemma.TRIALS, 1, dtype=torch.float64, requires_grad=True)
    x = torch.tensor(dilemma.inputs(settings))[..., None]
    h, c = unroll(cell_with(kind, tensors), x, (first.tanh() if kind == "lstm" else first, first))
    state = c if kind == "lstm" else h
    return state[..., 0].detach().numpy(), torch.autograd.grad(state[-1].sum(), first)[0].numpy()


@pytest.mark.parametrize(("kind", "prefix"), [("rnn", ""), ("lstm", "lstm_")])
@pytest.mark.parametrize("seed", range(3))
def test_each_unit_is_pytorchs_cell(kind, prefix, seed):
    w, noise, bias = np.random.default_rng(seed).uniform([0.2, 0.2, -3], [3, 1.5, 5])
    settings = Settings(w=w, noise=noise, forget_bias=bias, steps=12, seed=seed)
    result, (state, gradient) = vars(dilemma.run(settings)), by_pytorch(kind, settings)
    np.testing.assert_allclose(result[prefix + "state"][:, 1:], state.T[:20], rtol=1e-9)
    np.testing.assert_array_equal(result[prefix + "held"], [1, *(state > 0).mean(axis=1)])
    assert result[prefix + "log10_gradient"][-1] == pytest.approx(np.median(np.log10(gradient)), abs=1e-9)


@pytest.mark.parametrize("w", [0.5, 1.1, 1.4, 1.7])
def test_the_share_held_is_the_chance_that_a_markov_chain_gives(w):
    edges = np.linspace(-5, 5, 501)  # of a = w·h + x
    middles = (edges[1:] + edges[:-1]) / 2
    moves = np.diff(ndtr((edges - w * np.tanh(middles)[:, None]) / 0.3), axis=1)
    chances = np.diff(ndtr((edges - w) / 0.3))
    for _ in range(49):
        chances = chances @ moves
    chance = chances[middles > 0].sum()
    assert run(w=w).held[-1] == pytest.approx(chance, abs=3.5 * np.sqrt(chance * (1 - chance) / dilemma.TRIALS))


@pytest.mark.parametrize("w", [1.0001, 1.05, 2, 3])
def test_above_1_there_are_three_fixed_points_and_the_outer_ones_attract(w):
    for unit, inner in ((TanhUnit(w), lambda s: s), (LstmUnit(w, 8), mpmath.tanh)):
        root = float(mpmath.findroot(lambda s, inner=inner: mpmath.tanh(w * inner(s)) / s - 1, (1e-3, 1), "bisect"))
        fixed = dilemma.fixed_points(unit)
        np.testing.assert_allclose(fixed, [-root, 0, root], rtol=1e-5)
        assert (unit.step(fixed, 0)[1] < 1).tolist() == [True, False, True]


@pytest.mark.parametrize("w", [0, 0.8, 1])
def test_up_to_1_there_is_only_0(w):
    result = run(w=w, steps=1)
    assert result.fixed_points.tolist() == result.lstm_fixed_points.tolist() == [0]
    assert "a bit fades" in board_of("dilemma", w=w)["sentence"]


def test_the_cobweb_bounces_between_the_diagonal_and_the_map():
    web = charts_of(board_of("dilemma", steps=2))["rnn"]["data"][2]
    a, b, c = 0.1, np.tanh(0.2), np.tanh(2 * np.tanh(0.2))
    np.testing.assert_allclose([web["x"][:5], web["y"][:5]], [[a, a, b, b, c], [a, b, b, c, c]], atol=1e-4)


def test_the_sweep_is_the_lesson_at_each_weight():
    sweep, result = dilemma.tradeoff_plan(Settings(steps=20)).run(), run(w=1.2, steps=20)
    assert sweep.held[:, 12].tolist() == [result.held[-1], result.lstm_held[-1]]
    assert sweep.log10_gradient[:, 12].tolist() == [result.log10_gradient[-1], result.lstm_log10_gradient[-1]]


def test_a_firm_hold_loses_the_gradient_and_a_light_one_loses_the_bit():
    def claim(seed):
        firm, light = run(seed=seed), run(w=1.1, seed=seed)
        gradients = firm.log10_gradient[-1] < -30 < -10 < light.log10_gradient[-1]
        return gradients and firm.held[-1] > 0.99 and light.held[-1] < 0.6

    assert_usually(claim)


@pytest.mark.parametrize(
    ("query", "remembers", "learns"),
    [({}, True, False), ({"w": 1.1}, False, False), ({"w": 1.1, "steps": 20, "noise": 0}, True, True)],
)
def test_the_verdicts_follow_the_result(query, remembers, learns):
    panels = board_of("dilemma", view="tanh", **query)["panels"]
    assert ["Yes" in panel["title"] for panel in panels] == [remembers, learns]


def test_no_weight_lets_the_tanh_unit_do_both_and_every_weight_lets_the_lstm():
    def claim(seed):
        sweep = dilemma.tradeoff_plan(Settings(seed=seed)).run()
        (held, lstm_held), (gradient, lstm_gradient) = sweep.held, sweep.log10_gradient
        return gradient[held >= 0.99].max() < -20 and (lstm_held == 1).all() and lstm_gradient.min() > -0.2

    assert_usually(claim, seeds=3)


def test_an_lstm_with_half_open_gates_has_the_dilemma_too():
    def claim(seed):
        sweep = dilemma.tradeoff_plan(Settings(forget_bias=0, seed=seed)).run()
        return sweep.log10_gradient[1, sweep.held[1] >= 0.99].max() < -6

    assert_usually(claim, seeds=3)


def test_the_lstms_gradient_lasts_about_as_long_as_its_forget_gate_says():
    steps = round(1 / (1 - LstmUnit(2, 5).forget))
    assert_usually(lambda seed: 1 / np.e < 10 ** run(steps=steps, seed=seed).lstm_log10_gradient[-1] < 0.5, seeds=3)


def test_the_sentence_names_the_best_reliable_weight_or_says_that_there_is_none():
    sweep = dilemma.tradeoff_plan(Settings()).run()
    least = sweep.w[sweep.held[0] >= 0.99][0]
    assert f"(w = {least:g}), and the LSTM" in board_of("dilemma", view="tradeoff")["sentence"]
    assert "tanh unit <b>has no such w" in board_of("dilemma", view="tradeoff", noise=1.5, steps=10)["sentence"]


@pytest.mark.parametrize("w", [0, 0.5, 1])
@pytest.mark.parametrize("view", ["noise", "tradeoff"])
def test_a_bit_that_fades_without_noise_is_not_counted_as_held(view, w):
    state = 1
    for _ in range(50):
        state = np.tanh(w * state)
    board = board_of("dilemma", view=view, w=w, noise=0)
    said = board["sentence" if view == "noise" else "note"]
    assert "%" not in said and any(figure.is_among(exactly([state])) for figure in figures_in(said))
    assert "%" not in dilemma.summary(Settings(w=w, noise=0), run(w=w, noise=0))


def test_without_noise_a_bit_is_held_only_where_there_are_two_resting_places():
    assert "100.0%" in board_of("dilemma", view="noise", w=1.05, noise=0)["sentence"]
    for curve in charts_of(board_of("dilemma", view="tradeoff", noise=0))["held"]["data"]:
        assert curve["y"] == [1 if w > 1 else None for w in curve["x"]]
