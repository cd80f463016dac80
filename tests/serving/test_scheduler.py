"""Whose work goes next. With one worker, the diary is the exact order of the chunks."""

import threading
from types import SimpleNamespace

from tests.serving.parts import LONG, PATIENCE, Clock, Work, finish, plan


def test_a_slider_goes_ahead_of_a_long_run_that_came_first(pool, diary):
    long = pool.submit("ann", plan(Work("L", diary, chunks=3, cost=LONG)))
    slider = pool.submit("bob", plan(Work("s", diary, chunks=3)))
    finish(pool, long, slider)
    assert "".join(diary) == "sssLLL"


def test_a_slider_overtakes_a_run_under_way_after_one_chunk(pool, diary):
    def move():
        pool.submit("bob", plan(Work("s", diary, chunks=2)))

    finish(pool, pool.submit("ann", plan(Work("L", diary, chunks=4, cost=LONG, during={2: move}))))
    assert "".join(diary) == "LLssLL"


def test_a_first_result_goes_ahead_of_further_seeds_and_previews(pool, diary):
    preview = pool.submit("cat", plan(Work("p", diary)), preview=True)
    ann = pool.submit("ann", plan(Work("a", diary), Work("A", diary)))
    bob = pool.submit("bob", plan(Work("b", diary, chunks=3)))
    finish(pool, preview, ann, bob)
    assert "".join(diary[:4]) == "abbb"
    assert set(diary[4:]) == {"p", "A"}


def test_a_preview_waits_for_a_lull_in_the_pages_requests(pool, diary, monkeypatch):
    clock = Clock()
    monkeypatch.setattr("rnnviz.serving.pool.time", SimpleNamespace(monotonic=clock))
    preview = pool.submit("cat", plan(Work("p", diary)), preview=True)
    finish(pool, pool.submit("ann", plan(Work("a", diary, chunks=30, cost=LONG))))
    assert "p" not in diary
    clock.now += 1
    finish(pool, preview)


def test_further_seeds_rest_after_the_first_result_while_others_work(pool, diary, monkeypatch):
    clock = Clock()
    monkeypatch.setattr("rnnviz.serving.jobs.time", SimpleNamespace(monotonic=clock))
    ann = pool.submit("ann", plan(Work("a", diary), Work("A", diary)), rest=0.3)
    finish(pool, pool.submit("bob", plan(Work("b", diary, chunks=3, cost=LONG))))
    assert "".join(diary) == "abbb"
    clock.now += 1
    finish(pool, ann)


def test_visitors_take_turns(pool, diary):
    finish(pool, *[pool.submit(name, plan(Work(name, diary, chunks=3, cost=LONG))) for name in "abc"])
    assert "".join(diary) == "abcabcabc"


def test_more_seeds_buy_no_more_turns(pool, diary):
    greedy = pool.submit("ann", plan(*(Work(f"a{seed}", diary) for seed in range(10))))
    modest = pool.submit("bob", plan(*(Work(f"b{seed}", diary) for seed in range(3))))
    finish(pool, greedy, modest)
    assert diary[:6] == ["a0", "b0", "a1", "b1", "a2", "b2"]


def test_asking_anew_does_not_jump_the_queue(pool, diary):
    def ask_anew():
        pool.submit("bob", plan(Work("B", diary, cost=LONG)))

    ann = pool.submit("ann", plan(Work("a", diary, chunks=3, cost=LONG)))
    pool.submit("bob", plan(Work("b", diary, chunks=3, cost=LONG, during={1: ask_anew})))
    finish(pool, ann)
    assert "".join(diary) == "abaBa"


def test_endless_slider_work_does_not_starve_a_long_run(pool, diary):
    slider = pool.submit("bob", plan(Work("s", diary, chunks=100)))
    finish(pool, slider, pool.submit("ann", plan(Work("L", diary, chunks=20, cost=LONG))))
    assert diary[:100].count("L") == 10


def test_no_more_runs_at_once_than_there_are_workers(new_pool):
    pool, pair, threads = new_pool(workers=2), threading.Barrier(2), set()

    def meet():
        threads.add(threading.current_thread())
        pair.wait(PATIENCE)  # passes only if two run side by side

    requests = [pool.submit(name, plan(Work(name, during={1: meet}))) for name in "abcdefgh"]
    finish(pool, *requests)
    assert not any(request.failed for request in requests)
    assert len(threads) == 2
