import logging

import pytest

from rnnviz.serving.logs import QUIET_SECONDS, Repeats
from rnnviz.serving.pool import Busy, TooMuchWork
from tests.serving.parts import Clock, Work, compute, plan

TYPED = "what a visitor typed"


def test_a_failure_is_logged_with_its_place_but_not_its_message(pool, caplog):
    def parse():
        int(TYPED)  # the ValueError quotes it

    compute(pool, "ann", Work(TYPED, during={1: parse}))
    assert "A Work failed with ValueError" in caplog.text
    assert "in parse" in caplog.text
    assert TYPED not in caplog.text


def test_refusals_are_logged_without_the_request(new_pool, caplog):
    pool = new_pool(queue=1, max_seconds=1)
    pool.submit("ann", plan(Work("a")))
    for refusal, cost in ((Busy, 0.1), (TooMuchWork, 2)):
        with pytest.raises(refusal):
            pool.submit(TYPED, plan(Work(TYPED, cost=cost)))
    assert [message.startswith("Refused a request") for message in caplog.messages] == [True, True]
    assert TYPED not in caplog.text


def test_a_crowd_of_equal_messages_becomes_a_count(caplog):
    clock, log = Clock(), logging.Logger("crowd")
    log.addFilter(Repeats(clock))
    log.addHandler(caplog.handler)
    for number in range(100):
        log.warning("Refused %d", number)
    log.warning("Something else")
    clock.now += QUIET_SECONDS
    log.warning("Refused %d", 100)
    assert caplog.messages == ["Refused 0", "Something else", "Refused 100 (and 99 more like it since the last)"]
