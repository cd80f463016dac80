"""The product against autograd and against mpmath, and the page's claims over seeds."""

from functools import cache, partial

import mpmath
import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.lessons.jacobians import experiment as jacobians
from rnnviz.lessons.jacobians import plane
from rnnviz.lessons.jacobians.experiment import GAINS, Settings
from rnnviz.models import matrices
from tests.every_lesson import board_of
from tests.seeds import assert_usually

BRIEF = {"steps": 4, "hidden": 3}
ACTIVATIONS = {"linear": lambda a: a, "tanh": torch.tanh, "relu": torch.relu}
run = cache(partial(rnnviz.run, "jacobians"))


def factors(result):
    return result.slope[:, :, None] * result.weights


def by_mpmath(result, digits):
    """log10 of the singular values. The product is in whole numbers, which is far quicker than mpmath's matrices."""
    product, exponent = np.eye(len(result.weights), dtype=int).astype(object), 0
    whole = np.frompyfunc(lambda value: int(value * 2.0**300), 1, 1)
    for slope in result.slope:
        product = whole(slope)[:, None] * (whole(result.weights) @ product)
        spare = max(0, np.abs(product).max().bit_length() - 4 * digits)
        product, exponent = product >> spare, exponent + spare - 600
    with mpmath.workdps(digits):
        values = mpmath.svd_r(mpmath.matrix(product.tolist()), compute_uv=False)
        return np.array([float(mpmath.log10(mpmath.ldexp(value, exponent))) for value in values])


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("matrix", matrices.MATRIX_LABELS)
def test_the_product_and_its_singular_values_are_autograds(matrix, activation):
    settings = Settings(matrix=matrix, activation=activation, hidden=7, steps=6, gain=1.3, seed=2)
    result = jacobians.plan(settings).run()
    n = len(result.weights)
    x = torch.tensor(0.3 * np.random.default_rng([2, 1]).standard_normal((6, n)))

    def last_state(h):
        for x_t in x:
            h = ACTIVATIONS[activation](torch.tensor(result.weights) @ h + x_t)
        return h

    expected = torch.autograd.functional.jacobian(last_state, torch.zeros(n, dtype=torch.float64))
    np.testing.assert_allclose(np.linalg.multi_dot(factors(result)[::-1]), expected, rtol=1e-9, atol=1e-13)
    values = torch.linalg.svdvals(expected)
    np.testing.assert_allclose(10 ** result.log10_singular_values[-1], values, rtol=1e-9, atol=1e-13)
    quick = jacobians.growth_plan(settings, [0.4, 1.3], 100).run()
    np.testing.assert_allclose(quick.log10_largest[1], result.log10_singular_values[:, 0], atol=1e-12)
    assert quick.norm[1] == pytest.approx(torch.linalg.matrix_norm(torch.tensor(result.weights), 2).item())


@pytest.mark.parametrize(
    ("given", "spread"),
    [
        ({"hidden": 8}, 309),  # past float64's range
        ({"hidden": 4, "gain": 3, "noise": 3}, 700),  # and past its range twice over
        ({"hidden": 6, "matrix": "nonnormal", "activation": "linear", "gain": 0.9}, 20),
        ({"hidden": 6, "matrix": "identity", "gain": 3, "noise": 3}, 20),
        ({"hidden": 3, "matrix": "unitary"}, 20),
    ],
)
def test_every_singular_value_agrees_with_mpmath_after_500_steps(given, spread):
    result = run(steps=500, **given)
    values = result.log10_singular_values[-1]
    assert np.ptp(values) > spread
    np.testing.assert_allclose(values, by_mpmath(result, int(np.ptp(values)) + 50), rtol=0, atol=1e-10)


def test_the_plain_product_has_lost_the_small_ones_by_then():
    result, product = run(steps=500, hidden=8), np.eye(8)
    for factor in factors(result):
        product = factor @ product
    plain, true = np.linalg.svd(product, compute_uv=False), result.log10_singular_values[-1]
    assert np.log10(plain[0]) == pytest.approx(true[0])
    assert all(value == 0 or np.log10(value) > exact + 10 for value, exact in zip(plain[4:], true[4:], strict=True))


@pytest.mark.parametrize("matrix", matrices.MATRIX_LABELS)
def test_relu_leaves_exact_zeros_where_mpmath_finds_nothing(matrix):
    result = run(matrix=matrix, activation="relu", hidden=5 if matrix == "unitary" else 10, steps=12, gain=1.2)
    values, expected = result.log10_singular_values[-1], by_mpmath(result, 80)
    assert 0 < np.isneginf(values).sum() < 10
    np.testing.assert_allclose(values, np.where(expected < -60, -np.inf, expected), rtol=0, atol=1e-10)


def test_the_gain_is_the_spectral_radius_and_the_bound_holds_for_any_settings():
    dice = np.random.default_rng(0)
    for seed in range(40):
        chosen = {"matrix": dice.choice(list(matrices.MATRIX_LABELS)), "activation": dice.choice(list(ACTIVATIONS))}
        gain = dice.uniform(0.1, 3)
        result = run(**chosen, gain=gain, hidden=dice.integers(2, 14), noise=dice.uniform(0, 3), steps=8, seed=seed)
        assert np.hypot(*result.eigenvalues.T).max() == pytest.approx(gain)
        assert (result.log10_singular_values[:, 0] <= result.log10_bound + 1e-12).all()
        if chosen["activation"] != "relu":  # the singular values multiply to the determinant
            determinant = 8 * np.linalg.slogdet(result.weights)[1] / np.log(10) + np.log10(result.slope).sum()
            assert result.log10_singular_values[-1].sum() == pytest.approx(determinant, abs=1e-8)


def test_an_exploding_relu_network_stays_a_number():
    result = run(matrix="identity", activation="relu", gain=3, steps=700, hidden=8)
    assert result.log10_singular_values[-1, 0] == pytest.approx(700 * np.log10(3))


def test_the_ellipse_is_the_lesson_with_two_units():
    settings = Settings(hidden=2, steps=9)
    drawn, result = plane.plan(settings.but(hidden=16)).run(), jacobians.plan(settings).run()
    np.testing.assert_array_equal(drawn.log10_singular_values, result.log10_singular_values)
    np.testing.assert_allclose(drawn.product[-1], np.linalg.multi_dot(factors(result)[::-1]))


def largest(**given):
    return run(**given).log10_singular_values[:, 0]


def test_a_norm_above_1_permits_explosion_and_the_gradient_vanishes():
    assert_usually(lambda seed: run(seed=seed).log10_bound[-1] > 5 and largest(seed=seed)[-1] < -2)
    assert "shrinks to" in board_of("jacobians")["sentence"]


def test_a_tanh_network_can_explode():
    def claim(seed):
        result = run(gain=3, hidden=32, seed=seed)
        never_all_saturated = result.slope.max(axis=1).min() > 0.5
        return 2 < result.log10_singular_values[-1, 0] < result.log10_bound[-1] / 2 and never_all_saturated

    assert_usually(claim, seeds=3)


def test_the_opening_network_has_a_norm_close_to_2_as_the_closing_question_says():
    assert 10 ** run().log10_bound[1] == pytest.approx(2, abs=0.1)


def test_a_non_normal_matrix_grows_for_a_while_with_every_eigenvalue_inside_the_circle():
    given = {"matrix": "nonnormal", "activation": "linear", "gain": 0.9, "steps": 100}
    chain = [np.linalg.norm(np.linalg.matrix_power(0.9 * matrices.CHAIN, t), 2) for t in range(101)]
    assert max(chain) > 40 and np.argmax(chain) == 18 and chain[-1] < 0.1
    assert_usually(lambda seed: np.allclose(10 ** largest(**given, seed=seed), chain), seeds=3)
    assert "grow 43 times</b> by step 18" in board_of("jacobians", **given)["sentence"]


@pytest.mark.parametrize("matrix", ["orthogonal", "unitary"])
def test_a_turn_keeps_every_gradient_until_an_activation_spoils_it(matrix):
    def claim(seed):
        linear, tanh, relu = (
            run(matrix=matrix, activation=name, seed=seed).log10_singular_values[-1] for name in ACTIVATIONS
        )
        return np.allclose(linear, 0) and tanh[0] < -2 and relu[0] < -2 and np.isneginf(relu[-1])

    assert_usually(claim, seeds=3)


def test_growth_begins_well_after_the_bound_permits_it():
    def claim(seed):
        linear, tanh, _ = jacobians.by_gain(Settings(seed=seed)).run().values()
        permitted = np.array(GAINS)[tanh.norm > 1][0]
        unused = np.array(GAINS) < permitted + 0.25
        return permitted < 0.85 and (tanh.log10_largest[unused, -1] < 0).all() and linear.log10_largest[10, -1] > 0

    assert_usually(claim, seeds=3)
