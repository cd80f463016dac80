"""The chain's drawing, and the claims of the guide."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.lessons.scalar import experiment
from rnnviz.lessons.scalar.experiment import Settings
from rnnviz.serving.stops import slider_values
from tests.arithmetic import checked
from tests.lessons.scalar.test_arithmetic import scalar
from tests.lessons.veiled import shown_board
from tests.seeds import assert_usually


def drawn(part, which="svg", **query):
    (panel,) = shown_board("scalar", view="chain", **query)["panels"]
    return ElementTree.fromstring(panel[which]).find(f"*[@data-part='{part}']")


def bars(**query):
    return np.array([float(bar.get("height")) for bar in drawn("bars", **query).findall("{*}rect")])


@pytest.mark.parametrize("w", [0.5, 1, 1.5, -1.2])
def test_the_bars_are_on_a_linear_axis(w):
    heights = bars(w=w, steps=5)
    assert heights / heights[-1] == pytest.approx(abs(w) ** np.arange(5, -1, -1), rel=0.01)


def test_the_first_bar_grows_all_the_way_as_w_is_dragged_up():
    assert (np.diff([bars(w=w, steps=5)[0] for w in experiment.WEIGHTS if w >= 0.2]) > 0).all()


def test_a_drag_has_a_board_for_every_position_of_the_slider():
    spec = Settings.specs()["w"]
    assert not spec.step and slider_values(spec) == list(spec.stops)


@pytest.mark.parametrize("which", ["svg", "narrow"])
def test_the_product_under_the_chain_works_out(which):
    found = 0
    for seed in range(40):
        line = drawn("product", which, **scalar(np.random.default_rng(seed)))[0]
        found += checked(re.sub("vanishing|steady|exploding", "", "".join(line.itertext())))
    assert found >= 10


def test_the_exam_case_is_written_out():
    line = "".join(drawn("product", w=0.5, steps=5).itertext())
    assert "0.5 × 0.5 × 0.5 × 0.5 × 0.5 = 0.5⁵ = 0.03125" in line and line.endswith("vanishing")


def test_the_longer_the_sequence_the_closer_w_must_be_to_1():
    weights = np.array(experiment.WEIGHTS)
    usable = np.abs(experiment.from_start(Settings(), weights, 400)[[9, 49, 399]]) < 7
    assert (np.diff(usable.sum(axis=1)) < 0).all() and list(weights[usable[-1]]) == [-1, 1]


def test_tanh_makes_every_factor_smaller_so_that_even_w_1_vanishes():
    def claim(seed):
        result = rnnviz.run("scalar", w=1, activation="tanh", noise=0.3, seed=seed)
        return (result.factor < 1).all() and result.log10_gradient[-1] < -3

    assert_usually(claim)


@pytest.mark.parametrize("activation", ["linear", "tanh"])
@pytest.mark.parametrize("seed", range(4))
def test_the_product_of_two_units_is_autograds_and_keeps_its_bound(activation, seed):
    w = np.random.default_rng(seed).uniform(-3, 3)
    weights, _, norms = experiment.two_units(Settings(w=w, activation=activation, noise=0.3, seed=seed), 5)
    h = [torch.zeros(2, dtype=torch.float64, requires_grad=True)]
    for x in torch.tensor(0.3 * np.random.RandomState(seed).randn(5, 2)):
        a = torch.tensor(weights) @ h[-1] + x
        h.append(a.tanh() if activation == "tanh" else a)
    rows = [torch.stack(torch.autograd.grad(h[-1][unit], h, retain_graph=True)) for unit in (0, 1)]
    np.testing.assert_allclose(norms, torch.linalg.matrix_norm(torch.stack(rows, dim=1), 2), rtol=1e-9)
    assert np.linalg.norm(weights, 2) == pytest.approx(abs(w)) and norms[0] <= abs(w) ** 5 * (1 + 1e-12)


def test_with_a_norm_above_1_the_product_can_grow():
    assert_usually(lambda seed: experiment.two_units(Settings(w=1.5, activation="tanh", seed=seed), 5)[2][0] > 1)


def test_the_closing_question():
    assert 10 ** rnnviz.run("scalar", w=0.5, steps=4).log10_gradient[-2:] == pytest.approx([0.125, 0.0625])
