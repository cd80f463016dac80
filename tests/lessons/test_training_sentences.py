"""A sentence about a training agrees with its curve, and claims no ending while the run goes on."""

import re
from functools import partial

import pytest

from rnnviz.core.notation import fixed, readable
from tests.every_lesson import board_of
from tests.lessons.reading import stopped_early, trace_of


@pytest.mark.parametrize(
    ("lesson", "query", "chart", "curve", "printed"),
    [
        ("clipping", {"updates": 130}, "clipped", "one seed", readable),
        ("clipping", {"view": "wall"}, "error", "Clipped", partial(readable, digits=2)),
        ("truncation", {"updates": 333}, "accuracy", "one seed", fixed),
        ("gates", {"view": "training", "updates": 45}, "accuracy", "one seed", partial(fixed, places=3)),
        ("pitfalls", {"clip_from": 1, "updates": 70}, "fixes", "Clipped", partial(readable, digits=2)),
    ],
)
def test_a_training_curve_ends_on_the_figure_in_the_sentence(lesson, query, chart, curve, printed):
    board = board_of(lesson, seeds=1, **query)
    assert f"<b>{printed(trace_of(board, chart, curve)['y'][-1])}</b>" in board["sentence"]


@pytest.mark.parametrize(
    ("lesson", "view"),
    [*(("clipping", view) for view in ("training", "task", "wall")), ("truncation", "training"), ("gates", "training")],
)
def test_an_unfinished_run_is_given_at_the_update_that_it_has_reached(lesson, view):
    board, made = stopped_early(lesson, view=view, updates="20000")
    assert f"t update {made:,}" in board["sentence"]
    assert not re.search("lives|ends|final|reaches", board["sentence"])
