"""Runs of pages take turns. A turn is as long as a test's patience here, unless the test is about its end."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from rnnviz.serving.turns import FIRST_GUESS, LONGEST_TURN, MEASURED_SECONDS, OPENING_YIELDS, OPENINGS, Turns
from tests.serving.parts import PATIENCE, Clock


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def turns(clock):
    return Turns(2 * PATIENCE, clock)


@pytest.fixture
def line_up(turns, diary):
    """Queues a run that notes its name. A name in capitals is a first run."""

    def run(name):
        with turns.run(opening=name.isupper()):
            diary.append(name)

    def line_up(names):
        for name in names:
            before = turns.waiting()
            threads.submit(run, name)
            until(lambda before=before: turns.waiting() > before)

    with ThreadPoolExecutor(10) as threads:
        yield line_up


def test_runs_go_one_at_a_time_in_order_and_those_who_are_in_go_first(turns, line_up, diary):
    with turns.run(opening=False):
        line_up("AbCde")
        assert diary == []
    until(lambda: len(diary) == 5)
    assert "".join(diary) == "bdeAC"


def test_a_newcomer_does_not_yield_for_ever(turns, line_up, diary, clock):
    with turns.run(opening=False):
        line_up("Ab")
        clock.now += OPENING_YIELDS + 1
        line_up("c")
    until(lambda: len(diary) == 3)
    assert "".join(diary) == "bAc"


def test_a_run_that_waits_for_the_pool_lets_others_go_and_then_has_a_turn_again(turns, line_up, diary):
    with turns.run(opening=False):
        line_up("a")
        with turns.aside():
            until(lambda: diary == ["a"])
        line_up("b")
        assert diary == ["a"]


def test_a_run_that_hangs_holds_up_nobody():
    turns, passed = Turns(), threading.Event()

    def other():
        with turns.run(opening=False):
            passed.set()

    with turns.run(opening=False):
        threading.Thread(target=other).start()
        assert passed.wait(PATIENCE)


def test_a_run_that_fails_gives_up_its_turn(turns, clock):
    with pytest.raises(ZeroDivisionError), turns.run(opening=False), turns.aside():
        raise ZeroDivisionError
    assert turns.late(0) == 0
    with turns.run(opening=False):
        assert turns.late(0) == 1


def test_only_those_who_are_in_and_wait_for_a_run_are_late(turns, line_up, diary, clock):
    with turns.run(opening=True):
        line_up("abC")
        clock.now += 0.9
        line_up("d")
        assert turns.late(1) == 0
        clock.now += 0.2
        assert turns.late(1) == 2
        assert turns.longest_wait() == pytest.approx(1.1)
    until(lambda: len(diary) == 4 and turns.late(0) == 0)
    with turns.run(opening=False), turns.aside():
        clock.now += 5
        assert turns.late(1) == turns.longest_wait() == 0


def test_the_load_is_the_recent_processor_time_and_one_slow_run_counts_for_little(clock):
    processor = Clock()
    turns = Turns(PATIENCE, clock, processor)
    for opening, seconds in [(False, 0.01), (False, 0.03), (False, 9), (True, 0.02), (True, 9)]:
        with turns.run(opening):
            processor.now += seconds
    assert turns.load() == pytest.approx((0.01 + 0.03 + LONGEST_TURN) / MEASURED_SECONDS)
    assert turns.opening_seconds() == pytest.approx((0.02 + LONGEST_TURN + (OPENINGS - 2) * FIRST_GUESS) / OPENINGS)
    clock.now += MEASURED_SECONDS + 1
    assert turns.load() == 0
