"""Which requests may start, so that all of them together stay within the server's memory."""

import ctypes
import platform
import time
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from rnnviz.core.plan import Plan
from rnnviz.serving.jobs import Ticket

# Shares of the memory. A request is large above LARGE, and lengthy above SHORT_SECONDS of work.
LARGE, FOR_LARGE, FOR_LARGE_OR_LENGTHY = 1 / 12, 2 / 3, 5 / 6  # so a sixth is always left to sliders
BULKY = 1 / 100  # the most that a request may hold while it waits
SHORT_SECONDS = 10.0
COLLECT_SECONDS = 10.0  # for a page to draw its board from a ticket that has left the pool


class Admission:
    """A request reserves all that it will need before it starts, so none is stuck halfway for want of memory."""

    def __init__(self, most_bytes: float) -> None:
        self.most_bytes = most_bytes
        self.most_for_one = FOR_LARGE * most_bytes
        # Finished or stopped, and still held by a page; by when they left the pool.
        self._left: WeakKeyDictionary[Ticket, float] = WeakKeyDictionary()

    def workers_and_bytes(self, plan: Plan[Any], workers: int) -> tuple[int, float]:
        """How many of a plan's parts may run at a time, and its bytes then. A very large one gets fewer workers."""
        while (needed := plan.peak_bytes(workers)) > self.most_for_one / 2 and workers > 1:
            workers -= 1
        return workers, needed

    def _is_large(self, ticket: Ticket) -> bool:
        return ticket.needed_bytes > LARGE * self.most_bytes

    def note_leaving(self, ticket: Ticket) -> None:
        ticket.needed_bytes = ticket.held_bytes + ticket.assembling_bytes * ticket.all_in.is_set()
        self._left[ticket] = time.monotonic()

    def forget(self, ticket: Ticket) -> None:
        self._left.pop(ticket, None)

    def reserved(self, tickets: Iterable[Ticket]) -> float:
        return _total([*(ticket for ticket in tickets if ticket.admitted), *self._left])

    def admit(self, tickets: Collection[Ticket]) -> None:
        """Each waiting request that fits, in the order of arrival."""
        for ticket in tickets:
            ticket.admitted = ticket.admitted or self._take(ticket, tickets)

    def admit_if_bulky(self, ticket: Ticket, tickets: Collection[Ticket]) -> None:
        """Admit a new request ahead of those who wait, if it has bulky work in hand, as a resumed run has.

        No reservation would cover that work while it waited, so if there is no room it starts afresh.
        """
        if ticket.held_bytes > BULKY * self.most_bytes:
            ticket.admitted = self._take(ticket, tickets)
            if not ticket.admitted:
                ticket.start_afresh()

    def _take(self, ticket: Ticket, tickets: Collection[Ticket]) -> bool:
        active = [other for other in tickets if other.admitted]
        return self._fits(ticket, [*active, *self._left]) or self._make_room(ticket, active)

    def _fits(self, ticket: Ticket, others: list[Ticket]) -> bool:
        def large_or_lengthy(each: Ticket) -> bool:
            return self._is_large(each) or each.seconds > SHORT_SECONDS

        def within(share: float, belongs: Callable[[Ticket], bool]) -> bool:
            return not belongs(ticket) or _total(filter(belongs, [ticket, *others])) <= share * self.most_bytes

        return within(FOR_LARGE, self._is_large) and within(FOR_LARGE_OR_LENGTHY, large_or_lengthy) and within(1, bool)

    def _make_room(self, ticket: Ticket, active: list[Ticket]) -> bool:
        """By emptying tickets that no page has collected, the largest first, and only if that is enough."""
        long_ago = time.monotonic() - COLLECT_SECONDS
        recent = [other for other, left_at in self._left.items() if left_at > long_ago]
        if not self._fits(ticket, [*active, *recent]):
            return False
        for other in sorted(set(self._left) - set(recent), key=lambda other: -other.needed_bytes):
            other.empty()
            self.forget(other)
            if self._fits(ticket, [*active, *self._left]):
                break
        return True


def _total(tickets: Iterable[Ticket]) -> float:
    """Equal requests share their jobs, and so their bytes."""
    by_jobs: dict[int, float] = {}
    for ticket in tickets:
        by_jobs[ticket.jobs_hash] = max(ticket.needed_bytes, by_jobs.get(ticket.jobs_hash, 0))
    return sum(by_jobs.values())


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def give_back_free_memory() -> None:
    """Return freed memory to the system. Linux's usual allocator would keep it, in a heap for each thread."""
    if library := _glibc():
        library.malloc_trim(0)
