"""The computed sentences say what happened, also where it is not the usual story."""

import re

import numpy as np
import pytest

from rnnviz.core.notation import readable
from tests.every_lesson import board_of, charts_of
from tests.lessons.charts import floats
from tests.lessons.reading import (
    said,
    trace_of,
)


def test_the_forgetting_curves_end_on_the_losses_that_are_listed():
    board = board_of("pitfalls", view="forgetting", updates=130, seeds=1)
    ends = [readable(trace_of(board, "symptom", name)["y"][-1], 2) for name in ("Broken", "Fixed")]
    assert re.findall(r"loss ([\d.]+)", board["panels"][-1]["html"]) == ends


def test_late_clipping_that_leaves_a_huge_loss_is_not_called_a_success():
    board = board_of("pitfalls", clip_from=30)
    late = next(row for row in board["panels"][-1]["html"].split("<div") if "Clipped late" in row)
    lowest_ends = min(
        trace["y"][-1] for trace in charts_of(board)["symptom"]["data"] if trace["name"] == "Clipped late"
    )
    assert lowest_ends > 3 and "too late for 5 of 5" in board["sentence"]
    assert "5 of 5</b> blown up" in late and "0 of 5" not in late + board["sentence"]
    assert "too late" not in said("pitfalls", clip_from=1)


def test_a_broken_run_that_has_blown_up_but_is_not_yet_nan_is_not_called_a_success():
    board = board_of("pitfalls", updates=25, seeds=2)
    heights = [trace["y"] for trace in charts_of(board)["symptom"]["data"] if trace["name"] == "Broken"]
    assert np.max(heights) < 39 and np.median(heights, axis=1).min() > 3  # log10 of the loss
    assert "<b>2 of 2</b> blown up." in board["sentence"]


def test_the_symptom_chart_saves_each_loss_and_not_the_height_at_which_nan_is_drawn():
    chart = charts_of(board_of("pitfalls", clip_from=30))["symptom"]
    assert chart["layout"]["yaxis"]["tickprefix"]  # which heads the CSV's column "log10 loss"
    saved, heights = (np.concatenate([floats(trace[key]) for trace in chart["data"]]) for key in ("text", "y"))
    finite = heights < np.log10(np.finfo("float32").max)
    assert not finite.all() and np.isnan(saved[~finite]).all()
    assert saved[finite] == pytest.approx(10 ** heights[finite], rel=1e-3)


def test_the_late_runs_change_colour_where_clipping_starts():
    board = board_of("pitfalls", view="late", clip_from=3, updates=6, seeds=1)
    before, after, clipped = charts_of(board)["symptom"]["data"]
    assert (before["x"], after["x"], clipped["x"]) == ([1, 2, 3], [3, 4, 5, 6], [1, 2, 3, 4, 5, 6])
    assert before["y"][-1] == after["y"][0] and before["y"][0] == clipped["y"][0]
