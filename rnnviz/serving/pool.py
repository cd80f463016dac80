"""One bounded pool for all heavy work.

Workers advance one part by one chunk, then choose again. So a slider's work overtakes a long run within
a chunk's time, visitors take turns, and work that nobody wants any more is simply never chosen.
"""

import itertools
import logging
import pickle
import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from cachetools import LRUCache

from rnnviz.experiments.plan import Part, Plan
from rnnviz.serving.limits import Limits

log = logging.getLogger("rnnviz")

SLIDER_SECONDS = 1.5  # a first result that costs no more than this goes ahead of all other work


class Busy(Exception):
    """The queue is full for now."""


class TooMuchWork(ValueError):
    """This request will never be taken."""


@dataclass(eq=False)
class Job:
    part: Part
    share: float = 0.0
    value: Any = None
    done: bool = False
    failed: bool = False
    running: bool = False
    chunks: Iterator[tuple[float, Any]] | None = None


@dataclass(eq=False)
class Ticket:
    """One visitor's request. It holds its own values, so eviction from the cache loses it nothing."""

    first: list[Job]
    jobs: list[Job]
    alive: Callable[[], bool]
    needs_kernels: bool
    slider_sized: bool
    last_turn: int = 0
    dropped: bool = False
    first_in: threading.Event = field(default_factory=threading.Event)
    all_in: threading.Event = field(default_factory=threading.Event)

    def values(self) -> dict[Part, Any]:
        return {job.part: job.value for job in self.jobs if job.share > 0}

    @property
    def share(self) -> float:
        return sum(job.share for job in self.jobs) / len(self.jobs) if self.jobs else 1.0

    @property
    def failed(self) -> bool:
        return any(job.failed for job in self.jobs)

    @property
    def urgent(self) -> bool:
        return self.slider_sized and not self.first_in.is_set()

    def next_job(self) -> Job | None:
        """The parts of the first result advance side by side, and the others in order."""
        free = [job for job in self.first if not job.done and not job.running]
        if free:
            return min(free, key=lambda job: job.share)
        if self.urgent:  # another worker has the rest of it, and further seeds must not ride on its priority
            return None
        return next((job for job in self.jobs if not job.done and not job.running), None)

    def take_stock(self) -> None:
        if all(job.done for job in self.first):
            self.first_in.set()
            if all(job.done for job in self.jobs):
                self.all_in.set()


class Pool:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.kernels_ready = False
        self.parts_computed = self.parts_reused = 0
        self._changed = threading.Condition()
        self._tickets: dict[Hashable, Ticket] = {}
        self._jobs: WeakValueDictionary[Part, Job] = WeakValueDictionary()  # a job lives while a ticket holds it
        self._cache: LRUCache[Part, tuple[Any, int]] = LRUCache(limits.cache_mb * 1e6, lambda entry: entry[1])
        self._turns = itertools.count(1)
        self._closed = False
        self._workers = [threading.Thread(target=self._work, name="pool", daemon=True) for _ in range(limits.workers)]
        for worker in self._workers:
            worker.start()

    def submit(
        self, visitor: Hashable, plan: Plan[Any], alive: Callable[[], bool] = lambda: True, needs_kernels: bool = True
    ) -> Ticket:
        """Ask for a plan's parts, in place of whatever this visitor asked for before."""
        with self._changed:
            earlier = self._tickets.pop(visitor, None)  # kept until here, so that shared parts keep their progress
            if earlier:
                earlier.dropped = True
            if plan.cost > self.limits.max_seconds:
                log.warning("Refused a request for about %.0f s of work", plan.cost)
                raise TooMuchWork(
                    f"This view needs about {plan.cost:,.0f} s of computing, and the limit is "
                    f"{self.limits.max_seconds:,g} s. Lower seeds, updates or the length."
                )
            first = dict.fromkeys(plan.rounds[0] if plan.rounds else ())
            slider_sized = sum(part.cost for part in first) <= SLIDER_SECONDS
            if any(part not in self._jobs and part not in self._cache for part in first):
                self._check_room(slider_sized)
            jobs = {part: self._job(part) for part in plan.parts}
            ticket = Ticket([jobs[part] for part in first], list(jobs.values()), alive, needs_kernels, slider_sized)
            ticket.take_stock()
            if not ticket.all_in.is_set():
                ticket.last_turn = next(self._turns)
                self._tickets[visitor] = ticket
                self._changed.notify_all()
            return ticket

    def cancel(self, visitor: Hashable) -> None:
        self.submit(visitor, Plan((), lambda values: None))

    def waiting(self) -> int:
        """How many visitors have work left."""
        return len(self._tickets)

    def statistics(self) -> dict[str, float]:
        with self._changed:
            return {
                "visitors_waiting": self.waiting(),
                "parts_computed": self.parts_computed,
                "parts_reused": self.parts_reused,
                "cache_bytes": self._cache.currsize,
                "threads": threading.active_count(),
            }

    def open_for_kernels(self) -> None:
        with self._changed:
            self.kernels_ready = True
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join(timeout=2)

    def _check_room(self, slider_sized: bool) -> None:
        """Long runs queue apart, so that they cannot fill the places of slider-sized work."""
        queue = [t for t in self._tickets.values() if t.slider_sized == slider_sized and not t.first_in.is_set()]
        if sum(ticket.alive() for ticket in queue) >= self.limits.queue:
            log.warning("Refused a request: %d visitors are waiting already", len(queue))
            raise Busy

    def _job(self, part: Part) -> Job:
        cached, job = self._cache.get(part), self._jobs.get(part)
        self.parts_reused += bool(cached or job)
        if cached:
            return Job(part, share=1.0, value=cached[0], done=True)
        if job is None or job.failed:
            job = self._jobs[part] = Job(part)
        return job

    def _choose(self) -> Job | None:
        for visitor, ticket in sorted(self._tickets.items(), key=lambda item: (not item[1].urgent, item[1].last_turn)):
            if not ticket.alive():
                self._tickets.pop(visitor).dropped = True
            elif (self.kernels_ready or not ticket.needs_kernels) and (job := ticket.next_job()):
                ticket.last_turn, job.running = next(self._turns), True
                return job
        return None

    def _work(self) -> None:
        while not self._closed:
            self._take_turn()

    def _take_turn(self) -> None:
        with self._changed:
            job = self._choose()
            if job is None:
                self._changed.wait(timeout=1)  # then look again for visitors who have left
                return
        size = 0
        try:
            job.chunks = job.chunks or job.part.compute()
            share, job.value = next(job.chunks)
            job.share = share  # after the value, since readers take no lock
            if share >= 1:
                size = len(pickle.dumps(job.value)) + 4096  # and a page for the key and the objects around it
        except Exception:
            log.exception("A %s failed", type(job.part).__name__)
            job.failed = True
        with self._changed:
            job.running = False
            if size or job.failed:
                self._finish(job, size)
            if self._tickets:
                self._changed.notify()

    def _finish(self, job: Job, size: int) -> None:
        job.done, job.chunks = True, None
        self.parts_computed += 1
        if 0 < size <= self._cache.maxsize and not getattr(job.part, "private", False):
            self._cache[job.part] = job.value, size
        for visitor, ticket in list(self._tickets.items()):
            ticket.take_stock()
            if ticket.all_in.is_set():
                del self._tickets[visitor]
