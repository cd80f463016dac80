"""One bounded pool for all heavy work.

Workers advance one part by one chunk, then choose again. So a slider's work overtakes a long run within
a chunk's time, visitors take turns, and work that nobody wants any more is simply never chosen.

A part made from an upload has `private = True`. It is computed for its visitor alone, and never cached.
"""

import math
import os
import pickle
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from cachetools import LRUCache

from rnnviz.core.plan import Part, Plan
from rnnviz.serving.admission import Admission, give_back_free_memory
from rnnviz.serving.compiler import COMPILER, Compiling
from rnnviz.serving.jobs import Job, Lane, Request
from rnnviz.serving.limits import Limits
from rnnviz.serving.logs import log, log_failure
from rnnviz.serving.scheduler import Scheduler

SLIDER_SECONDS = 1.5  # a first result that costs no more than this goes ahead of all other work
LONG_CHUNK_BYTES = 25e6  # a part that works on more than this cannot pause every few milliseconds
MOST_PREVIEWS = 8
QUIET_SECONDS = 0.25  # previews are mostly Python, as pages are, so they wait this long after any page's request
PREVIEW_PATIENCE = 1.0  # seconds after which a preview stops waiting for that, since a class leaves no such lull
GIVE_BACK_SECONDS = 5.0  # how often freed memory is returned to the system
COUNTS = ("requests", "cache_hits", "refusals", "failures", "parts_computed", "parts_reused")
FAILED = "This run failed on the server. Try other settings."


class Busy(Exception):
    """The queue is full for now."""


class TooMuchWork(ValueError):
    """This request will never be taken."""


def is_private(part: Part) -> bool:
    return getattr(part, "private", False)


class Pool:
    def __init__(self, limits: Limits, pages_are_behind: Callable[[], bool] = lambda: False) -> None:
        self.limits = limits
        self._pages_are_behind = pages_are_behind
        self._counts = Counter(dict.fromkeys(COUNTS, 0))
        self._changed = threading.Condition()
        self._requests: dict[Hashable, Request] = {}  # by visitor, while work is left
        self._jobs: WeakValueDictionary[object, Job] = WeakValueDictionary()  # while a request or the cache holds them
        self._cache: LRUCache[object, Job] = LRUCache(limits.cache_mb * 1e6, lambda job: job.size)
        self._scheduler = Scheduler()
        self._admission = Admission(limits.memory_mb * 1e6)
        self._give_back_at = 0.0
        self._closed = False
        self._quiet_from = 0.0
        self._workers = [threading.Thread(target=self._work, name="pool", daemon=True) for _ in range(limits.workers)]
        for worker in self._workers:
            worker.start()

    def submit(
        self,
        visitor: Hashable,
        plan: Plan[Any],
        alive: Callable[[], bool] = lambda: True,
        preview: bool = False,
        rest: float = 0.0,
        personal: bool = True,
    ) -> Request:
        """Ask for a plan's parts, in place of whatever this visitor asked for before.

        A plan is `personal` if it is made from the visitor's text or file. The log then leaves out an error's message.
        """
        most_running, needed_bytes = self._admission.workers_and_bytes(plan, self.limits.workers)
        with self._changed:
            earlier = self.cancel(visitor)  # kept until the end, so that shared parts keep their progress
            if earlier:
                self._admission.forget(earlier)  # its page lets go of it
            self._check_size(plan.cost, needed_bytes)
            jobs = {part: self._job(visitor, part, personal) for part in plan.parts}
            first = [jobs[part] for part in dict.fromkeys(plan.rounds[0] if plan.rounds else ())]
            slider_sized = sum(job.part.cost for job in first if not job.done) <= SLIDER_SECONDS
            lane = Lane.PREVIEW if preview else Lane.SLIDER if slider_sized else Lane.LONG
            request = Request(first, list(jobs.values()), lane, alive, time.monotonic(), rest)
            request.seconds = sum(job.part.cost for job in request.jobs if not job.done)
            request.needed_bytes, request.assembling_bytes = needed_bytes, plan.assembling_bytes
            request.most_running = most_running
            request.long_chunks = any(memory.working > LONG_CHUNK_BYTES for memory in plan.memories)
            if not all(job.done for job in request.jobs):
                self._admission.admit_if_bulky(request, self._requests.values())
            request.take_stock()
            if not preview:
                self._quiet_from = time.monotonic() + QUIET_SECONDS
            if jobs and not preview:
                self._counts.update(requests=1, cache_hits=request.first_in.is_set())
            if not request.first_in.is_set():
                self._check_room(request)
            if not request.all_in.is_set():
                request.last_turn = earlier.last_turn if earlier else 0  # asking anew does not jump the queue
                self._requests[visitor] = request
                self._admission.admit(self._requests.values())
                self._changed.notify_all()
            return request

    def cancel(self, visitor: Hashable) -> Request | None:
        with self._changed:
            request = self._requests.pop(visitor, None)
            if request:
                request.dropped = True
                self._admission.note_leaving(request)
            return request

    def at_hand(self, parts: Iterable[Part]) -> dict[Part, Any]:
        """The values of those parts that are finished already."""
        with self._changed:
            jobs = {part: self._cache.get(part) or self._jobs.get(part) for part in parts}
        return {part: job.value for part, job in jobs.items() if job and job.done and not job.failed}

    def waiting(self) -> int:
        """How many visitors have work left."""
        with self._changed:
            return sum(request.lane is not Lane.PREVIEW for request in self._requests.values())

    def late(self, seconds: float) -> int:
        """How many different slider-sized first results are this late, apart from those that waited for a kernel."""
        with self._changed:
            since = time.monotonic() - seconds
            late = (each for each in self._requests.values() if each.lane is Lane.SLIDER and each.asked_at <= since)
            return len({tuple(each.first) for each in late if not any(job.compiled for job in each.first)})

    def statistics(self) -> dict[str, float]:
        with self._changed:
            return {
                **self._counts,
                "visitors_waiting": self.waiting(),
                "unfinished_parts": sum(not job.done for job in self._jobs.values()),
                "cache_bytes": self._cache.currsize,
                "reserved_bytes": round(self._admission.reserved(self._requests.values())),
                "threads": threading.active_count(),
            }

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join(timeout=2)

    def _check_size(self, seconds: float, needed_bytes: float) -> None:
        limits = (
            (seconds, self.limits.max_seconds, "s", "computing"),
            (needed_bytes / 1e6, self._admission.most_for_one / 1e6, "MB", "memory"),
        )
        for needed, most, unit, resource in limits:
            if needed > most:
                self._counts["refusals"] += 1
                log.warning(f"Refused a request for about %.0f {unit} of {resource}", needed)
                raise TooMuchWork(
                    f"This view needs about {math.ceil(needed):,} {unit} of {resource}, and the limit is "
                    f"{math.floor(most):,} {unit}. Lower seeds, updates, units or the length, or remove the pin."
                )

    def _check_room(self, request: Request) -> None:
        """Raises Busy if the request's lane is full. Each lane has its own places, and equal requests share one."""
        places = {tuple(each.first) for each in self._requests.values() if each.lane is request.lane and each.alive()}
        most = MOST_PREVIEWS if request.lane is Lane.PREVIEW else self.limits.queue
        if len(places) >= most and tuple(request.first) not in places:
            self._counts["refusals"] += 1
            log.warning(f"Refused a request: the queue of {request.lane.value} is full")
            raise Busy

    def _job(self, visitor: Hashable, part: Part, personal: bool) -> Job:
        key = (visitor, part) if is_private(part) else part  # requests with one key share a job
        job = self._cache.get(key) or self._jobs.get(key)
        if job and not job.failed:
            self._counts["parts_reused"] += 1
            return job
        job = self._jobs[key] = Job(part, personal or is_private(part))
        return job

    def _choose(self) -> Job | None:
        for visitor in [visitor for visitor, request in self._requests.items() if not request.alive()]:
            self.cancel(visitor)
        self._admission.admit(self._requests.values())
        now = time.monotonic()
        able = list(self._requests.values())
        if now < self._quiet_from:
            able = [each for each in able if each.lane is not Lane.PREVIEW or now - each.asked_at > PREVIEW_PATIENCE]
        # Were long chunks on every worker, a slider would have to wait for one to end.
        slow = {request for request in able if request.long_chunks}
        if len({job for request in slow for job in request.jobs if job.running}) >= max(1, self.limits.workers - 1):
            able = [request for request in able if request not in slow]
        # Any work takes the GIL from the pages now and then, so what can wait does.
        resting = (Lane.PREVIEW, Lane.FURTHER) if self._pages_are_behind() else ()
        return self._scheduler.choose([request for request in able if request.lane not in resting])

    def _work(self) -> None:
        if sys.platform == "linux":  # where this is the thread's own priority: pages, and a browser, go first
            with suppress(OSError):  # a sandbox may forbid it
                os.nice(10)
        while not self._closed:
            self._take_turn()
            if time.monotonic() > self._give_back_at:
                self._give_back_at = time.monotonic() + GIVE_BACK_SECONDS
                give_back_free_memory()

    def _take_turn(self) -> None:
        with self._changed:
            job = self._choose()
            if job is None:
                if not self._closed:  # for a lull, for memory, for a kernel, or for visitors who have left
                    self._changed.wait(0.05 if self._requests else GIVE_BACK_SECONDS)
                return
            job.running = True
        try:
            with COMPILER.elsewhere():
                job.chunks = job.chunks or job.part.compute()
                share, job.value = next(job.chunks)
            job.share = share  # after the value, since readers take no lock
            if share >= 1 and not is_private(job.part):
                job.size = len(pickle.dumps(job.value)) + 4096  # and a page for the key and the objects around it
        except Compiling as compiling:  # it begins anew once the kernel is there
            job.chunks, job.compiled = None, compiling.done
        except Exception as error:
            log_failure(f"A {type(job.part).__name__}", error, job.personal)
            job.failed = True
        with self._changed:
            job.running = False
            if job.failed or job.share >= 1:
                self._finish(job)
            if self._requests:
                self._changed.notify()

    def _finish(self, job: Job) -> None:
        job.done, job.chunks = True, None
        self._counts["failures" if job.failed else "parts_computed"] += 1
        if not is_private(job.part) and 0 < job.size <= self._cache.maxsize:
            self._cache[job.part] = job
        for visitor, request in list(self._requests.items()):
            if job in request.jobs:
                request.take_stock()
            if request.all_in.is_set():
                del self._requests[visitor]
                self._admission.note_leaving(request)
