"""During a prediction, every view keeps its task in sight and gives nothing of its result away."""

import json
import re

import pytest

from rnnviz.lessons import GOALS, ORDER
from tests.every_lesson import VIEWS, board_of, brief, charts_of, specs_of, step_scenes
from tests.lessons.charts import is_ghost
from tests.lessons.sentences import FIGURE
from tests.lessons.test_boards import QUICK_SECONDS, quick
from tests.lessons.veiled import (
    MARKED,
    bodies_of,
    given_traces,
    markup_in_view,
    panels_of,
    without_result,
    words_in_view,
)

CORE = [lesson for chapter in GOALS for lesson in ORDER[chapter]]
# Their seed also draws something that stays in view: the inputs, the weights, a starting point, or the ends of an axis.
TASK_FROM_SEED = {
    "recurrence": ["steps"],
    "clipping": ["task", "wall"],
    "truncation": ["sequence", "edges"],
    "gates": ["inside", "unit", "leak"],
    "attention": ["softmax"],
}
SEEDED = [
    (lesson, view)
    for lesson, view in VIEWS
    if lesson in CORE and "seed" in specs_of(lesson) and view not in TASK_FROM_SEED.get(lesson, [])
]


def quick_board(lesson, view, **query):
    return board_of(lesson, **brief(lesson) | quick(lesson, view) | query)


def leaked_figures(board, settings):
    """The bold figures of the sentence that are in view, but for settings and those that could match by chance."""
    bold = " ".join(re.findall("<b>(.*?)</b>", board["sentence"]))
    telling = {found[0] for found in FIGURE.finditer(bold) if len(re.sub(r"\D", "", found[0]).strip("0")) >= 2}
    return telling & {found[0] for found in FIGURE.finditer(words_in_view(board))} - set(map(str, settings))


def test_a_result_is_stripped_with_all_that_it_holds():
    markup = '<g><g data-result=""><rect/><text>1<tspan>2</tspan></text></g><text>3<br>&amp;</text></g>'
    assert without_result(markup) == "<g><text>3<br>&amp;</text></g>"
    assert without_result('<p data-shaded><i title="0.5">a</i></p>') == "<p data-shaded><i>a</i></p>"


@pytest.mark.parametrize(("lesson", "view"), VIEWS)
def test_every_drawing_and_text_says_what_is_its_result(lesson, view):
    """One that does not is hidden whole, and leaves nothing to predict."""
    board = quick_board(lesson, view)
    assert not {panel["name"] for panel in panels_of(board) if not all(map(MARKED.search, bodies_of(panel)))}
    hidden = [body for panel in panels_of(board) for body in bodies_of(panel) if without_result(body) != body]
    hidden += [chart for chart in charts_of(board).values() if len(given_traces(chart)) < len(chart["data"])]
    assert hidden, "nothing is hidden"
    defaults = [spec.default for spec in specs_of(lesson).values()]
    assert not leaked_figures(board, [*defaults, *brief(lesson).values()])


@pytest.mark.parametrize("lesson", CORE)
def test_no_quick_step_of_a_guide_shows_the_figures_of_its_sentence(lesson):
    for scene in step_scenes(lesson):
        if sum(part.cost for part in scene.plan().parts) < QUICK_SECONDS:
            query = scene.content.query()
            assert not leaked_figures(board_of(lesson, **query), query.values()), query


@pytest.mark.parametrize(("lesson", "view"), SEEDED)
def test_what_stays_in_view_does_not_depend_on_the_seed(lesson, view):
    assert markup_in_view(quick_board(lesson, view)) == markup_in_view(quick_board(lesson, view, seed=1))


@pytest.mark.parametrize(
    ("lesson", "view", "setting", "values"),
    [
        ("scalar", "chain", "w", (0.5, 1.5)),
        ("scalar", "matrix", "w", (0.5, 1.5)),
        ("flow", "factor", "forget_bias", (1, 4)),
        ("lstm", "highway", "forget_gate", (0.1, 0.9)),
        ("lstm", "highway", "w", (0.1, 2)),
        ("unrolling", "passes", "gain", (0.5, 1.5)),
        ("recurrence", "rule", "w_hh", (0.1, 1.5)),
    ],
)
def test_no_width_shade_or_length_gives_the_result_away(lesson, view, setting, values):
    """At two settings with different results, the drawings in view differ only in the numbers that are written."""
    one, other = (board_of(lesson, view=view, **{setting: value}) for value in values)
    assert one["sentence"] != other["sentence"]
    shapes = [re.findall("<(?!rect data-axes)[^>]*>", "".join(markup_in_view(board))) for board in (one, other)]
    assert shapes[0] == shapes[1]


@pytest.mark.parametrize(
    ("lesson", "query", "verdict"),
    [
        ("scalar", {"view": "chain", "w": 1.5, "steps": 20}, "explod"),
        ("scalar", {"view": "distance", "w": 0.5}, "vanish"),
        ("flow", {"view": "factor"}, "vanish"),
        ("clipping", {"view": "task"}, "NaN"),
        ("clipping", {"view": "training"}, "NaN"),
        ("clipping", {"view": "vector", "clip": 2, "norm": 0.01}, "Nothing changes"),
        ("truncation", {"view": "training", "seeds": 1}, "learned"),
        ("truncation", {"view": "edges"}, "stops at"),
        ("lstm", {"view": "highway", "steps": 50}, "vanished"),
        ("gates", {"view": "unit"}, "erases"),
        ("attention", {"view": "lookup"}, "mostly from"),
        ("attention", {"view": "variance"}, "wider"),
        ("dilemma", {"view": "tanh"}, "vanishes"),
        ("reservoir", {"view": "example"}, "remembered"),
        ("cost", {"view": "cache"}, "grows with"),
        ("cost", {"view": "jobs"}, "Choose"),
    ],
)
def test_a_verdict_in_the_picture_is_hidden(lesson, query, verdict):
    board = board_of(lesson, **query)
    assert verdict in json.dumps([{**panel, "summary": ""} for panel in board["panels"]])
    assert verdict not in words_in_view(board)


def test_an_axis_does_not_show_which_way_the_gradient_goes():
    for w in (0.5, 1.5):
        chart = charts_of(board_of("scalar", view="distance", w=w))["gradient"]
        (low, high), (real_low, real_high) = chart["veiled_axes"]["yaxis"]["range"], chart["layout"]["yaxis"]["range"]
        assert low == -high and low <= real_low and real_high <= high


def test_a_pinned_curve_stays_in_view_once_it_differs_from_the_result():
    def chart(w):
        return charts_of(board_of("scalar", view="distance", w=w, pin=1, **{"pin.w": 0.1}))["gradient"]

    assert any(map(is_ghost, chart(0.1)["data"])) and not given_traces(chart(0.1))
    (ghost,) = given_traces(chart(0.9))
    assert is_ghost(ghost) and chart(0.9)["veiled_axes"]["yaxis"]["range"][0] <= min(ghost["y"])
