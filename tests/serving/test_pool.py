"""What the pool takes, shares, keeps and drops."""

import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from rnnviz.charts.board import encode
from rnnviz.core.threads import one_blas_thread
from rnnviz.lessons import LESSONS
from rnnviz.serving.pool import MOST_PREVIEWS, Busy, TooMuchWork
from rnnviz.serving.scene import Scene
from tests.every_lesson import brief
from tests.serving.parts import LONG, Work, compute, finish, plan


def test_a_request_over_the_cap_is_refused_with_its_size_and_the_limit(new_pool):
    pool = new_pool(max_seconds=10)
    pool.submit("ann", plan(Work("a", cost=5), Work("b", cost=5)))
    with pytest.raises(TooMuchWork, match="about 11 s .* limit is 10 s"):
        pool.submit("bob", plan(Work("a", cost=5), Work("b", cost=6)))


def test_a_visitor_holds_one_place_however_often_they_ask(new_pool, diary):
    pool = new_pool(queue=2)
    *overtaken, last = [pool.submit("ann", plan(Work(f"a{number}", diary))) for number in range(10)]
    finish(pool, last, pool.submit("bob", plan(Work("b", diary))))
    assert diary == ["a9", "b"]
    assert all(request.dropped for request in overtaken)


def test_past_the_queues_limit_the_pool_is_busy_until_there_is_room(new_pool):
    pool = new_pool(queue=2)
    waiting = [pool.submit(name, plan(Work(name))) for name in "ab"]
    with pytest.raises(Busy):
        pool.submit("c", plan(Work("c")))
    assert pool.statistics()["refusals"] == 1
    finish(pool, *waiting)
    assert compute(pool, "c", Work("c")).values()


def test_a_full_queue_of_long_runs_leaves_room_for_sliders_and_equal_requests(new_pool):
    pool = new_pool(queue=1)
    pool.submit("ann", plan(Work("a", cost=LONG)))
    with pytest.raises(Busy):
        pool.submit("bob", plan(Work("b", cost=LONG)))
    finish(pool, pool.submit("bob", plan(Work("a", cost=LONG))), pool.submit("cat", plan(Work("c"))))


def test_previews_have_places_of_their_own(new_pool):
    pool = new_pool(queue=1)
    for number in range(MOST_PREVIEWS):
        pool.submit(number, plan(Work(f"p{number}")), preview=True)
    with pytest.raises(Busy):
        pool.submit("one more", plan(Work("p")), preview=True)
    assert compute(pool, "ann", Work("a")).values()


def test_a_preview_is_not_starved_by_a_class_that_leaves_no_lull(pool, monkeypatch):
    monkeypatch.setattr("rnnviz.serving.pool.QUIET_SECONDS", 1e6)
    monkeypatch.setattr("rnnviz.serving.pool.PREVIEW_PATIENCE", 0.05)
    compute(pool, "ann", Work("a"))
    preview = pool.submit("bob", plan(Work("p")), preview=True)
    finish(pool, preview)
    assert preview.values()


def test_identical_requests_compute_once_even_without_a_cache(new_pool, diary):
    pool = new_pool(workers=4, queue=1, cache_mb=0)
    with ThreadPoolExecutor(8) as pages:
        requests = list(pages.map(lambda visitor: pool.submit(visitor, plan(Work("a", diary, chunks=3))), range(100)))
    finish(pool, *requests)
    assert diary == ["a"] * 3
    assert all(request.values() for request in requests)


def test_a_later_request_computes_only_the_parts_that_are_new(pool, diary):
    compute(pool, "ann", Work("a", diary), Work("b", diary))
    compute(pool, "bob", Work("a", diary), Work("b", diary), Work("c", diary))
    assert diary == ["a", "b", "c"]
    assert (pool.statistics()["requests"], pool.statistics()["cache_hits"]) == (2, 1)


@pytest.mark.parametrize("how", ["moves on", "stops", "closes the tab"])
def test_a_run_ends_with_the_chunk_in_which_its_visitor(how, pool, diary):
    here = {"ann"}
    leave = {"moves on": lambda: pool.submit("ann", plan()), "stops": lambda: pool.cancel("ann")}.get(how, here.clear)
    ann = pool.submit("ann", plan(Work("a", diary, chunks=9, cost=LONG, during={2: leave})), lambda: "ann" in here)
    finish(pool, pool.submit("bob", plan(Work("b", diary, chunks=20, cost=LONG))))
    assert diary.count("a") == 2
    assert ann.dropped
    del ann
    assert pool.statistics()["unfinished_parts"] == 0


def test_a_shared_run_goes_on_for_the_visitor_who_stays(pool, diary):
    work = Work("a", diary, chunks=5, during={2: lambda: pool.cancel("ann")})
    pool.submit("ann", plan(work))
    finish(pool, pool.submit("bob", plan(work)))
    assert diary == ["a"] * 5


def test_the_cache_is_bounded_in_bytes_and_drops_the_least_recently_used(new_pool, diary):
    pool = new_pool(cache_mb=1)
    for name in "abcadacb":
        compute(pool, "ann", Work(name, diary, size=300_000))
        assert 300_000 < pool.statistics()["cache_bytes"] <= 1_000_000
    assert "".join(diary) == "abcdb"


def test_an_evicted_value_is_freed(new_pool):
    pool = new_pool(cache_mb=1)
    [value] = map(weakref.ref, compute(pool, "ann", Work("a", size=600_000)).values().values())
    assert value()
    compute(pool, "ann", Work("b", size=600_000))
    assert value() is None


def test_a_value_too_large_for_the_cache_is_delivered_and_evicts_nothing(new_pool, diary):
    pool, huge = new_pool(cache_mb=1), Work("huge", diary, size=2_000_000)
    compute(pool, "ann", Work("small", diary))
    assert len(compute(pool, "ann", huge).values()[huge].ballast) == 2_000_000
    compute(pool, "ann", Work("small", diary))
    assert diary == ["small", "huge"]


def test_a_private_part_is_neither_shared_nor_cached(pool, diary):
    upload = Work("a", diary, private=True)
    ann, bob = pool.submit("ann", plan(upload)), pool.submit("bob", plan(upload))
    finish(pool, ann, bob)
    compute(pool, "cat", upload)
    assert diary == ["a"] * 3
    assert ann.values()[upload] is not bob.values()[upload]
    assert pool.statistics()["cache_bytes"] == 0


@pytest.mark.parametrize("leaves_in_chunk", [2, None], ids=["during the run", "after it"])
def test_nothing_private_outlives_its_visitor(leaves_in_chunk, pool):
    here = {"ann"}
    upload = Work("a", chunks=3, private=True, during={leaves_in_chunk: here.clear})
    request = pool.submit("ann", plan(upload), lambda: "ann" in here)
    compute(pool, "bob", Work("b", chunks=5))
    left_behind = weakref.ref(upload), weakref.ref(request.values()[upload])
    del upload, request  # all that the visitor's session holds
    assert [each() for each in left_behind] == [None, None]


def test_a_failure_ends_its_request_alone_and_is_tried_again(pool, diary):
    assert compute(pool, "ann", Work("a", diary, during={1: lambda: 1 / 0}), Work("never", diary)).failed
    assert not compute(pool, "ann", Work("a", diary)).failed
    assert diary == ["a", "a"]
    assert pool.statistics()["failures"] == 1


def test_the_numbers_are_the_same_in_a_crowded_pool_and_alone(new_pool):
    queries = [(lesson, {**brief(lesson), "seed": seed}) for lesson in LESSONS for seed in (0, 10, 20)]
    pool = new_pool(workers=4, queue=len(queries))
    plans = [Scene.opening(lesson).but(**query).plan() for lesson, query in queries]
    alone = [encode(each.run()) for each in plans]
    assert len(set(alone)) > len(LESSONS)  # the seeds matter, so a mix-up would show
    with one_blas_thread():
        requests = [pool.submit(visitor, each) for visitor, each in enumerate(plans)]
        finish(pool, *requests)
        assert [encode(each.assemble(request.values())) for each, request in zip(plans, requests, strict=True)] == alone
