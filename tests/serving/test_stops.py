"""The stops of a slider, asked for as `static/stops.js` asks, from a real pool."""

import json
import zlib
from itertools import accumulate

import pytest

from rnnviz.core.plan import single
from rnnviz.lessons import views_of
from rnnviz.serving import allowance, stop_answers
from rnnviz.serving.stop_answers import Progress, answer, is_whole
from rnnviz.serving.stops import CORE, Sweep, likeliest_slider, plan_of, preparations, spelled_stops
from tests.every_lesson import board_of, scene_of, specs_of
from tests.serving.parts import finish

TRAINING = {"updates": 20, "seeds": 2}


class Browser:
    def __init__(self, pool, lesson, control, spare=False, **query):
        self.pool, self.spare, self.sweep = pool, spare, Sweep.of(scene_of(lesson, **query), control)
        self.values, self.boards, self.complete, self.received, self.state = [], {}, {}, 0, "more"

    async def compute(self, parts):
        request = self.pool.submit(self, plan_of(parts), preview=True)
        finish(self.pool, request)
        return request.values()

    def ask(self, thumb=""):
        """The values whose boards came."""
        have = "".join(str((value in self.boards) + self.complete.get(value, 0)) for value in self.values)
        progress = Progress(thumb, have, self.received)
        with pytest.raises(StopIteration) as returned:  # it needs no event loop, since `compute` never suspends
            answer(self.sweep, progress, self.pool.at_hand, self.compute, self.spare).send(None)
        content = returned.value.value
        line, _, rest = content.partition(b"\n")
        head = json.loads(line)
        assert is_whole(content) == (head["state"] in ("done", "none"))
        ends = accumulate(head["sizes"])
        pieces = [zlib.decompress(rest[end - size : end]) for end, size in zip(ends, head["sizes"], strict=True)]
        self.state, self.values, self.received = head["state"], head["values"], self.received + len(content)
        for value, self.complete[value], places in head["boards"]:  # noqa: B020
            self.boards[value] = json.loads(b"".join(pieces[place] for place in places))
        return [value for value, *_ in head["boards"]]

    def ask_for_all(self):
        while self.state == "more":
            self.ask()
        return self


def work_done(pool):
    return pool.statistics()["parts_computed"]


def test_every_stop_has_the_board_that_the_page_would_give(pool):
    browser = Browser(pool, "flow", "forget_bias", view="verdict", steps=5).ask_for_all()
    assert sorted(browser.boards) == sorted(spelled_stops(specs_of("flow")["forget_bias"]))
    assert all(browser.complete.values())
    for value in ("none", "-3", "0", "2.3", "6"):
        assert browser.boards[value] == board_of("flow", view="verdict", steps=5, forget_bias=value) | {"worked": ""}


def test_the_work_begins_at_the_thumb_and_follows_it(pool):
    browser = Browser(pool, "scalar", "w", view="chain")
    first = browser.ask("0.52")  # between two stops
    assert first[:3] == ["0.5", "0.45", "0.55"] and browser.state == "more"
    assert browser.ask("-3")[0] == "-3"


def test_a_first_seed_says_so_and_a_release_finds_it_trained(pool):
    browser = Browser(pool, "truncation", "lag", **TRAINING).ask_for_all()
    one_seed = board_of("truncation", updates=20, seeds=1, lag=7)
    assert browser.boards["7"] == one_seed | {"worked": "", "sentence": f"<b>1 seed of 2:</b> {one_seed['sentence']}"}
    assert len(browser.boards) == 16 and not any(browser.complete.values())
    released = pool.submit("ann", scene_of("truncation", **TRAINING, lag=7).plan())
    assert released.first_in.is_set()

    finish(pool, released)
    later = Browser(pool, "truncation", "lag", **TRAINING).ask_for_all()
    assert [value for value, complete in later.complete.items() if complete] == ["7"]
    assert later.boards["7"] == board_of("truncation", **TRAINING, lag=7) | {"worked": ""}


def test_with_time_to_spare_all_seeds_follow_once_every_stop_has_one(pool):
    browser = Browser(pool, "clipping", "clip", spare=True, **TRAINING)
    while not any(browser.complete.values()):
        browser.ask()
    assert len(browser.boards) == 22
    assert all(browser.ask_for_all().complete.values())
    assert browser.boards["none"] == board_of("clipping", **TRAINING, clip="none") | {"worked": ""}


def test_the_rest_of_a_class_gets_a_prepared_slider_in_one_answer_with_no_work(pool):
    for plan in preparations(scene_of("truncation", **TRAINING), "window", pool.at_hand):
        finish(pool, pool.submit("warm-up", plan, preview=True))
    before, student = work_done(pool), Browser(pool, "truncation", "window", window=3, **TRAINING)
    assert len(student.ask("3")) == 27 and student.state == "done" and work_done(pool) == before


def test_a_slider_that_is_too_dear_gets_none_and_trains_nothing(pool):
    assert Browser(pool, "truncation", "window", updates=100_000).ask_for_all().state == "none"
    assert work_done(pool) == 1  # the survey


def test_a_busy_pool_leaves_the_browser_to_ask_again(pool):
    async def busy(parts):
        return {}

    browser = Browser(pool, "scalar", "activation")
    browser.compute, working = busy, browser.compute
    assert browser.ask() == [] and browser.state == "busy"
    browser.compute, browser.state = working, "more"
    assert set(browser.ask_for_all().boards) == {"linear", "tanh"}


def test_a_view_stays_within_its_bytes_with_the_stops_nearest_the_thumb(pool, monkeypatch):
    monkeypatch.setattr(stop_answers, "MOST_SENT_BYTES", allowance.MOST_BYTES + 100_000)
    browsers = [Browser(pool, "scalar", name).ask_for_all() for name in ("w", "steps", "activation")]
    assert 50_000 < sum(browser.received for browser in browsers) < 100_000
    assert list(browsers[0].boards) == browsers[0].values[: len(browsers[0].boards)] != browsers[0].values


@pytest.mark.parametrize(("lesson", "query"), [("scalar", {"view": "map"}), ("gates", {"updates": 30})])
def test_the_largest_boards_of_the_core_path_fit_at_every_stop(pool, lesson, query):
    browser = Browser(pool, lesson, likeliest_slider(scene_of(lesson, **query)), **query).ask_for_all()
    assert len(browser.boards) == len(browser.values) > 90


def test_every_main_slider_of_the_core_path_is_affordable_but_that_of_the_map_of_trainings():
    def is_followed(scene):
        survey = single(Sweep.of(scene, likeliest_slider(scene)).survey).run()
        return list(survey.stops) == spelled_stops(scene.settings.specs()[likeliest_slider(scene)])

    scenes = [scene_of(lesson, view=view) for lesson in CORE for view in views_of(lesson).VIEWS]
    left = [(scene.lesson, scene.view) for scene in scenes if likeliest_slider(scene) and not is_followed(scene)]
    assert left == [("truncation", "map")]
