import numpy as np
import pytest

from rnnviz.charts.curves import in_blocks, trailing
from rnnviz.charts.limits import lost_in
from rnnviz.charts.marks import line, points
from tests.every_lesson import board_of, charts_of


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("updates", [1, 7, 60, 61, 399])
def test_blocks_are_the_mean_or_median_of_their_updates(updates, robust):
    curves = np.random.default_rng(updates).random((3, updates))
    ends, smooth = in_blocks(curves, 20, robust)
    average = np.median if robust else np.mean
    expected = [average(block, axis=1) for block in np.split(curves, ends[:-1], axis=1)]
    assert ends[-1] == updates and len(ends) <= 20
    assert smooth == pytest.approx(np.transpose(expected))


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(("made", "updates"), [(1, 1), (7, 7), (61, 61), (399, 399), (1, 5000), (250, 5000)])
def test_a_trailing_average_is_that_of_the_latest_updates_and_ends_at_the_last_one_made(made, updates, robust):
    curves = np.random.default_rng(made).random((3, updates))
    curves[:, made:] = np.nan
    ends, smooth = trailing(curves, 20, robust)
    average = np.median if robust else np.mean
    assert ends[-1] == made and len(ends) <= 60 and (np.diff(ends) > 0).all()
    assert pytest.approx(np.array([average(curves[:, max(0, end - 20) : end], axis=1) for end in ends])) == smooth.T


def test_a_trace_that_draws_nothing_is_not_in_the_legend_and_a_lone_point_is_marked():
    x, y = np.arange(30), np.full(30, -np.inf)
    assert line("", x, y, "red")["showlegend"] is points("", x, y, showlegend=True)["showlegend"] is False
    y[0] = 1
    assert "showlegend" not in line("", x, y, "red") and "markers" in line("", x, y, "red", mode="lines")["mode"]


def test_the_format_that_loses_a_gradient_is_the_one_that_numpy_loses_it_in():
    for power in np.random.default_rng(0).uniform(-60, 60, 500):
        with np.errstate(over="ignore"):
            lost = [name for name in ("float32", "float16") if np.dtype(name).type(10**power) in (0, np.inf)]
        assert lost[0] in lost_in(power) if lost else lost_in(power) == ""


def test_the_map_of_w_and_t_is_the_closed_form():
    heatmap = charts_of(board_of("scalar", view="map"))["map"]["data"][0]
    with np.errstate(divide="ignore"):
        expected = np.outer(heatmap["y"], np.log10(np.abs(heatmap["x"])))
    expected[np.isinf(expected)] = np.nan
    assert np.array(heatmap["z"], float) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("steps", [5, 50, 1000])
def test_the_labels_of_the_float_limits_never_share_a_line(steps):
    for w in np.arange(0.1, 3, 0.1).round(1):
        layout = charts_of(board_of("scalar", w=w, steps=steps))["gradient"]["layout"]
        (low, high), middles = layout["yaxis"]["range"], []
        for note in layout["annotations"][:-1]:  # the last is the curve's value
            foot = note["y"] if note.get("yref") == "paper" else (note["y"] - low) / (high - low)
            middles += [foot + (0.025 if note["yanchor"] == "bottom" else -0.025)] * bool(note["text"])
        assert np.diff([-0.03, *sorted(middles), 1.03]).min() > 0.044, w


@pytest.mark.parametrize(("w", "steps"), [(0.9, 1000), (0.5, 1000), (0.5, 50), (0.75, 50), (1.1, 1000)])
def test_the_curve_crosses_no_label_of_a_float_limit(w, steps):
    layout = charts_of(board_of("scalar", w=w, steps=steps))["gradient"]["layout"]
    height = 0.05 * np.ptp(layout["yaxis"]["range"])
    for note in layout["annotations"][:-1]:
        if note["text"] and note.get("yref") != "paper":
            wide = np.linspace(0, len(note["text"]) / 110)  # the label's share of a laptop's chart
            levels = steps * np.log10(w) * (wide if note["xanchor"] == "left" else 1 - wide)
            foot = note["y"] - height * (note["yanchor"] == "top")
            assert not ((foot < levels) & (levels < foot + height)).any(), note["text"]
