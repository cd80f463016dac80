"""States against PyTorch, recall against the closed form of a linear network, and the page's claims."""

from functools import cache, partial

import numpy as np
import pytest
import torch
from scipy.linalg import solve_discrete_lyapunov

import rnnviz
from rnnviz.cells.weights import unpack
from rnnviz.lessons.reservoir import experiment as reservoir
from rnnviz.lessons.reservoir import untrained_echo
from rnnviz.lessons.reservoir.experiment import RADII, Reservoir
from rnnviz.lessons.reservoir.untrained_echo import FITTED, SETTLING, EchoSettings
from rnnviz.training.echo import CHANCE, echo_recipe
from tests.every_lesson import board_of, charts_of
from tests.lessons.veiled import shown_board
from tests.reference import cell_with, unroll
from tests.seeds import assert_usually

BRIEF = {"hidden": 3, "seeds": 1}
run = cache(partial(rnnviz.run, "reservoir", seeds=1))


def capacity(**given):
    return run(**given).capacity[0]


@pytest.mark.parametrize("matrix", ["gaussian", "orthogonal"])
def test_the_states_are_those_of_pytorchs_rnn(matrix):
    network, x = Reservoir(matrix, 1.2, 7, 0.5, 3), np.random.default_rng(0).standard_normal((20, 2, 4))
    recurrent, incoming = network.weights(4)
    tensors = {"weight_hh": recurrent, "weight_ih": incoming.T, "bias_ih": np.zeros(7), "bias_hh": np.zeros(7)}
    expected, _ = unroll(cell_with("rnn", tensors), torch.tensor(x))
    np.testing.assert_allclose(network.states(x), expected.detach().swapaxes(0, 1), atol=1e-12)
    assert np.abs(np.linalg.eigvals(recurrent)).max() == pytest.approx(1.2)


@pytest.mark.parametrize(("matrix", "units"), [("gaussian", 5), ("orthogonal", 12)])
@pytest.mark.parametrize("seed", range(3))
def test_with_faint_inputs_recall_is_the_closed_form_of_a_linear_network(matrix, units, seed):
    """h has covariance C = W·C·Wᵀ + w·wᵀ, and covariance Wᵏ·w with x_{t−k}."""
    recurrent, (incoming,) = Reservoir(matrix, 0.9, units, 1, seed).weights(1)
    covariance = solve_discrete_lyapunov(recurrent, np.outer(incoming, incoming))
    recall = run(matrix=matrix, hidden=units, input_scale=0.001, seed=seed).recall[0]
    echoes = [np.linalg.matrix_power(recurrent, k) @ incoming for k in range(len(recall))]
    np.testing.assert_allclose(recall, [echo @ np.linalg.solve(covariance, echo) for echo in echoes], atol=2e-3)


def test_whitened_noise_gives_the_recall_of_a_long_run_of_independent_inputs():
    independent = np.random.default_rng(0).standard_normal((2, 20_000))
    expected = reservoir.remember(Reservoir("gaussian", 0.9, 30, 0.1, 0), independent).recall
    np.testing.assert_allclose(run().recall[0], expected, atol=0.06)
    assert capacity() == pytest.approx(expected.sum(), abs=0.4)


def test_capacity_never_exceeds_the_number_of_units():
    dice = np.random.default_rng(0)
    for seed in range(40):
        units, matrix = dice.integers(2, 15), dice.choice(["gaussian", "orthogonal"])
        given = {"radius": dice.uniform(0.1, 1.5), "input_scale": 10 ** dice.uniform(-3, 0.4)}
        assert capacity(hidden=units, matrix=matrix, seed=seed, **given) <= units + 1e-9


def test_the_example_is_the_input_of_the_chosen_delay():
    now, earlier = run(delay=0), run(delay=3)
    np.testing.assert_array_equal(earlier.wanted[3:], now.wanted[:-3])
    assert np.abs(earlier.recalled - earlier.wanted).mean() < 0.15


def test_the_capacity_view_is_the_lesson_at_each_radius_and_size():
    charts = charts_of(board_of("reservoir", view="capacity", hidden=10, seeds=1))
    by_radius, by_size = charts["radii"]["data"][0], charts["size"]["data"][1]
    assert by_radius["y"] == [capacity(hidden=10, radius=radius) for radius in by_radius["x"]]
    assert by_size["y"] == [capacity(hidden=units) for units in by_size["x"]]


def test_recent_inputs_are_remembered_and_older_ones_fade():
    def claim(seed):
        recent, older, old = run(seed=seed).recall[0, [5, 10, 30]]
        return recent > 0.95 and recent > older > 0.05 > old

    assert_usually(claim)


@pytest.mark.parametrize(
    ("delay", "verdict"), [(5, "is remembered"), (10, "is partly remembered"), (30, "is forgotten")]
)
def test_the_example_says_how_well_its_input_is_remembered(delay, verdict):
    assert charts_of(shown_board("reservoir", view="example", delay=delay))["example"]["title"].endswith(verdict)


def test_a_small_radius_and_a_large_one_both_remember_less():
    assert_usually(lambda seed: max(capacity(radius=r, seed=seed) for r in (0.3, 1.5)) < 0.7 * capacity(seed=seed))


def test_the_best_radius_is_near_1_and_loud_inputs_cost_memory_and_raise_it():
    def claim(seed):
        usual, loud = ([capacity(radius=r, input_scale=scale, seed=seed) for r in RADII] for scale in (0.1, 1))
        return 0.9 <= RADII[np.argmax(usual)] <= 1 < RADII[np.argmax(loud)] and max(loud) < max(usual) / 2

    assert_usually(claim, seeds=3)


def test_an_orthogonal_matrix_with_faint_inputs_reaches_the_bound():
    assert_usually(lambda seed: capacity(matrix="orthogonal", input_scale=0.001, seed=seed) > 29.99)


def test_a_gaussian_one_stays_well_below_it_and_twice_the_units_hold_less_than_twice_as_much():
    def claim(seed):
        return capacity(seed=seed) < 20 and 1 < capacity(hidden=60, seed=seed) / capacity(seed=seed) < 1.7

    assert_usually(claim, seeds=3)


def test_the_untrained_lstms_score_is_that_of_pytorch_and_plain_least_squares():
    x, model = untrained_echo.stream(0), echo_recipe(8, 4, "lstm", 0.01, 1200, 0).first_model()
    with torch.no_grad():
        h = unroll(cell_with("lstm", unpack("lstm", model.weights)), torch.tensor(x[:, None]))[0][:, 0].numpy()
    features, wanted = np.column_stack([h, np.ones(len(h))])[SETTLING:], x[SETTLING - 4 : -4]
    head = np.linalg.lstsq(features[:FITTED], wanted[:FITTED])[0]
    expected = np.mean((features[FITTED:] @ head).argmax(axis=1) == wanted[FITTED:].argmax(axis=1))
    assert untrained_echo.untrained_lstm_accuracy(0)[3] == pytest.approx(expected, abs=0.005)


def test_a_head_on_a_state_without_memory_is_at_chance():
    x = untrained_echo.stream(0)
    h = x + np.random.default_rng(0).standard_normal(x.shape)
    np.testing.assert_allclose(untrained_echo.head_accuracy(h, x), CHANCE, atol=0.07)


def test_a_window_equal_to_the_lag_beats_chance_and_gets_less_than_the_untrained_state_offers():
    def claim(seed):
        (trained,) = untrained_echo.trained_accuracy(EchoSettings(seed=seed, seeds=1), 4).run()
        return 0.29 < trained < untrained_echo.untrained_lstm_accuracy(seed)[3] - 0.2  # chance is 0.25 ± 0.02

    assert_usually(claim, seeds=3)
