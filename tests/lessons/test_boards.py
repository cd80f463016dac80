"""What has to hold for every view of every lesson."""

import json
import math
import random
import re
from functools import cache
from itertools import pairwise
from urllib.parse import urlencode

import plotly.graph_objects as go
import pytest

from rnnviz.charts.board import encode
from rnnviz.core.settings import spelled
from rnnviz.lessons import LESSONS
from rnnviz.serving.scene import Scene
from rnnviz.static_files import FILES
from tests.every_lesson import (
    VIEWS,
    board_of,
    brief,
    charts_of,
    ends_of,
    extremes,
    scene_of,
    specs_of,
    step_scenes,
)
from tests.lessons.charts import bare_legend_entries, is_empty
from tests.lessons.sentences import figures_in, mutants, unfounded

QUICK_SECONDS = 0.5  # as a plan estimates its own work
BUNDLED_TRACES = set(re.findall(r'moduleType:"trace",name:"(\w+)"', FILES["vendor/plotly.js"].decode()))
WAITING = "as they finish"  # how a sentence explains a chart whose results are still to come


def stills_of(board):
    """How the board looks at the start, the middle and the end of its film."""
    for film in (panel["stills"] for panel in board["panels"] if panel["kind"] == "film"):
        yield from (film[0], film[len(film) // 2], film[-1])


def has_a_reason_to_be_empty(chart, sentence):
    """A label across the chart says why, nothing is in yet, or the value is 0, which no power of ten can show."""
    labelled = any(note.get("xref") == note.get("yref") == "paper" for note in chart["layout"].get("annotations", []))
    return labelled or WAITING in sentence or any(figure.text == "0" for figure in figures_in(sentence))


def check_charts(board):
    for name, chart in charts_of(board).items():
        types = {trace.get("type", "scatter") for trace in chart["data"]}
        assert types <= BUNDLED_TRACES, f"our plotly.js cannot draw {name}"
        assert not is_empty(chart) or has_a_reason_to_be_empty(chart, board["sentence"]), f"{name} is empty"
        assert not bare_legend_entries(chart), f"{name} has a legend entry with no curve"
        for axis in ("xaxis", "yaxis"):
            low, high = chart["layout"][axis]["range"]
            assert math.isfinite(low) and math.isfinite(high) and low != high


def check(board):
    assert {panel["name"] for panel in board["panels"]} == set(" ".join(re.findall('"(.*?)"', board["grid"])).split())
    texts = [board["sentence"], board["note"], board["worked"]]
    for chart in charts_of(board).values():
        texts += [chart["title"], chart["summary"], *(note["text"] for note in chart["layout"].get("annotations", []))]
    assert board["sentence"].endswith(".")
    assert not re.search(r"\b(nan|inf|None)\b", " ".join(texts))
    check_charts(board)


def check_at(lesson, query):
    try:
        check(board := board_of(lesson, **query))
        for still in stills_of(board):
            check_charts(still)
        assert not unfounded(scene_of(lesson, **query), board, board["sentence"]), board["sentence"]
    except Exception as error:
        error.add_note(f"at /{lesson}?{urlencode(query)}")
        raise


def random_settings(lesson, dice):
    """Each setting at an end, at its default or in between, with training kept brief."""
    query = {}
    for name, spec in specs_of(lesson).items():
        between = [dice.choice(spec.stops)] if spec.stops else []
        if spec.step:
            between = [(int if spec.kind == "integer" else float)(dice.uniform(spec.low, spec.high))]
        query[name] = spelled(dice.choice([*ends_of(spec), spec.default, *between * 3]))
    query |= {"seeds": dice.choice([1, 2])} if "seeds" in query else {}
    return query | ({"updates": dice.choice([1, 2, 15])} if "updates" in query else {})


@cache
def mixtures(lesson):
    dice = random.Random(lesson)
    return [random_settings(lesson, dice) for _ in range(12)]


def quick(lesson, view):
    """A sweep trains a network for each of its points."""
    sweeps = len(Scene.read(lesson, {"view": view})[0].plan().parts) > 50
    return {"view": view} | ({"updates": 3, "seeds": 1} if sweeps else {})


@pytest.mark.parametrize(("lesson", "view"), VIEWS)
def test_a_chart_is_a_valid_plotly_figure_with_labelled_axes(lesson, view):
    for chart in charts_of(board_of(lesson, view=view, **brief(lesson))).values():
        figure = go.Figure(chart["data"], chart["layout"])
        assert figure.layout.yaxis.title.text or figure.layout.yaxis.visible is False


@pytest.mark.parametrize(("lesson", "view"), VIEWS)
def test_each_end_of_each_setting_gives_a_whole_board(lesson, view):
    for query in extremes(lesson):
        check_at(lesson, query | quick(lesson, view))


@pytest.mark.parametrize(("lesson", "view"), VIEWS)
def test_random_mixtures_of_settings_give_a_whole_board(lesson, view):
    for query in mixtures(lesson):
        check_at(lesson, query | quick(lesson, view))


@pytest.mark.parametrize(("lesson", "view"), [each for each in VIEWS if scene_of(each[0], view=each[1]).pinnable])
def test_a_random_pin_gives_a_whole_board_and_leaves_its_sentence_alone(lesson, view):
    for now, then in pairwise(query | quick(lesson, view) for query in mixtures(lesson)):
        pinned = now | {f"pin.{name}": value for name, value in then.items() if name != "view"}
        check_at(lesson, pinned)
        assert board_of(lesson, **pinned)["sentence"] == board_of(lesson, **now)["sentence"]


@pytest.mark.parametrize(("lesson", "view"), VIEWS)
def test_the_check_of_figures_notices_wrong_ones(lesson, view):
    """Each figure is moved by 3 in its last digit. Some land on another value of the board, as small counts do."""
    caught, specs = [], specs_of(lesson)
    for mixture in mixtures(lesson)[:4]:
        query = {name: value for name, value in mixture.items() if specs[name].kind != "text"} | quick(lesson, view)
        scene, board = scene_of(lesson, **query), board_of(lesson, **query)
        caught += [bool(unfounded(scene, board, wrong)) for wrong in mutants(board["sentence"])]
    print(f"{sum(caught)} of {len(caught)} wrong figures caught")
    assert sum(caught) >= len(caught) / 3


@pytest.mark.parametrize(("lesson", "view"), VIEWS)
def test_a_board_can_be_drawn_at_every_stage_of_its_work(lesson, view):
    plan = Scene.read(lesson, {"view": view, "seed": "1"})[0].plan()
    values = {}
    for part in plan.parts[: len(plan.rounds[0]) + 2] if plan.parts else []:
        for _, values[part] in part.compute():  # noqa: B020
            if all(first in values for first in plan.rounds[0]):
                check(json.loads(encode(plan.assemble(values))))
    check(json.loads(encode(plan.assemble(values))))


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_quick_step_of_a_guide_gives_a_whole_board(lesson):
    """Unlike the random settings, these are trained in full, so their sentences tell of success too."""
    for scene in step_scenes(lesson):
        if sum(part.cost for part in scene.plan().parts) < QUICK_SECONDS:
            check_at(lesson, scene.content.query())
