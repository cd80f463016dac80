"""The server's log. It never holds a visitor's text, and a crowd cannot flood it."""

import logging
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rnnviz.serving.scene import Scene

log = logging.getLogger("rnnviz")

QUIET_SECONDS = 10
MOST_CHARACTERS = 1000  # of an error's message


def is_personal(scene: "Scene") -> bool:
    """Whether a scene holds a visitor's file, or a text other than the lesson's own."""
    return bool(scene.uploads.held) or any(
        spec.kind == "text" and getattr(settings, name) != spec.default
        for settings in filter(None, (scene.settings, scene.pinned))
        for name, spec in settings.specs().items()
    )


def log_failure(what: str, error: BaseException, personal: bool = True) -> None:
    """Logs an error with its traceback. If the work was `personal`, the message is left out, since it may quote it."""
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    message = "(left out: it may quote a visitor)" if personal else str(error)[:MOST_CHARACTERS]
    log.error(f"{what} failed with {type(error).__name__}: %s\n%s", message, frames)


@contextmanager
def working_on(scene: "Scene") -> Iterator[None]:
    """Marks an error that passes through, so that `through_our_log` knows whether to keep its message."""
    try:
        yield
    except Exception as error:
        vars(error)["personal"] = is_personal(scene)
        raise


def through_our_log(record: logging.LogRecord) -> bool:
    """A filter for another library's logger: an exception goes to `log_failure` instead."""
    if record.exc_info and (error := record.exc_info[1]):
        log_failure("A request", error, vars(error).get("personal", True))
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
        logging.getLogger(name).addFilter(through_our_log)
