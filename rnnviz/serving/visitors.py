"""Who is here: so that their number can have a ceiling, and what a visitor leaves behind is freed."""

import threading
import time
from collections import deque
from collections.abc import Callable

ACTIVE_SECONDS = 60  # a tab left alone for longer costs next to nothing, and gives up its place
ARRIVAL_SECONDS = 20  # a place is held this long between the request for a page and its first run
KEPT_SECONDS, KEPT_BYTES = 15 * 60, 256_000_000  # for the own work of all absent visitors together
SESSION_BYTES = 2_000_000  # counted for each of them besides, which bounds their number


class Visitors:
    def __init__(
        self, most: int | None, connected: Callable[[str], bool], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._most, self._connected, self._clock = most, connected, clock
        self._lock = threading.Lock()
        self._last_seen: dict[str, float] = {}
        self._gone_since: dict[str, float] = {}
        self._kept_bytes: dict[str, int] = {}
        self._arriving: deque[float] = deque()

    def __len__(self) -> int:
        return len(self._last_seen)

    def admit(self) -> bool:
        """Whether one more stays under the ceiling, if there is one. If so, their place is held."""
        if self._most is None:
            return True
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
            self._gone_since.pop(visitor, None)
            self._kept_bytes.pop(visitor, None)

    def forget_gone(self, seconds: float, own_bytes: Callable[[str], int] = lambda visitor: 0) -> list[str]:
        """Forgets and returns those who have been disconnected for `seconds`. A shorter gap may be a poor network.

        Those with work of their own have KEPT_SECONDS instead, while KEPT_BYTES last. The longest absent go first.
        """
        with self._lock:
            now = self._clock()
            self._gone_since = {
                name: self._gone_since.get(name, now) for name in self._last_seen if not self._connected(name)
            }
            gone, kept, room = [], {}, KEPT_BYTES
            for name, since in sorted(self._gone_since.items(), key=lambda each: -each[1]):
                if now - since < seconds:
                    continue
                size = self._kept_bytes.get(name) or own_bytes(name)
                if size and now - since < KEPT_SECONDS and size + SESSION_BYTES <= room:
                    kept[name], room = size, room - size - SESSION_BYTES
                else:
                    gone.append(name)
                    del self._last_seen[name]
            self._kept_bytes = kept
            return gone
