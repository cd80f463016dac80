"""The server's log. It never holds a visitor's text, and a crowd cannot flood it."""

import logging
import time
import traceback
from collections import Counter
from collections.abc import Callable

log = logging.getLogger("rnnviz")

QUIET_SECONDS = 10


def log_failure(what: str, error: BaseException) -> None:
    """With its traceback but not its message, which may quote what a visitor typed or uploaded."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error(f"{what} failed with {type(error).__name__}\n%s", frames.rstrip())


def without_messages(record: logging.LogRecord) -> bool:
    """A filter for another library's logger: an exception goes to `log_failure` instead."""
    if record.exc_info and record.exc_info[1]:
        log_failure("A request", record.exc_info[1])
        return False
    return True


class Repeats(logging.Filter):
    """Lets each kind of message through once in a while, with a count of those left out."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._quiet_until: dict[str, float] = {}
        self._left_out: Counter[str] = Counter()

    def filter(self, record: logging.LogRecord) -> bool:
        kind, now = str(record.msg), self._clock()
        if now < self._quiet_until.get(kind, now):
            self._left_out[kind] += 1
            return False
        self._quiet_until[kind] = now + QUIET_SECONDS
        if count := self._left_out.pop(kind, 0):
            record.msg = f"{kind} (and {count} more like it since the last)"
        return True


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    handler.addFilter(Repeats())
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    for name in ("streamlit.error_util", "uvicorn.error"):  # where a page's and a route's exceptions end up
        logging.getLogger(name).addFilter(without_messages)
