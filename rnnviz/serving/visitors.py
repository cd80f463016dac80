"""Who is here: so that a full server turns newcomers away, and what a visitor leaves behind is freed."""

import threading
import time
from collections import deque
from collections.abc import Callable

ACTIVE_SECONDS = 60  # a tab left alone for longer costs next to nothing, and gives up its place
ARRIVAL_SECONDS = 20  # a place is held this long between the request for a page and its first run


class Visitors:
    def __init__(
        self, most: int, connected: Callable[[str], bool], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._most, self._connected, self._clock = most, connected, clock
        self._lock = threading.Lock()
        self._last_seen: dict[str, float] = {}
        self._gone_since: dict[str, float] = {}
        self._arriving: deque[float] = deque()

    def __len__(self) -> int:
        return len(self._last_seen)

    def admit(self) -> bool:
        """Whether there is a place for one more. If so, it is held."""
        with self._lock:
            now = self._clock()
            while self._arriving and now - self._arriving[0] > ARRIVAL_SECONDS:
                self._arriving.popleft()
            active = sum(now - at <= ACTIVE_SECONDS and self._connected(name) for name, at in self._last_seen.items())
            if active + len(self._arriving) >= self._most:
                return False
            self._arriving.append(now)
            return True

    def see(self, visitor: str) -> None:
        with self._lock:
            if visitor not in self._last_seen and self._arriving:
                self._arriving.popleft()
            self._last_seen[visitor] = self._clock()

    def forget_gone(self, seconds: float) -> list[str]:
        """Those whom each call for `seconds` has found disconnected. A shorter gap may be a poor network."""
        with self._lock:
            now = self._clock()
            self._gone_since = {
                name: self._gone_since.get(name, now) for name in self._last_seen if not self._connected(name)
            }
            gone = [name for name, since in self._gone_since.items() if now - since >= seconds]
            for name in gone:
                del self._last_seen[name]
            return gone
