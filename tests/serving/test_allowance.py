"""However long a run takes, its page is sent few bytes."""

import pytest

from rnnviz.charts.board import Board
from rnnviz.serving.allowance import MOST_BYTES, Allowance
from rnnviz.serving.jobs import Job, Lane, Request
from rnnviz.serving.scene import Scene
from rnnviz.ui import watch
from tests.serving.parts import Work, plan

POLLS = 200


def sent(size_at, first_in_at=POLLS):
    """The size of each board sent, by poll."""
    job, allowance, sizes = Job(Work("a")), Allowance(), {}
    request = Request([job], [job], Lane.LONG, lambda: True, False)
    for poll in range(1, POLLS):
        job.share = poll / POLLS
        if poll == first_in_at:
            request.first_in.set()
        if board := allowance.board(lambda poll=poll: Board([], "", "x" * size_at(poll)), request):
            sizes[poll] = len(board.sentence)
    return sizes


def test_a_small_board_is_sent_at_every_poll():
    assert len(sent(lambda poll: 5_000)) == POLLS - 1


@pytest.mark.parametrize("size_at", [lambda poll: 100_000, lambda poll: 3_000 * poll], ids=["large", "growing"])
def test_large_boards_are_spread_over_the_run_within_the_allowance(size_at):
    sizes = sent(size_at)
    assert sum(sizes.values()) <= MOST_BYTES
    assert min(sizes) == 1 and max(sizes) > POLLS / 2 and len(sizes) >= 4


def test_the_first_result_does_not_wait_for_its_share():
    assert list(sent(lambda poll: 500_000, first_in_at=20)) == [1, 20]


def test_a_board_larger_than_the_allowance_is_left_for_the_end():
    assert not sent(lambda poll: 2 * MOST_BYTES)


def test_a_page_that_polls_through_a_long_run_gets_few_boards_and_then_the_last(pool, monkeypatch):
    monkeypatch.setattr(watch, "pool", lambda: pool)
    monkeypatch.setattr(watch, "_wait", lambda event, seconds: None)
    boards = plan(*(Work(str(seed)) for seed in range(50))).then(lambda runs: Board([], "", f"{len(runs):>200000}"))
    watched, sentences = watch.Watch(Scene.opening("clipping"), boards), []
    watched.ask()
    for job in (request := watched.request).jobs:  # the pool's workers are not started
        job.share, job.done = 1, True
        request.take_stock()
        if board := watched.news()[1]:
            sentences.append(board.sentence)
    assert sum(map(len, sentences[:-1])) <= MOST_BYTES
    assert len(sentences) > 3 and sentences[-1].strip() == "50"
