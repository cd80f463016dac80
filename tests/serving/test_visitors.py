import pytest

from rnnviz.serving.visitors import ACTIVE_SECONDS, ARRIVAL_SECONDS, KEPT_BYTES, KEPT_SECONDS, Visitors
from tests.serving.parts import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def connected():
    return {"ann", "bob"}


@pytest.fixture
def visitors(connected, clock):
    return Visitors(2, connected.__contains__, clock)


def test_a_place_is_held_for_a_page_on_its_way_but_not_for_good(visitors, clock):
    assert [visitors.admit() for _ in range(3)] == [True, True, False]
    clock.now += ARRIVAL_SECONDS + 1
    assert visitors.admit()


def test_a_visitor_who_arrives_takes_the_place_held_for_them(visitors):
    visitors.admit()
    visitors.see("ann")
    assert [visitors.admit() for _ in range(2)] == [True, False]


def test_a_closed_tab_gives_up_its_place_at_once_and_an_idle_one_later(visitors, connected, clock):
    visitors.see("ann")
    visitors.see("bob")
    assert not visitors.admit()
    connected.remove("bob")
    assert [visitors.admit() for _ in range(2)] == [True, False]
    clock.now += ACTIVE_SECONDS + 1
    assert [visitors.admit() for _ in range(3)] == [True, True, False]


def test_a_short_gap_in_the_connection_is_not_leaving(visitors, connected, clock):
    visitors.see("ann")
    visitors.see("bob")
    connected.clear()
    assert visitors.forget_gone(30) == []
    clock.now = 20
    connected.add("ann")
    assert visitors.forget_gone(30) == []
    clock.now = 40
    connected.clear()
    assert visitors.forget_gone(30) == ["bob"]
    assert len(visitors) == 1


def test_a_visitors_own_work_outlasts_ten_minutes_away_but_not_for_good(visitors, connected, clock):
    own_bytes = {"ann": 25_000_000, "bob": 0}.get
    visitors.see("ann")
    visitors.see("bob")
    connected.clear()
    gone = {}
    for clock.now in range(0, 2 * KEPT_SECONDS, 10):
        gone |= dict.fromkeys(visitors.forget_gone(30, own_bytes), clock.now)
    assert gone == {"bob": 30, "ann": KEPT_SECONDS} and KEPT_SECONDS > 10 * 60


def test_when_the_room_for_absent_visitors_work_is_full_the_longest_absent_goes(visitors, clock):
    gone = []
    for clock.now, name in [(0, "cat"), (40, "dan"), (80, "eve"), (120, "ann")]:
        visitors.see(name)
        gone.append(visitors.forget_gone(30, lambda visitor: int(0.4 * KEPT_BYTES)))
    assert gone == [[], [], [], ["cat"]]
