"""What a visitor is told while the pool works."""

import threading

import pytest

from rnnviz.charts.board import Board
from rnnviz.core.plan import Plan
from rnnviz.lessons import LESSONS
from rnnviz.serving.allowance import SO_FAR, so_far
from rnnviz.serving.scene import Scene
from rnnviz.ui import watch
from tests.every_lesson import assembled, brief, scene_of
from tests.serving.parts import LONG, PATIENCE, Work, finish, plan


class Gate:
    """Holds a worker inside a chunk."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self):
        self.reached.set()
        self.opened.wait(PATIENCE)

    def hold(self, pool):
        pool.release()
        assert self.reached.wait(PATIENCE)


@pytest.fixture
def gate(pool):
    gate = Gate()
    yield gate
    gate.opened.set()


@pytest.fixture
def pool(new_pool, monkeypatch):
    pool = new_pool(queue=1)
    monkeypatch.setattr(watch, "pool", lambda: pool)
    monkeypatch.setattr(watch, "_wait", lambda event, seconds: None)
    return pool


def watching(*parts):
    """Its board's sentence is the names of the parts that are in."""
    boards = plan(*parts).then(lambda values: Board([], "", "".join(value.name for value in values)))
    watched = watch.Watch(Scene.opening("clipping"), boards)
    watched.ask()
    return watched


def told(watched):
    status, board = watched.news()
    return status["state"], status.get("text"), board and board.sentence


def test_a_visitor_sees_that_they_wait_and_then_their_result(pool, gate):
    pool.submit("other", plan(Work("long", cost=LONG, during={1: gate})))
    gate.hold(pool)
    watched = watching(Work("a"))
    assert told(watched) == ("waiting", "Waiting for a turn, among 2 visitors", None)
    gate.opened.set()
    finish(pool, watched.request)
    assert told(watched) == ("done", None, "a")


def test_the_page_counts_the_runs_that_are_in_and_sends_each_board_once(pool, gate):
    watched = watching(Work("a"), Work("b"), Work("c", during={1: gate}))
    gate.hold(pool)
    assert told(watched) == ("more", "2 of 3 runs in", f"{SO_FAR}ab")
    assert told(watched) == ("more", "2 of 3 runs in", None)


@pytest.mark.parametrize("private", [False, True])
def test_visitors_on_one_link_share_its_board_unless_it_is_of_an_upload(pool, private):
    boards = []
    for _ in range(2):
        watched = watching(Work("shared", private=private))
        finish(pool, watched.request)
        boards.append(watched.board())
    assert boards[0] == boards[1] and (boards[0] is boards[1]) != private


def test_a_busy_page_asks_again_by_itself(pool):
    other = pool.submit("other", plan(Work("first in line")))
    watched = watching(Work("a"))
    status, _ = watched.news()
    assert status["state"] == "busy"
    assert status["poll"] > 0
    finish(pool, other)
    watched.news()
    finish(pool, *filter(None, [watched.request]))
    assert watched.board().sentence == "a"


def test_a_stopped_run_resumes_where_it_was(pool, gate, diary):
    watched = watching(Work("a", diary, chunks=4, during={2: gate}))
    gate.hold(pool)
    watched.stop()
    gate.opened.set()
    finish(pool, pool.submit("other", plan(Work("b", diary))))
    assert told(watched)[0] == "stopped"
    watched.ask()
    finish(pool, watched.request)
    assert "".join(diary) == "aabaa"


def test_too_much_work_is_refused_for_good(pool):
    status, _ = watching(Work("a", cost=1000)).news()
    assert status["state"] == "refused"
    assert "Lower seeds" in status["text"]
    assert "poll" not in status


def test_a_failure_in_the_pool_or_in_drawing_is_a_sentence(pool):
    watched = watching(Work("a", during={1: lambda: 1 / 0}))
    finish(pool, watched.request)
    assert told(watched) == ("refused", watch.FAILED, None)
    undrawable = watch.Watch(watched.scene.but(seed=41), Plan((), lambda values: 1 / 0))
    assert told(undrawable) == ("refused", watch.FAILED, None)


def test_a_stopped_run_says_so_far_until_it_is_resumed_and_done(pool, gate):
    watched = watching(Work("a", chunks=4, during={2: gate}))
    gate.hold(pool)
    watched.stop()
    gate.opened.set()
    assert watched.board().sentence == f"{SO_FAR}a"
    watched.ask()
    finish(pool, watched.request)
    assert told(watched) == ("done", None, "a")


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_conclusion_of_an_unfinished_board_is_marked(lesson):
    def sentences(board):
        stills = [still for panel in board.panels if panel.kind == "film" for still in panel.stills]
        return [each.sentence for each in [board, *stills] if each.sentence]

    board = assembled(scene_of(lesson, **brief(lesson)).plan())
    whole = sentences(board)
    assert sentences(so_far(board)) == [SO_FAR + each for each in whole] != []
    assert sentences(board) == whole  # other visitors share it
