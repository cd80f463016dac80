"""A pinned curve is named for what it is, and leaves the chart's labels true."""

import re

import numpy as np
import plotly.graph_objects as go
import pytest

from tests.every_lesson import board_of, charts_of
from tests.lessons.charts import bare_legend_entries, is_ghost


def pinned_board(lesson, pinned, shared=None, **now):
    shared = shared or {}
    pins = {f"pin.{name}": value for name, value in (shared | pinned).items() if name != "view"}
    return board_of(lesson, **shared | now, pin=1, **pins)


def ghosts_of(chart):
    return {trace["name"]: trace for trace in chart["data"] if is_ghost(trace)}


def test_only_a_curve_that_moved_has_a_ghost_and_the_axes_fit_it():
    pinned = charts_of(board_of("flow", forget_bias=-3))["gradient"]
    both = charts_of(pinned_board("flow", {"forget_bias": -3}))["gradient"]
    ((name, ghost),) = ghosts_of(both).items()
    assert name == "pinned: forget_bias = -3 (LSTM, bias −3)"
    assert ghost["y"] == next(trace["y"] for trace in pinned["data"] if trace["name"] == "LSTM, bias −3")
    assert both["layout"]["yaxis"]["range"][0] < min(ghost["y"])


def test_each_ghost_is_in_the_legend_under_its_own_curves_name_and_the_settings_that_it_depends_on():
    before = {trace["name"]: trace["y"] for trace in charts_of(board_of("flow"))["gradient"]["data"]}
    chart = charts_of(pinned_board("flow", {}, steps=300, cell="gru"))["gradient"]
    expected = {f"pinned: steps = 80 ({name})": before[name] for name in ("RNN", "GRU", "LSTM", "LSTM, bias 2")}
    assert {name: ghost["y"] for name, ghost in ghosts_of(chart).items() if ghost["showlegend"]} == expected
    go.Figure(chart["data"], chart["layout"])  # which refuses anything that plotly does not know


def test_a_chart_that_the_setting_does_not_affect_has_no_ghost():
    brief = {"seeds": 2, "updates": 30}
    alone = charts_of(board_of("clipping", clip=100, **brief))
    charts = charts_of(pinned_board("clipping", {}, brief, clip=100))
    assert charts["unclipped"] == alone["unclipped"] and list(ghosts_of(charts["clipped"])) == ["pinned: clip = 1"]
    charts = charts_of(pinned_board("clipping", {}, brief, clip=100, lr=0.01))
    assert list(ghosts_of(charts["unclipped"])) == ["pinned: lr = 0.1"]
    assert list(ghosts_of(charts["clipped"])) == ["pinned: clip = 1, lr = 0.1"]


def test_the_runs_that_die_share_one_ghost():
    before = charts_of(board_of("clipping"))["unclipped"]["data"]
    ghosts = ghosts_of(charts_of(pinned_board("clipping", {}, updates=20))["unclipped"])
    dying = [loss for trace in before if re.fullmatch(r"run \d", trace["name"]) for loss in trace["y"]]
    (ghost,) = (ghost for name, ghost in ghosts.items() if "stay finite" not in name)
    assert len(dying) > 10 and [loss for loss in ghost["y"] if loss is not None] == dying


def test_a_new_pin_shows_that_it_is_in():
    assert list(ghosts_of(charts_of(pinned_board("flow", {}))["gradient"])) == ["pinned: now change a setting"]


def test_a_pin_with_nothing_to_show_says_why():
    board = pinned_board("flow", {}, cell="gru")
    assert not ghosts_of(charts_of(board)["gradient"]) and "pinned cell = lstm, no curve differs" in board["note"]
    board = pinned_board("memory", {}, {"entrants": "plain", "updates": 3, "seeds": 1}, task="adding")
    assert not ghosts_of(charts_of(board)["curves"]) and "measure something else" in board["note"]


@pytest.mark.parametrize(("pinned", "now"), [(1, 0.01), (0.01, 1)])
def test_a_ghost_is_seen_between_a_linear_axis_and_a_logarithmic_one(pinned, now):
    brief = {"task": "adding", "entrants": "plain", "updates": 60, "seeds": 1}
    kinds = {
        charts_of(board_of("memory", lr=lr, **brief))["curves"]["layout"]["yaxis"].get("type") for lr in (now, pinned)
    }
    chart = charts_of(pinned_board("memory", {"lr": pinned}, brief, lr=now))["curves"]
    assert kinds == {None, "log"} and len(ghosts_of(chart)) == 2 and not bare_legend_entries(chart)


@pytest.mark.parametrize(
    ("lesson", "pinned", "now"),
    [
        ("flow", {"steps": 300}, {"steps": 80}),
        ("flow", {"steps": 1000}, {"steps": 300}),
        ("scalar", {"w": 0.1, "steps": 1000}, {"w": 0.9}),
    ],
)
def test_the_float_limits_follow_an_axis_that_a_ghost_has_widened(lesson, pinned, now):
    layout = charts_of(pinned_board(lesson, pinned, **now))["gradient"]["layout"]
    low, levels = layout["yaxis"]["range"][0], [shape["y0"] for shape in layout["shapes"]]
    for name in ("float32", "float64"):
        limit = np.log10(float(np.finfo(name).smallest_subnormal))
        assert levels.count(pytest.approx(limit)) == (limit > low)
