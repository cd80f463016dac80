"""The pool keeps all requests within its memory. Here that is 120 MB: 80 for large ones, which need over 10."""

import random
import threading
import weakref
from types import SimpleNamespace

import pytest

from rnnviz.core.plan import Memory, Plan
from rnnviz.serving.admission import COLLECT_SECONDS
from rnnviz.serving.pool import TooMuchWork
from tests.serving.parts import LONG, PATIENCE, Clock, Work, compute, finish, plan


def needing(name, megabytes, *arguments, **options):
    return Work(name, *arguments, memory=Memory(working=megabytes * 1e6), **options)


def keeping(name, megabytes, *arguments, **options):
    return Work(name, *arguments, size=megabytes * 10**6, memory=Memory(kept=megabytes * 1e6), **options)


@pytest.fixture
def pool(new_pool):
    return new_pool(memory_mb=120, cache_mb=0)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr("rnnviz.serving.admission.time", SimpleNamespace(monotonic=clock))
    return clock


def test_a_plans_peak_is_every_value_and_pause_with_the_largest_parts_at_work():
    a, b, c = (
        Work(name, memory=Memory(size, 1, 10, size / 2)) for name, size in zip("abc", (200, 400, 800), strict=True)
    )
    peaks = [Plan([[a, b], [c]], dict).peak_bytes(workers) for workers in (1, 2)]
    assert peaks == [3 * 11 + 100 + 200 + 800, 3 * 11 + 100 + 200 + 800 + 400]


def test_a_quick_request_for_too_much_memory_is_refused_with_its_size_and_the_limit(pool):
    pool.submit("ann", plan(needing("a", 79)))
    with pytest.raises(TooMuchWork, match="about 81 MB of memory, and the limit is 80 MB"):
        pool.submit("bob", plan(needing("b", 81)))


def test_large_requests_run_one_after_another_and_a_slider_passes_them(pool, diary):
    large = [pool.submit(name, plan(needing(name, 50, diary, chunks=3, cost=LONG))) for name in "AB"]
    slider = pool.submit("cat", plan(needing("s", 5, diary)))
    assert [request.admitted for request in [*large, slider]] == [True, False, True]
    finish(pool, *large, slider)
    assert "".join(diary) == "sAAABBB"


def test_long_runs_cannot_take_a_sliders_memory(pool):
    long = [pool.submit(number, plan(needing(str(number), 9, cost=LONG))) for number in range(20)]
    assert sum(request.admitted for request in long) == 11
    assert pool.submit("cat", plan(needing("s", 9))).admitted


def test_a_class_on_one_link_needs_its_memory_once(pool):
    assert all(request.admitted for request in [pool.submit(number, plan(needing("a", 70))) for number in range(9)])
    assert pool.statistics()["reserved_bytes"] == 70e6


def test_a_very_large_request_gets_fewer_workers_and_is_not_refused(new_pool):
    request = new_pool(memory_mb=120, workers=4).submit("ann", plan(*(needing(name, 50) for name in "abcd")))
    assert (request.most_running, request.needed_bytes) == (1, 50e6)


def test_large_parts_leave_a_worker_to_sliders(new_pool):
    pool, reached, go_on = new_pool(memory_mb=120, workers=2), threading.Event(), threading.Event()
    stuck = {1: lambda: (reached.set(), go_on.wait(2 * PATIENCE))}
    large = [pool.submit(name, plan(needing(name, 30, during=stuck))) for name in "AB"]
    pool.release()
    assert reached.wait(PATIENCE)
    compute(pool, "cat", Work("s", chunks=30))
    go_on.set()
    finish(pool, *large)


def test_a_result_counts_until_its_page_lets_go_of_it(pool, clock):
    ann = compute(pool, "ann", keeping("a", 50))
    bob = pool.submit("bob", plan(needing("b", 50)))
    assert not bob.admitted
    del ann
    finish(pool, bob)


def test_a_result_that_no_page_collects_makes_way(pool, clock):
    ann = compute(pool, "ann", keeping("a", 50))
    [value] = map(weakref.ref, ann.values().values())
    clock.now += COLLECT_SECONDS + 1
    compute(pool, "bob", needing("b", 50))
    assert value() is None
    assert ann.dropped and not ann.all_in.is_set()  # so its page asks again


@pytest.mark.parametrize(("more", "order"), [(1, "acb"), (30, "abac")], ids=["it fits", "it does not"])
def test_a_request_never_waits_with_bulky_work_in_hand(pool, diary, more, order):
    requests, bulky, asked = {}, keeping("a", 30, diary), threading.Event()

    def ask_for_more():
        requests["bob"] = pool.submit("bob", plan(needing("b", 25, diary)))
        requests["ann"] = pool.submit("ann", plan(bulky, needing("c", more, diary)))
        requests["held"] = requests["ann"].admitted, requests["ann"].held_bytes > 0
        asked.set()

    pool.submit("cat", plan(needing("other", 30, chunks=50, cost=LONG)))
    pool.submit("ann", plan(bulky, Work("pause", during={1: ask_for_more})))
    pool.release()
    assert asked.wait(PATIENCE)
    finish(pool, requests["ann"], requests["bob"])
    assert requests["held"] == (more == 1, more == 1)
    assert "".join(diary) == order


@pytest.mark.parametrize("seed", range(5))
def test_any_mix_of_requests_stays_within_the_memory_and_all_finish(new_pool, seed):
    pool, dice, in_use, peaks = new_pool(memory_mb=120, workers=3), random.Random(seed), {}, []

    def request(name):
        size, chunks = dice.choice([1, 5, 9, 20, 50, 79]), dice.randint(2, 6)

        def begin():
            in_use[name] = size
            peaks.append(sum(in_use.copy().values()))

        during = {1: begin, chunks: lambda: in_use.pop(name)}
        return plan(needing(name, size, chunks=chunks, cost=dice.choice([0.1, LONG]), during=during))

    finish(pool, *[pool.submit(number, request(str(number))) for number in range(30)])
    assert len(peaks) == 30 and max(peaks) <= 120
