"""What the pool keeps track of: a job for each part, and a request for each visitor."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from rnnviz.core.plan import Part


class Lane(Enum):
    SLIDER = "slider-sized first results"
    LONG = "long first results"
    FURTHER = "further seeds and sweeps"
    PREVIEW = "previews for dragging"


@dataclass(eq=False)
class Job:
    part: Part
    personal: bool = True  # made from a visitor's text or file, which an error's message could quote
    share: float = 0.0
    value: Any = None
    size: int = 0  # bytes, once it is done
    done: bool = False
    failed: bool = False
    running: bool = False
    chunks: Iterator[tuple[float, Any]] | None = None
    compiled: threading.Event | None = None  # set once the kernel that it lacked is compiled

    @property
    def compiling(self) -> bool:
        return self.compiled is not None and not self.compiled.is_set()

    @property
    def free(self) -> bool:
        return not self.done and not self.running and not self.compiling

    @property
    def held_bytes(self) -> float:
        if self.done:
            return self.size or self.part.memory.kept
        return self.part.memory.working + self.part.memory.kept if self.running or self.chunks else 0


@dataclass(eq=False)
class Request:
    """The jobs that one visitor asked for. It holds its own values, so eviction from the cache loses it nothing."""

    first: list[Job]  # enough for a first result
    jobs: list[Job]
    lane: Lane
    alive: Callable[[], bool]
    asked_at: float
    rest: float = 0.0  # seconds between the first result and any further work
    resumes_at: float = 0.0
    last_turn: int = 0
    seconds: float = 0.0  # of the work that was left when it arrived
    needed_bytes: float = 0.0
    assembling_bytes: float = 0.0  # of those
    most_running: int = 1  # of its jobs at a time
    long_chunks: bool = False
    admitted: bool = False  # its bytes are reserved, so its work may start
    dropped: bool = False
    failed: bool = False
    first_in: threading.Event = field(default_factory=threading.Event)
    all_in: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.jobs_hash = hash(tuple(self.jobs))  # the same for equal requests, which share their jobs

    @property
    def held_bytes(self) -> float:
        return sum(job.held_bytes for job in self.jobs)

    @property
    def running(self) -> int:
        return sum(job.running for job in self.jobs)

    @property
    def compiling(self) -> bool:
        return any(job.compiling for job in self.jobs)

    def empty(self) -> None:
        """Let go of its work. A page that still wants it has to ask again."""
        self.dropped = True
        self.all_in.clear()
        self.start_afresh()

    def start_afresh(self) -> None:
        fresh = {job: Job(job.part, job.personal) for job in self.jobs}
        self.first, self.jobs = [fresh[job] for job in self.first], list(fresh.values())
        self.jobs_hash = hash(tuple(self.jobs))

    def values(self) -> dict[Part, Any]:
        return {job.part: job.value for job in self.jobs if job.share > 0}

    @property
    def share(self) -> float:
        return sum(job.share for job in self.jobs) / len(self.jobs) if self.jobs else 1.0

    def next_job(self) -> Job | None:
        """The job to advance. Those of the first result go side by side; the others follow, in their own lane."""
        if not self.admitted or time.monotonic() < self.resumes_at or self.running >= self.most_running:
            return None
        if self.lane is Lane.FURTHER:
            return next((job for job in self.jobs if job.free), None)
        return min((job for job in self.first if job.free), key=lambda job: job.share, default=None)

    def take_stock(self) -> None:
        """Sets the events that are due. A failure sets both, so that nobody waits for it."""
        self.failed = any(job.failed for job in self.jobs)
        if self.failed or all(job.done for job in self.jobs):
            self.all_in.set()
        if self.lane is not Lane.FURTHER and (self.failed or all(job.done for job in self.first)):
            self.lane, self.resumes_at = Lane.FURTHER, time.monotonic() + self.rest
            self.first_in.set()
