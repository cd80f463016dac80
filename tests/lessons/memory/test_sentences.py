"""The computed sentences say what happened, also where it is not the usual story."""

import re

import pytest

import rnnviz
from rnnviz.core.notation import readable
from tests.every_lesson import board_of, charts_of
from tests.lessons.charts import is_empty, is_visible
from tests.lessons.reading import (
    stopped_early,
)


def test_an_unfinished_race_names_no_winner():
    board, _ = stopped_early("memory", entrants="plain", updates="5000", seeds="1", when_solved="continue")
    assert "not decided, with 0 of 2 runs" in board["sentence"]


def test_an_unfinished_run_has_no_gradient_at_an_update_that_it_has_not_reached():
    board, made = stopped_early("memory", view="gradient", entrants="plain", updates="5000", when_solved="continue")
    first, *_, last = board["panels"][0]["stills"]
    assert made < 5000 and first["sentence"].startswith("Before training, the gradient")
    assert "not reached update 5,000" in last["sentence"] and not last["panels"][0]["data"]


@pytest.mark.parametrize("seed", range(3))
def test_the_gradients_that_memory_quotes_are_those_of_the_result(seed):
    given = {"entrants": "plain", "updates": 20, "seeds": 1, "seed": seed, "when_solved": "continue"}
    stills = board_of("memory", view="gradient", **given)["panels"][0]["stills"]
    first_input = rnnviz.run("memory", **given).log10_input_gradient[:, 0, :, 0]
    for still, by_entrant in zip(stills, first_input.T, strict=True):
        assert re.findall("<b>(.*?)</b>", still["sentence"]) == [readable(10**each, 2) for each in sorted(by_entrant)]


@pytest.mark.parametrize(
    "query",
    [
        {"task": "copy", "steps": 100, "updates": 60},
        {"task": "adding", "lr": 1, "updates": 100},
        {"task": "adding", "steps": 5, "updates": 2},
        {"view": "gradient", "steps": 100, "updates": 2},
    ],
    ids=str,
)
def test_each_entrants_curve_is_on_the_chart(query):
    for chart in charts_of(board_of("memory", entrants="gated", hidden=8, seeds=1, **query)).values():
        assert not is_empty(chart)
        assert all(is_visible(trace, chart["layout"]) for trace in chart["data"] if trace.get("meta"))
