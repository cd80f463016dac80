import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import rnnviz
from rnnviz.lessons.scalar import experiment as scalar
from tests.reference import printed_as

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def log10_gradient(**given):
    return rnnviz.run("scalar", **given).log10_gradient


@pytest.mark.parametrize(
    ("w", "row"),
    [
        (0.5, "0.0625 1.907e-06 1.776e-15"),
        (0.9, "0.6561 1.351e-01 5.726e-03"),
        (1.0, "1.0000 1.000e+00 1.000e+00"),
        (1.1, "1.4641 6.116e+00 1.067e+02"),
        (2.0, "16.0000 5.243e+05 5.629e+14"),
    ],
)
def test_the_linear_table_which_counts_from_h1(w, row):
    for steps, figure in zip((5, 20, 50), row.split(), strict=True):
        assert printed_as(10 ** log10_gradient(w=w, steps=steps)[steps - 1], figure) == figure


@pytest.mark.parametrize(
    ("w", "steps", "figure"), [(0.5, 5, "0.03125"), (1, 5, "1.0000"), (1.5, 5, "7.59"), (1.5, 20, "3325")]
)
def test_the_exam_cases_which_count_from_h0(w, steps, figure):
    assert printed_as(10 ** log10_gradient(w=w, steps=steps)[steps], figure) == figure


@pytest.mark.parametrize(
    ("w", "skip", "row"),
    [
        (0.9, 0, "0.3031 1.066e-02 1.823e-04"),
        (1.1, 50, "1.3783 4.979e-02 1.477e-03"),
        (2.0, 100, "5.1259 1.806e-12 4.013e-36"),
        (1.0, 0, "0.4277 9.636e-03 1.199e-03"),
    ],
)
def test_the_tanh_table(w, skip, row):
    for steps, figure in zip((5, 20, 50), row.split(), strict=True):
        assert printed_as(10 ** log10_gradient(w=w, steps=steps, activation="tanh", skip=skip)[steps], figure) == figure


@quick
@given(
    w=st.integers(-300, 300).filter(bool).map(lambda hundredths: hundredths / 100),
    steps=st.integers(1, 30),
    activation=st.sampled_from(["linear", "tanh"]),
    noise=st.sampled_from([0, 0.1, 1]),
    seed=st.integers(0, 1000),
    skip=st.integers(0, 200),
)
def test_states_factors_and_gradients_match_autograd(w, steps, activation, noise, seed, skip):
    h = [torch.zeros((), dtype=torch.float64, requires_grad=True)]
    for x in noise * np.random.RandomState(seed).randn(skip + steps)[skip:]:
        h.append(torch.tanh(w * h[-1] + x) if activation == "tanh" else w * h[-1] + x)
    gradient = torch.stack(torch.autograd.grad(h[-1], h)).numpy()
    result = rnnviz.run("scalar", w=w, steps=steps, activation=activation, noise=noise, seed=seed, skip=skip)
    np.testing.assert_allclose(result.state, torch.stack(h).detach(), rtol=1e-7)
    np.testing.assert_allclose(result.factor, gradient[:-1] / gradient[1:], rtol=1e-7)
    np.testing.assert_allclose(result.log10_gradient, np.log10(np.abs(gradient[::-1])), atol=1e-7)


@pytest.mark.parametrize("activation", ["linear", "tanh"])
def test_the_map_over_w_and_t_agrees_with_single_runs(activation):
    weights = np.array([-2, 0, 0.5, 1.1])
    table = scalar.from_start(scalar.Settings(activation=activation, skip=3), weights, 12)
    singly = [[log10_gradient(w=w, steps=t, activation=activation, skip=3)[-1] for w in weights] for t in range(1, 13)]
    np.testing.assert_allclose(table, singly, atol=1e-12)


@pytest.mark.parametrize("activation", ["linear", "tanh"])
def test_a_weight_of_zero_passes_no_gradient(activation):
    assert log10_gradient(w=0, steps=3, activation=activation).tolist() == [0, -np.inf, -np.inf, -np.inf]


def test_one_step_is_one_factor():
    np.testing.assert_allclose(10 ** log10_gradient(w=-0.5, steps=1), [1, 0.5])


@pytest.mark.parametrize("w", [0.4, 3, -3])
def test_gradients_that_no_float_holds_keep_their_digits(w):
    computed = log10_gradient(w=w, steps=1000)[-1]
    assert abs(computed) > 324
    assert computed == pytest.approx(1000 * np.log10(abs(w)), abs=1e-9)


def test_a_state_that_rounds_to_one_still_passes_a_gradient():
    result = rnnviz.run("scalar", w=3, steps=1000, activation="tanh", noise=10)
    assert np.abs(result.state).max() == 1
    assert np.isfinite(result.log10_gradient).all()


@pytest.mark.parametrize("seed", range(10))
def test_with_tanh_a_large_weight_saturates_the_state_and_the_gradient_vanishes(seed):
    result = rnnviz.run("scalar", w=2, activation="tanh", seed=seed)
    assert abs(result.state[-1]) > 0.9
    assert result.log10_gradient[-1] < -20


def test_without_noise_tanh_never_saturates():
    result = rnnviz.run("scalar", w=2, activation="tanh", noise=0)
    assert not result.state.any()
    assert 10 ** result.log10_gradient[-1] == pytest.approx(2**50)
