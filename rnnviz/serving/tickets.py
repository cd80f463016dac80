"""What the pool keeps track of: a job for each part, and a ticket for each visitor's request."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from rnnviz.experiments.plan import Part


class Lane(Enum):
    SLIDER = "slider-sized first results"
    LONG = "long first results"
    FURTHER = "further seeds and sweeps"
    PREVIEW = "previews for dragging"


@dataclass(eq=False)
class Job:
    part: Part
    share: float = 0.0
    value: Any = None
    size: int = 0  # bytes, once it is done
    done: bool = False
    failed: bool = False
    running: bool = False
    chunks: Iterator[tuple[float, Any]] | None = None

    @property
    def free(self) -> bool:
        return not self.done and not self.running


@dataclass(eq=False)
class Ticket:
    """It holds its own values, so eviction from the cache loses it nothing."""

    first: list[Job]  # enough for a first result
    jobs: list[Job]
    lane: Lane
    alive: Callable[[], bool]
    needs_kernels: bool
    rest: float = 0.0  # seconds between the first result and any further work
    resumes_at: float = 0.0
    last_turn: int = 0
    held_bytes: int = 0
    dropped: bool = False
    failed: bool = False
    first_in: threading.Event = field(default_factory=threading.Event)
    all_in: threading.Event = field(default_factory=threading.Event)

    def values(self) -> dict[Part, Any]:
        return {job.part: job.value for job in self.jobs if job.share > 0}

    @property
    def share(self) -> float:
        return sum(job.share for job in self.jobs) / len(self.jobs) if self.jobs else 1.0

    def next_job(self) -> Job | None:
        """The parts of the first result advance side by side. The others follow in order, in their own lane."""
        if time.monotonic() < self.resumes_at:
            return None
        if self.lane is Lane.FURTHER:
            return next((job for job in self.jobs if job.free), None)
        return min((job for job in self.first if job.free), key=lambda job: job.share, default=None)

    def take_stock(self) -> None:
        """A failure ends the request: both events are set, so that nobody waits for it."""
        self.failed = any(job.failed for job in self.jobs)
        self.held_bytes = sum(job.size for job in self.jobs)
        if self.failed or all(job.done for job in self.jobs):
            self.all_in.set()
        if self.lane is not Lane.FURTHER and (self.failed or all(job.done for job in self.first)):
            self.lane, self.resumes_at = Lane.FURTHER, time.monotonic() + self.rest
            self.first_in.set()
