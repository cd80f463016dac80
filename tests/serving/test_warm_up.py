import gc

import pytest

from rnnviz.core.threads import one_blas_thread
from rnnviz.lessons import LESSONS
from rnnviz.serving import warm_up
from rnnviz.serving.scene import Scene
from rnnviz.serving.stops import stops_plan


@pytest.fixture(autouse=True)
def process_left_as_it_was(monkeypatch):
    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(warm_up, "WARM_MARK", None)  # compile here, if need be
    with one_blas_thread():
        yield


def test_the_first_visitor_finds_the_defaults_and_their_previews_computed(new_pool, monkeypatch):
    """test_server.py opens every lesson on a server that has started."""
    lessons = {name: LESSONS[name] for name in ("scalar", "flow", "gates")}
    monkeypatch.setattr(warm_up, "LESSONS", lessons)
    pool = new_pool(workers=2)
    thread = warm_up.WarmUp(pool)
    thread.run()
    assert thread.warm
    pool.close()  # so that only the cache can answer
    for lesson in lessons.values():
        scene = Scene.opening(lesson.name)
        for plan in (scene.plan(), *(stops_plan(scene, slider) for slider in lesson.live)):
            assert pool.submit("ann", plan).all_in.is_set(), lesson.name


def test_preparing_can_be_switched_off(new_pool):
    thread = warm_up.WarmUp(pool := new_pool(prepare="off"))
    thread.run()
    assert thread.warm and pool.statistics()["parts_computed"] == 0


def test_a_failed_warm_up_is_logged_and_leaves_nobody_waiting(pool, monkeypatch, caplog):
    monkeypatch.setattr(warm_up, "load_kernels", lambda: 1 / 0)
    thread = warm_up.WarmUp(pool)
    thread.run()
    assert pool.kernels_ready
    assert not thread.warm
    assert "The warm-up failed with ZeroDivisionError" in caplog.text
