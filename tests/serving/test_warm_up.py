import gc
import threading
import time

import pytest

from rnnviz.core.threads import one_blas_thread
from rnnviz.serving import warm_up
from rnnviz.serving.compiler import COMPILER
from rnnviz.serving.scene import Scene
from rnnviz.serving.stops import preparations
from tests.serving.parts import PATIENCE


@pytest.fixture(autouse=True)
def two_lessons(monkeypatch):
    """The warm-up knows only these, and leaves the process as it was. test_server.py tries a whole one."""
    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(warm_up, "LESSONS", ["flow", "gates"])
    monkeypatch.setattr(warm_up, "CORE", ["flow"])
    with one_blas_thread():
        yield
    COMPILER.stop()


@pytest.fixture
def pool(new_pool):
    pool = new_pool(workers=2)
    pool.release()
    return pool


def is_computed(pool, plan):
    return bool(plan.parts) and len(pool.at_hand(plan.parts)) == len(plan.parts)


def test_the_first_visitor_finds_the_openings_and_the_main_sliders_stops_computed(pool):
    thread = warm_up.WarmUp(pool)
    thread.run()
    assert thread.warm
    for lesson in ("flow", "gates"):
        assert is_computed(pool, Scene.opening(lesson).plan()), lesson
    stops = list(preparations(Scene.opening("flow"), "forget_bias", pool.at_hand))
    assert len(stops) > 10 and all(is_computed(pool, plan) for plan in stops)


def test_the_servers_own_lecture_goes_first(pool, monkeypatch, tmp_path):
    (tmp_path / "mine.md").write_text("## One\n/flow?steps=7\n\n## Words\n\n## Two\n/clipping?updates=3\n")
    monkeypatch.setenv("RNNVIZ_LECTURE", str(tmp_path / "mine.md"))
    computed = []
    monkeypatch.setattr(warm_up.WarmUp, "_compute", lambda self, plan: computed.append(plan.parts))
    warm_up.WarmUp(pool).run()
    steps = Scene.linked("flow", {"steps": "7"})[0], Scene.linked("clipping", {"updates": "3"})[0]
    assert computed[:2] == [scene.plan().parts for scene in steps]


def test_a_lecture_file_that_has_gone_does_not_stop_it(monkeypatch, tmp_path):
    monkeypatch.setenv("RNNVIZ_LECTURE", str(tmp_path / "gone.md"))
    assert list(warm_up.lecture_scenes()) == []


def test_it_pauses_for_a_page_that_loads_but_begins_that_pages_work(pool, monkeypatch):
    monkeypatch.setattr(warm_up, "PAGE_LOAD_SECONDS", PATIENCE)
    thread, paused = warm_up.WarmUp(pool), threading.Event()
    sleep = thread.stopped.wait
    monkeypatch.setattr(thread.stopped, "wait", lambda seconds: paused.set() or sleep(seconds))
    thread.give_way()
    thread.start()
    assert paused.wait(5 * PATIENCE) and pool.statistics()["parts_computed"] == 0
    thread.expect("flow", {"steps": "7"})
    plan, deadline = Scene.linked("flow", {"steps": "7"})[0].plan(), time.monotonic() + PATIENCE
    while not is_computed(pool, plan):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    thread.stop()
    thread.join(PATIENCE)
    assert not thread.is_alive() and not thread.warm


def test_preparing_can_be_switched_off(new_pool):
    thread = warm_up.WarmUp(pool := new_pool(prepare="off"))
    thread.run()
    assert thread.warm and pool.statistics()["parts_computed"] == 0


def test_a_failed_warm_up_is_logged(pool, monkeypatch, caplog):
    monkeypatch.setattr(warm_up, "steps_of", lambda lesson: 1 / 0)
    thread = warm_up.WarmUp(pool)
    thread.run()
    assert not thread.warm and "The warm-up failed with ZeroDivisionError" in caplog.text


def test_the_slow_first_results_of_a_main_slider_are_prepared_and_no_others():
    scene = Scene.opening("elman")
    prepared = [set(plan.parts) for plan in warm_up.slow_first_results(scene)]
    assert prepared == [set(scene.but(hidden=size).plan().rounds[0]) for size in scene.settings.specs()["hidden"].stops]
    assert list(warm_up.slow_first_results(Scene.opening("flow"))) == []
