"""Stand-ins for work and for time, so that the order of events is the test's to choose."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rnnviz.core.plan import SMALL, Memory, by_seed
from rnnviz.serving.pool import Pool

PATIENCE = 60  # seconds after which a test that hangs fails instead
LONG = 100.0  # a cost far above a slider's


class HeldPool(Pool):
    """Its workers take nothing until `release`."""

    held = True

    def release(self):
        with self._changed:
            self.held = False
            self._changed.notify_all()

    def _choose(self):
        return None if self.held else super()._choose()


@dataclass(frozen=True)
class Work:
    """Notes its name in `diary` for each chunk, and calls `during[n]` inside the nth."""

    name: str
    diary: list = field(default_factory=list, compare=False)
    chunks: int = 1
    cost: float = 0.1
    size: int = 0
    memory: Memory = SMALL
    private: bool = False
    during: dict[int, Callable] = field(default_factory=dict, compare=False)

    def compute(self):
        for chunk in range(1, self.chunks + 1):
            self.diary.append(self.name)
            self.during.get(chunk, lambda: None)()
            yield chunk / self.chunks, Value(self.name, bytes(self.size))


@dataclass
class Value:
    name: str
    ballast: bytes


def plan(*parts):
    """The first part makes the first result."""
    return by_seed(parts)


def finish(pool, *requests):
    """Let the workers start, and wait for these requests."""
    pool.release()
    for request in requests:
        assert request.all_in.wait(PATIENCE)


def compute(pool, visitor, *parts):
    request = pool.submit(visitor, plan(*parts))
    finish(pool, request)
    return request


class Clock:
    now = 0.0

    def __call__(self):
        return self.now
