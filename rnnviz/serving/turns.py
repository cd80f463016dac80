"""Runs of pages take turns, and are measured as they do.

Streamlit starts a thread for each run. Python runs one thread at a time, so many at once only delay each other, and
the network's thread most of all. In a queue each is quick, and the queue shows how far behind the server is.
"""

import asyncio
import itertools
import statistics
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from queue import PriorityQueue

LONGEST_TURN = 0.05  # seconds. A run that takes longer goes on, but the next one starts beside it
NETWORK_TURN, IDLE_ROUND = 0.02, 0.0002  # seconds: its longest, and the processor time of a round with nothing to do
OPENING_YIELDS = 2.5  # seconds for which a newcomer's first run lets the runs of those who are in go ahead
MEASURED_SECONDS = 20.0
OPENINGS, FIRST_GUESS = 300, 0.015  # how many first runs are averaged, and the seconds of each before any is measured


@dataclass(eq=False)
class _Turn:
    asked_at: float
    opening: bool
    begun: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


async def _catch_up() -> None:
    """Lets the event loop go round until it is idle. Beside a run it waits for the GIL anew at every socket."""
    until = time.perf_counter() + NETWORK_TURN
    clock = time.perf_counter if sys.platform == "win32" else time.thread_time  # which there ticks every 16 ms
    while time.perf_counter() < until:
        began = clock()
        await asyncio.sleep(0)
        if clock() - began < IDLE_ROUND:
            return


class Turns:
    def __init__(
        self,
        longest: float = LONGEST_TURN,
        clock: Callable[[], float] = time.monotonic,
        thread_clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self.network: asyncio.AbstractEventLoop | None = None  # it has a turn between two runs
        self._longest, self._clock, self._thread_clock = longest, clock, thread_clock
        self._queue: PriorityQueue[tuple[float, int, _Turn]] = PriorityQueue()
        self._tickets = itertools.count()
        self._mine = threading.local()
        self._lock = threading.Lock()
        self._unanswered: set[_Turn] = set()
        self._spent: deque[tuple[float, float]] = deque()  # when each later run ended, and its processor time
        self._openings = deque([FIRST_GUESS] * OPENINGS, OPENINGS)
        threading.Thread(target=self._call_each, name="turns", daemon=True).start()

    @contextmanager
    def run(self, opening: bool) -> Iterator[None]:
        """Waits for a turn, and holds it. `opening` marks a visitor's first run."""
        self._mine.opening, began = opening, self._thread_clock()
        self._take(OPENING_YIELDS * opening)
        try:
            yield
        finally:
            self._end()
            # Cut off, since an import or a huge board says nothing about the next visitor.
            self._note(opening, min(self._thread_clock() - began, LONGEST_TURN))

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Lets other runs go on while this one waits for something."""
        if not getattr(self._mine, "turn", None):
            yield
            return
        self._end()
        try:
            yield
        finally:
            self._take(0)

    def waiting(self) -> int:
        return self._queue.qsize()

    def is_behind(self) -> bool:
        return self.waiting() > 1

    def late(self, seconds: float) -> int:
        """How many of the visitors who are in have waited this long for a run to end."""
        with self._lock:
            since = self._clock() - seconds
            return sum(turn.asked_at <= since and not turn.opening for turn in self._unanswered)

    def longest_wait(self) -> float:
        """The seconds for which the oldest run in the queue, a first run or not, has waited."""
        with self._lock:
            now = self._clock()
            return max((now - turn.asked_at for turn in self._unanswered if not turn.begun.is_set()), default=0.0)

    def load(self) -> float:
        """The share of one core that runs have lately taken, apart from first runs."""
        with self._lock:
            self._forget_old()
            return sum(seconds for _, seconds in self._spent) / MEASURED_SECONDS

    def opening_seconds(self) -> float:
        """The processor time that a first run has lately taken."""
        with self._lock:
            return statistics.fmean(self._openings)

    def _take(self, handicap: float) -> None:
        turn = self._mine.turn = _Turn(self._clock(), self._mine.opening)
        with self._lock:
            self._unanswered.add(turn)
        self._queue.put((turn.asked_at + handicap, next(self._tickets), turn))
        turn.begun.wait()

    def _end(self) -> None:
        turn, self._mine.turn = self._mine.turn, None
        turn.ended.set()
        with self._lock:
            self._unanswered.discard(turn)

    def _note(self, opening: bool, seconds: float) -> None:
        with self._lock:
            if opening:
                self._openings.append(seconds)
            else:
                self._spent.append((self._clock(), seconds))
            self._forget_old()

    def _forget_old(self) -> None:
        while self._spent and self._clock() - self._spent[0][0] > MEASURED_SECONDS:
            self._spent.popleft()

    def _call_each(self) -> None:
        while True:
            _, _, turn = self._queue.get()
            turn.begun.set()
            turn.ended.wait(self._longest)
            if self.network and self.network.is_running() and self.waiting():
                with suppress(RuntimeError, TimeoutError):  # it has stopped, or is held up
                    asyncio.run_coroutine_threadsafe(_catch_up(), self.network).result(self._longest)
