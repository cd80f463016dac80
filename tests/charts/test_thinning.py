"""A thinned chart has only computed points, among them the extremes, and says that it was thinned."""

import json

import numpy as np
import pytest

from rnnviz.charts.board import Board, Chart, encode
from rnnviz.charts.film import filmed
from rnnviz.charts.heatmap import heatmap
from rnnviz.charts.thinning import MOST_CELLS, MOST_NUMBERS, MOST_POINTS, NOTE, kept_points, thinned
from tests.every_lesson import board_of, charts_of


def board_with(*traces, layout=None):
    return Board([Chart("chart", "", "", list(traces), layout or {})], '"chart" 1fr / 1fr', "")


def walk(count, seed=0):
    return np.random.default_rng(seed).standard_normal(count).cumsum()


@pytest.mark.parametrize("seed", range(5))
def test_each_stretch_keeps_its_extremes_and_its_gap(seed):
    y, rng = walk(10_001, seed), np.random.default_rng(seed)
    y[rng.integers(1, 10_000, 30)] = rng.choice([np.nan, -np.inf], 30)
    kept = kept_points(np.arange(10_001.0), y, 500)
    assert len(kept) <= 500 and kept[0] == 0 and kept[-1] == 10_000
    for start in range(0, 9_900, 100):
        whole, left = y[start : start + 100], y[kept[(start <= kept) & (kept < start + 100)]]
        assert np.isfinite(whole).all() == np.isfinite(left).all()
        whole, left = whole[np.isfinite(whole)], left[np.isfinite(left)]
        assert (left.min(), left.max()) == (whole.min(), whole.max())


def test_a_log_axis_keeps_its_crowded_start():
    x = np.arange(1.0, 100_001)
    assert set(range(30)) <= set(kept_points(x, walk(len(x)), MOST_POINTS, log_x=True))


def test_a_path_keeps_its_extremes_both_ways():
    x, y = walk(50_000, 1), walk(50_000, 2)
    kept = kept_points(x, y, 700)
    assert len(kept) <= 700 and {x.argmin(), x.argmax(), y.argmin(), y.argmax()} <= set(kept)


def test_a_small_board_is_left_whole_so_that_its_csv_is():
    board = board_with({"x": np.arange(MOST_NUMBERS // 2), "y": walk(MOST_NUMBERS // 2)})
    assert thinned(board) is board


def test_a_point_keeps_its_own_text_and_the_chart_says_what_was_left_out():
    x, y = np.arange(60_000), walk(60_000)
    board = thinned(board_with({"x": x, "y": y, "text": list(map(str, x)), "marker": {"size": 2 * x, "color": "red"}}))
    [trace] = board.panels[0].data
    assert len(trace["x"]) <= MOST_POINTS and np.array_equal(trace["y"], y[trace["x"]])
    assert list(trace["text"]) == list(map(str, trace["x"])) and np.array_equal(trace["marker"]["size"], 2 * trace["x"])
    assert f"{len(trace['x']):,} of 60,000" in board.panels[0].thinned and NOTE in board.note


@pytest.mark.parametrize("shape", [(3, 100_000), (100_000, 3), (701, 599)])
def test_a_heatmap_keeps_its_peaks_near_their_places(shape):
    z = np.random.default_rng(0).standard_normal(shape)
    z[1, 1], z[-1, -1], z[0, 0] = 50, -60, np.nan
    [trace] = thinned(Board([heatmap("map", "", "", z, {}, {}, "")], "", "")).panels[0].data
    left = trace["z"]
    assert left.shape == (len(trace["y"]), len(trace["x"])) and left.size <= MOST_CELLS
    assert np.isin(left, z).all() and left[:2, :2].max() == 50 and left[-1, -1] == -60


def test_the_stills_of_a_film_share_the_boards_points():
    stills = [board_with({"x": np.arange(5_000), "y": walk(5_000, seed)}) for seed in range(100)]
    board = thinned(filmed(stills, list(map(str, range(100)))))
    assert len(encode(board)) < 20 * MOST_NUMBERS
    assert json.loads(encode(board))["panels"][0]["stills"][0]["panels"][0]["thinned"]


def test_flow_at_twenty_thousand_steps_sends_a_charts_worth_of_points():
    board = board_of("flow", steps=20_000, hidden=1, seeds=10)
    assert len(json.dumps(board)) < 2e6  # all the points would be over 15 MB
    assert any(chart["thinned"] for chart in charts_of(board).values())
    assert max(len(trace["x"]) for chart in charts_of(board).values() for trace in chart["data"]) <= MOST_POINTS
