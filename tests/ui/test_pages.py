"""Each page, run by Streamlit without a browser."""

import json
import re

import pytest
from streamlit.testing.v1 import AppTest

from rnnviz.charts.board import Board
from rnnviz.core.plan import at_once
from rnnviz.lessons import LESSONS, views_of
from rnnviz.serving.scene import Scene
from tests.every_lesson import SAMPLE, board_of, brief, extremes, main_setting, other_value, page_of
from tests.servers import ROOT


def message_of(app):
    assert not app.exception
    return json.loads(next(each.proto.bytes for each in app.get("bidi_component") if each.proto.bytes))


def finished(app):
    """The board, after asking for news as the browser would."""
    while (message := message_of(app))["status"]["state"] != "done":
        assert message["status"]["poll"] >= 0
        app.run()
    return message["board"]


def opened(lesson, **query):
    app = AppTest.from_file(str(ROOT / "pages" / f"{lesson}.py"), default_timeout=120)
    app.query_params.update({name: str(value) for name, value in (query or Scene.opening(lesson).query()).items()})
    return app.run()


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_page_opens_on_its_question_and_a_result(lesson):
    app = opened(lesson, **brief(lesson))
    assert finished(app) == board_of(lesson, **brief(lesson))
    assert app.title[0].value == LESSONS[lesson].title and not app.warning


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_control_is_built_at_each_of_its_ends(lesson, monkeypatch):
    """The boards at those ends are in lessons/test_boards.py."""
    monkeypatch.setattr(Scene, "plan", lambda scene: at_once(lambda: Board([], "", "")))
    app = opened(lesson)
    for query in [*extremes(lesson), *({"view": view} for view in views_of(lesson).VIEWS)]:
        app.query_params = query
        app.session_state["more"] = True
        assert not app.run().exception and not app.warning, query
        assert app.session_state["visit"].scene == Scene.read(lesson, query)[0]
        assert any(box.label == "Seed" for box in app.text_input)


@pytest.mark.parametrize("bad", ["many", "nan", "-1", "9999999999", ""])
@pytest.mark.parametrize("lesson", SAMPLE)
def test_a_bad_value_in_a_link_is_named_and_the_rest_is_kept(lesson, bad):
    good = {main_setting(lesson): other_value(lesson), **brief(lesson)}
    app = opened(lesson, seed=bad, **good)
    assert "seed must be a whole number from 0 to 4,000,000,000" in app.warning[0].value
    assert finished(app) == board_of(lesson, **good)


def test_too_much_work_together_is_named_on_a_page_that_still_works():
    app = opened("truncation", window=128, updates=100_000, seeds=100, lag=2)
    assert "window × updates × seeds is 1,280,000,000, and the limit is 30,000,000" in app.warning[0].value
    assert finished(app) == board_of("truncation", lag=2)


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_source_that_ran_is_shown_on_request(lesson):
    app = opened(lesson, **brief(lesson))
    assert not app.code
    app.session_state["source"] = True
    shown = [block.value for block in app.run().code]
    names = [function.__name__ for function in page_of(lesson).functions()]
    assert all(re.search(rf"(def|class) {name}\b", text) for name, text in zip(names, shown, strict=True))


@pytest.mark.parametrize(("given", "shown"), [("none", "default"), ("0", "0"), ("-0", "0"), ("2.55", "2.55")])
def test_a_slider_tells_no_value_from_zero(given, shown):
    app = opened("flow", forget_bias=given)
    assert not app.exception and app.select_slider[0].value == shown


def test_a_refused_text_stays_in_its_box_until_a_whole_scene_is_set():
    app = opened("recurrence")
    example = app.text_input[0].value
    app.text_input[0].set_value("x" * 17).run()
    app.slider[0].set_value(2).run()
    assert app.text_input[0].value == "x" * 17 and "at most 16 characters" in app.warning[0].value
    assert finished(app) == board_of("recurrence", layers=2)
    app.button("press-reset").click().run()
    assert app.text_input[0].value == example and not app.warning
