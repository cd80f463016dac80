"""Reading a board's sentence, for each lesson's test_sentences.py.

A test of an opening conclusion reads the figures off the sentence, and works them out again from the Result.
TEN_SEEDS=1 tries ten starting seeds. They are five apart, so that no two boards share a run.
"""

import html
import json
import os
import re

import pytest

from rnnviz.charts.board import encode
from rnnviz.core.notation import value_of
from rnnviz.lessons import experiment_of
from rnnviz.serving.scene import Scene
from tests.every_lesson import board_of, charts_of
from tests.every_lesson import value_of as value_of_part

each_seed = pytest.mark.parametrize("seed", range(5, 55 if os.environ.get("TEN_SEEDS") else 15, 5))
NUMBER = r"(−?\d[\d,]*(?:\.\d+)?(?:×10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?)"


def opening(lesson, seed):
    return html.unescape(re.sub("</?[a-z]+>", "", board_of(lesson, seed=seed)["sentence"]))


def figures(pattern, sentence):
    """The numbers at each # of the pattern. An optional one that is not there is left out."""
    match = re.search(pattern.replace("#", NUMBER), sentence)
    assert match, sentence
    return [value_of(text) for text in match.groups() if text]


def result_of(lesson, **given):
    """What rnnviz.run gives, from the runs that the board has already made."""
    module = experiment_of(lesson)
    plan = module.plan(module.Settings.checked(given))
    return plan.assemble({part: value_of_part(part) for part in plan.parts})


def to_three_digits(values):
    return pytest.approx(values, rel=5.001e-3, abs=0)


def said(lesson, part="sentence", **query):
    return re.sub("</?[a-z]+>", "", board_of(lesson, **query)[part])


def trace_of(board, chart, name):
    return next(trace for trace in charts_of(board)[chart]["data"] if trace["name"] == name)


def stopped_early(lesson, **query):
    """The board when each part of the first result has reported once, and how many updates the last of them made."""
    plan = Scene.read(lesson, query)[0].plan()
    values = {part: next(part.compute())[1] for part in plan.rounds[0]}
    run = list(values.values())[-1]
    assert not run.finished
    return json.loads(encode(plan.assemble(values))), len(run.error if hasattr(run, "error") else run.loss)
