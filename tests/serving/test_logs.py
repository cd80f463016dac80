import logging
from dataclasses import replace

import pytest

from rnnviz.core.uploads import Upload, Uploads
from rnnviz.serving.logs import QUIET_SECONDS, Repeats, through_our_log, working_on
from rnnviz.serving.pool import Busy, TooMuchWork
from rnnviz.serving.scene import Scene
from rnnviz.ui import watch
from tests.serving.parts import Clock, Work, compute, finish, plan

TYPED = "what a visitor typed"


def test_a_failure_is_logged_with_its_place_but_not_its_message(pool, caplog):
    def parse():
        int(TYPED)  # the ValueError quotes it

    compute(pool, "ann", Work(TYPED, during={1: parse}))
    assert "A Work failed with ValueError" in caplog.text
    assert "in parse" in caplog.text
    assert TYPED not in caplog.text


def test_refusals_are_logged_without_the_request(new_pool, caplog):
    pool = new_pool(queue=1, max_seconds=1)
    pool.submit("ann", plan(Work("a")))
    for refusal, cost in ((Busy, 0.1), (TooMuchWork, 2)):
        with pytest.raises(refusal):
            pool.submit(TYPED, plan(Work(TYPED, cost=cost)))
    assert [message.startswith("Refused a request") for message in caplog.messages] == [True, True]
    assert TYPED not in caplog.text


def test_a_crowd_of_equal_messages_becomes_a_count(caplog):
    clock, log = Clock(), logging.Logger("crowd")
    log.addFilter(Repeats(clock))
    log.addHandler(caplog.handler)
    for number in range(100):
        log.warning("Refused %d", number)
    log.warning("Something else")
    clock.now += QUIET_SECONDS
    log.warning("Refused %d", 100)
    assert caplog.messages == ["Refused 0", "Something else", "Refused 100 (and 99 more like it since the last)"]


SCENES = {
    "sliders": (lambda: Scene.read("scalar", {"w": "0.5"})[0], True),
    "the lesson's own text": (lambda: Scene.opening("attention"), True),
    "a typed text": (lambda: Scene.read("language", {"text": TYPED})[0], False),
    "a pinned text": (lambda: Scene.read("language", {"pin.text": TYPED})[0], False),
    "a file": (lambda: replace(Scene.opening("workbench"), uploads=Uploads({"data": Upload("a", b"1")})), False),
}


@pytest.mark.parametrize("place", ["planning", "computing", "drawing"])
@pytest.mark.parametrize("holding", SCENES)
def test_a_view_s_error_keeps_its_message_unless_a_visitor_s_text_or_file_is_involved(
    pool, caplog, monkeypatch, holding, place
):
    (make, kept), message = SCENES[holding], "the missing key"

    def fail(*given):
        raise KeyError(message)

    monkeypatch.setattr(watch, "pool", lambda: pool)
    if place == "planning":  # on the page's thread, so Streamlit's logger is told
        streamlit_log = logging.Logger("streamlit")
        streamlit_log.addFilter(through_our_log)
        with pytest.raises(KeyError) as caught, working_on(make()):
            fail()
        streamlit_log.error("Uncaught", exc_info=caught.value)
    else:
        watched = watch.Watch(make(), plan(Work("a", during={1: fail} if place == "computing" else {})).then(fail))
        watched.ask()
        finish(pool, watched.request)
        assert watched.board() is None
    assert "failed with KeyError" in caplog.text and "in fail" in caplog.text
    assert (message in caplog.text) == kept
