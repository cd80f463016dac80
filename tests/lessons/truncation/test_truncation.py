"""Training is chaotic, so medians over seeds are held to bands that were measured with plain PyTorch."""

from functools import cache

import numpy as np
import pytest

import rnnviz
from rnnviz.lessons.truncation import experiment as truncation

BANDS = {  # window: 10th and 90th percentile of 100 seeds
    2: (0.23, 0.31),
    4: (0.26, 0.34),
    5: (0.36, 0.50),
    6: (0.49, 0.65),
    8: (0.67, 0.84),
    12: (0.93, 0.98),
    16: (0.97, 1.00),
}


@cache
def median_accuracy(seeds=11, **given):
    return np.median(rnnviz.run("truncation", seeds=seeds, **given).accuracy[:, -100:].mean(axis=1))


@pytest.mark.parametrize("window", BANDS)
def test_the_median_lies_in_the_measured_band(window):
    low, high = BANDS[window]
    assert low <= median_accuracy(window=window) <= high


def test_accuracy_climbs_with_the_linked_share_and_never_jumps():
    medians = [median_accuracy(window=window) for window in BANDS]
    assert np.diff(medians).min() > 0 and np.diff(medians).max() < 0.3
    assert np.corrcoef(medians, [truncation.linked_share(window, 4) for window in BANDS])[0, 1] > 0.98


def test_a_long_window_gets_the_targets_of_cut_arrows_right_too():
    """Guessing at the quarter that are cut would give 0.81."""
    assert median_accuracy(window=16) > 0.97


def test_an_intact_path_is_necessary_and_not_sufficient():
    patiently = {"lag": 8, "lr": 0.003, "updates": 6000}
    assert median_accuracy(seeds=7, window=16, lag=8, updates=6000) < 0.3
    assert median_accuracy(seeds=5, window=16, **patiently) > 0.6
    assert median_accuracy(seeds=3, window=8, **patiently) < 0.35


@pytest.mark.parametrize(("window", "lag"), [(1, 1), (2, 4), (4, 4), (5, 4), (8, 4), (16, 3), (128, 16)])
def test_the_linked_share_counts_targets_in_their_sources_window(window, lag):
    t = np.arange(7 * window)
    assert truncation.linked_share(window, lag) == pytest.approx(np.mean(t // window == (t - lag) // window))


def test_the_map_agrees_with_single_runs():
    settings = truncation.Settings(updates=120, seeds=2)
    grid = truncation.grid(settings, windows=[1, 3], lags=[1]).run()
    assert list(grid) == [(8, 4), (1, 1), (3, 1)]
    for (window, lag), scores in grid.items():
        alone = truncation.plan(settings.but(window=window, lag=lag)).run()
        np.testing.assert_allclose(scores, truncation.final_accuracy(alone.accuracy))


def test_the_pictured_stream_is_the_first_runs_whatever_the_window():
    x, _ = next(truncation.recipe(truncation.Settings(), seed=7).data(5))
    for window in (1, 3, 128):
        pictured = truncation.first_symbols(truncation.Settings(window=window, seed=7), 40)
        np.testing.assert_array_equal(pictured, x.argmax(axis=2).ravel())


@pytest.mark.parametrize("window", [1, 128])
def test_the_loss_is_for_one_target_and_starts_at_a_guess(window):
    loss = rnnviz.run("truncation", window=window, updates=1).loss
    np.testing.assert_allclose(loss, np.full((5, 1), np.log(4)), atol=0.25)
