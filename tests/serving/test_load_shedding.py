"""Who is let in, on a server whose measurements the test chooses, and what the others see."""

import asyncio
import heapq
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from types import SimpleNamespace

import pytest

from rnnviz.serving.compiler import Compiling
from rnnviz.serving.limits import Limits
from rnnviz.serving.load_shedding import (
    ARRIVAL_COST,
    FEW,
    MOST_BACKLOG,
    MOST_LATE,
    MOST_LOAD,
    MOVE_COST,
    MOVE_SECONDS,
    RELOAD_SECONDS,
    RUSH_SECONDS,
    Door,
    LoadShedder,
)
from rnnviz.serving.turns import Turns
from rnnviz.serving.visitors import Visitors
from tests.serving.parts import LONG, Clock, Work, compute, finish, plan

RUN_SECONDS = 0.015  # about what opening a page takes


class Hall:
    """Students who open a page when they are let in, and then move a slider every `pause` seconds."""

    def __init__(self, pool, monkeypatch, ceiling=None, run_seconds=RUN_SECONDS, pause=MOVE_SECONDS):
        self.clock, self.processor, self.run_seconds, self.pause = Clock(), Clock(), run_seconds, pause
        monkeypatch.setattr("rnnviz.serving.pool.time", SimpleNamespace(monotonic=self.clock))
        self.turns = Turns(clock=self.clock, thread_clock=self.processor)
        self.visitors = Visitors(ceiling, lambda name: True, self.clock)
        self.door = Door(self.turns, pool, self.visitors, self.clock)
        self.next_moves, self.age = [], 0

    def run(self, opening):
        with self.turns.run(opening):
            self.processor.now += self.run_seconds * (1 if opening else MOVE_COST)

    def wait(self, seconds):
        self.clock.now += seconds
        self.age += seconds
        for student, due in enumerate(self.next_moves):
            if due <= self.clock.now:
                self.run(opening=False)
                self.next_moves[student] += self.pause

    def arrive(self, students, seconds=0):
        """How many get in."""
        before = len(self.next_moves)
        for _ in range(students):
            self.wait(seconds / students)
            if self.door.admit():
                self.visitors.see(str(student := len(self.next_moves)))
                self.run(opening=True)
                self.next_moves.append(self.clock.now + self.pause * (0.5 + student % 10 / 10))
        return len(self.next_moves) - before


@pytest.fixture
def new_hall(pool, monkeypatch):
    return lambda **details: Hall(pool, monkeypatch, **details)


@pytest.mark.parametrize(("students", "seconds"), [(60, 0), (100, 5), (300, 20), (300, 60)])
def test_a_class_that_fits_gets_in(new_hall, students, seconds):
    assert new_hall().arrive(students, seconds) == students


def test_a_class_that_comes_at_once_is_in_after_two_reloads(new_hall):
    hall, dice = new_hall(), random.Random(0)
    tries, most_reloads = [(0, 0)] * 300, 0
    while tries:
        at, reloads = heapq.heappop(tries)
        hall.wait(at - hall.age)
        if not hall.arrive(1):
            heapq.heappush(tries, (at + dice.choice(RELOAD_SECONDS), reloads + 1))
        most_reloads = max(most_reloads, reloads)
    assert 1 <= most_reloads <= 2


@pytest.mark.parametrize("run_seconds", [RUN_SECONDS, 0.03])
def test_of_a_crowd_as_many_get_in_as_this_server_can_keep_fast(new_hall, run_seconds):
    fit = MOST_LOAD * MOVE_SECONDS / (MOVE_COST * run_seconds)
    assert new_hall(run_seconds=run_seconds).arrive(1000, 60) == pytest.approx(fit, rel=0.2)


@pytest.mark.parametrize("seconds", [0, 10])
def test_a_crowd_comes_in_no_faster_than_its_pages_can_be_made(new_hall, seconds):
    door, share = (hall := new_hall()).door, seconds / 2000
    let_in = sum(hall.wait(share) or door.admit() for _ in range(2000))  # and none of them has been measured
    assert let_in == pytest.approx((MOST_BACKLOG + seconds) / (ARRIVAL_COST * RUN_SECONDS), abs=2)


def test_visitors_who_only_read_leave_room_for_more(new_hall):
    assert new_hall(pause=1000).arrive(1000, 100) == 1000


def test_the_ceiling_holds_on_a_server_with_room(new_hall):
    assert new_hall(ceiling=5).arrive(50) == 5


def test_a_few_get_in_however_slow_the_server_is(new_hall, monkeypatch):
    hall = new_hall()
    monkeypatch.setattr(hall.turns, "load", lambda: 1.0)
    monkeypatch.setattr(hall.turns, "late", lambda seconds: 100)
    assert hall.arrive(50) == FEW


@pytest.mark.parametrize(("measure", "reading"), [("late", MOST_LATE), ("longest_wait", 6)])
def test_late_pages_close_the_door(new_hall, monkeypatch, measure, reading):
    hall = new_hall()
    hall.arrive(FEW)
    monkeypatch.setattr(hall.turns, measure, lambda *seconds: reading)
    assert not hall.door.admit()


def test_while_others_are_turned_away_a_short_queue_closes_the_door(new_hall, monkeypatch):
    hall = new_hall()
    monkeypatch.setattr(hall.turns, "longest_wait", lambda: 1)
    assert hall.arrive(1000, 10) < 100
    hall.wait(RUSH_SECONDS + 1)
    assert hall.door.admit()


def test_late_first_results_close_the_door_until_they_are_in(new_hall, pool):
    hall = new_hall()
    hall.arrive(FEW)
    requests = [pool.submit(at, plan(Work(str(at)))) for at in range(MOST_LATE)]
    assert hall.door.admit()
    hall.wait(2)
    assert not hall.door.admit()
    finish(pool, *requests)
    assert hall.door.admit()


def test_one_shared_link_long_runs_and_the_compiler_close_no_door(new_hall, pool):
    def lack_a_kernel():
        raise Compiling(threading.Event())

    hall = new_hall()
    hall.arrive(FEW)
    for at in range(MOST_LATE):
        pool.submit(("compiling", at), plan(Work(f"kernel {at}", during={1: lack_a_kernel})))
    compute(pool, "behind them", Work("last"))
    pool.held = True
    for at in range(MOST_LATE):
        pool.submit(("link", at), plan(Work("shared")))
        pool.submit(("long", at), plan(Work(f"long {at}", cost=LONG)))
    hall.wait(30)
    assert hall.door.late() == 1 and hall.door.admit()


def links_on_busy_page(path, published):
    sent = []

    async def send(message):
        sent.append(message)

    site = Limits.from_environment({"RNNVIZ_PUBLISHED_URL": published}).published_url
    shedder = LoadShedder(None, {path}, lambda: False, True, site)
    with ThreadPoolExecutor(1) as thread:  # Playwright may hold the main thread's loop
        thread.submit(asyncio.run, shedder({"type": "http", "path": path, "headers": []}, None, send)).result()
    assert sent[0]["status"] == 503
    return [unescape(link) for link in re.findall(r'<a href="([^"<>]*)"', sent[1]["body"].decode())]


@pytest.mark.parametrize(
    ("path", "published", "links"),
    [
        ("/flow", "", []),
        ("/flow", " ", []),
        ("/rnn/flow", " https://example.org/Course/ ", ["https://example.org/Course/#lecture=flow"]),
        ("/", "http://example.org", ["http://example.org"]),
        ("/quiz", "http://example.org", ["http://example.org"]),
        ("/flow", "https://example.org/#lecture=week-3", ["https://example.org/#lecture=week-3"]),
        ("/", 'https://example.org/?a=1&copy="><script>', ['https://example.org/?a=1&copy="><script>']),
    ],
)
def test_the_busy_page_links_to_the_lesson_on_the_published_site(path, published, links):
    assert links_on_busy_page(path, published) == links
