"""Which requests may start, so that all of them together stay within the server's memory."""

import ctypes
import platform
import time
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from rnnviz.core.plan import Plan
from rnnviz.serving.jobs import Request

# Shares of the memory. A request is large above LARGE, and lengthy above SHORT_SECONDS of work.
LARGE, FOR_LARGE, FOR_LARGE_OR_LENGTHY = 1 / 12, 2 / 3, 5 / 6  # so a sixth is always left to sliders
BULKY = 1 / 100  # the most that a request may hold while it waits
SHORT_SECONDS = 10.0
COLLECT_SECONDS = 10.0  # for a page to draw its board from a request that has left the pool


class Admission:
    """Reserves all the memory that a request will need before it starts, so that none is stuck halfway."""

    def __init__(self, most_bytes: float) -> None:
        self.most_bytes = most_bytes
        self.most_for_one = FOR_LARGE * most_bytes
        # Finished or stopped, and still held by a page; by when they left the pool.
        self._left: WeakKeyDictionary[Request, float] = WeakKeyDictionary()

    def workers_and_bytes(self, plan: Plan[Any], workers: int) -> tuple[int, float]:
        """How many of a plan's parts may run at a time, and its bytes then. A very large one gets fewer workers."""
        while (needed := plan.peak_bytes(workers)) > self.most_for_one / 2 and workers > 1:
            workers -= 1
        return workers, needed

    def _is_large(self, request: Request) -> bool:
        return request.needed_bytes > LARGE * self.most_bytes

    def note_leaving(self, request: Request) -> None:
        request.needed_bytes = request.held_bytes + request.assembling_bytes * request.all_in.is_set()
        self._left[request] = time.monotonic()

    def forget(self, request: Request) -> None:
        self._left.pop(request, None)

    def reserved(self, requests: Iterable[Request]) -> float:
        return _total([*(request for request in requests if request.admitted), *self._left])

    def admit(self, requests: Collection[Request]) -> None:
        """Admits each waiting request that fits, in the order of arrival."""
        for request in requests:
            request.admitted = request.admitted or self._take(request, requests)

    def admit_if_bulky(self, request: Request, requests: Collection[Request]) -> None:
        """Admit a new request ahead of those who wait, if it has bulky work in hand, as a resumed run has.

        No reservation would cover that work while it waited, so if there is no room it starts afresh.
        """
        if request.held_bytes > BULKY * self.most_bytes:
            request.admitted = self._take(request, requests)
            if not request.admitted:
                request.start_afresh()

    def _take(self, request: Request, requests: Collection[Request]) -> bool:
        active = [other for other in requests if other.admitted]
        return self._fits(request, [*active, *self._left]) or self._make_room(request, active)

    def _fits(self, request: Request, others: list[Request]) -> bool:
        def large_or_lengthy(each: Request) -> bool:
            return self._is_large(each) or each.seconds > SHORT_SECONDS

        def within(share: float, belongs: Callable[[Request], bool]) -> bool:
            return not belongs(request) or _total(filter(belongs, [request, *others])) <= share * self.most_bytes

        return within(FOR_LARGE, self._is_large) and within(FOR_LARGE_OR_LENGTHY, large_or_lengthy) and within(1, bool)

    def _make_room(self, request: Request, active: list[Request]) -> bool:
        """Makes room by emptying requests that no page has collected, the largest first, if that is enough."""
        long_ago = time.monotonic() - COLLECT_SECONDS
        recent = [other for other, left_at in self._left.items() if left_at > long_ago]
        if not self._fits(request, [*active, *recent]):
            return False
        for other in sorted(set(self._left) - set(recent), key=lambda other: -other.needed_bytes):
            other.empty()
            self.forget(other)
            if self._fits(request, [*active, *self._left]):
                break
        return True


def _total(requests: Iterable[Request]) -> float:
    """The bytes that the requests need. Equal requests share their jobs, and so their bytes."""
    by_jobs: dict[int, float] = {}
    for request in requests:
        by_jobs[request.jobs_hash] = max(request.needed_bytes, by_jobs.get(request.jobs_hash, 0))
    return sum(by_jobs.values())


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def give_back_free_memory() -> None:
    """Return freed memory to the system. Linux's usual allocator would keep it, in a heap for each thread."""
    if library := _glibc():
        library.malloc_trim(0)
