"""Uploads on their way in. The pool reads them, one at a time in the whole server."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakSet

from rnnviz.core.plan import Memory, Plan, single
from rnnviz.core.settings import quoted
from rnnviz.core.uploads import Upload, Uploads
from rnnviz.files.data_files import size_as_text
from rnnviz.serving.jobs import Request
from rnnviz.serving.logs import log
from rnnviz.serving.pool import Busy, Pool, TooMuchWork

Reader = Callable[[Upload, Uploads], Upload]

MOST_HELD_BYTES = 320_000_000  # by all visitors' files together: five of the largest tables
SMALL_BYTES = 500_000  # a file up to this size is taken even then, so that nobody can lock a class out

_turn = threading.Lock()  # reading is mostly Python, so a second at once would only take the GIL from the pages
_counting = threading.Lock()
_held: WeakSet[Upload] = WeakSet()


def _hold(upload: Upload) -> Upload:
    """Counts an upload for as long as it lives. Raises a ValueError if the server has no room for it."""
    with _counting:
        sizes = {id(each.content): each.size for each in sorted([*_held, upload], key=lambda each: each.size)}
        if upload.size > SMALL_BYTES and sum(sizes.values()) > MOST_HELD_BYTES:
            log.warning("Refused an upload: visitors' files fill the room for them")
            raise ValueError("The server has no room for another large file now. Use a part of it, or try later.")
        _held.add(upload)
    return upload


@dataclass(frozen=True, eq=False, repr=False)
class Read:
    """A part whose value is the upload as `reader` gives it back, or the reason why it cannot be used."""

    reader: Reader
    upload: Upload
    others: Uploads

    private = True

    @property
    def cost(self) -> float:
        return 0.05 + 0.25e-6 * size_as_text(self.upload.content)

    @property
    def memory(self) -> Memory:
        """What reading takes. Each cell of a table has a cost; their number is limited, so that term is too."""
        size = size_as_text(self.upload.content)
        return Memory(working=3 * size + min(150 * size, 280e6), kept=size + min(15 * size, 28e6))

    def compute(self) -> Iterator[tuple[float, Upload | str | None]]:
        while not _turn.acquire(timeout=0.005):
            yield 0.0, None  # the worker is free for others meanwhile
        try:
            outcome: Upload | str = _hold(self.reader(self.upload, self.others))
        except ValueError as error:
            outcome = str(error)
        finally:
            _turn.release()
        yield 1.0, outcome


class Outcome(NamedTuple):
    slot: str
    upload: Upload | None
    refusal: str = ""


@dataclass(eq=False, repr=False)
class Readings:
    """One visitor's files that are not read yet. They go in order, since an input is checked against the model."""

    pool: Pool
    waiting: dict[str, tuple[Reader, Upload]] = field(default_factory=dict)  # by slot
    _plan: Plan[Upload | str] | None = None  # for the first of them
    _request: Request | None = None

    def add(self, slot: str, reader: Reader, upload: Upload) -> None:
        """Queues a file in place of any other for its slot. Raises a ValueError if the server has no room for it."""
        _hold(upload)
        self.drop(slot)
        self.waiting[slot] = reader, upload

    def drop(self, slot: str) -> None:
        if slot == next(iter(self.waiting), None):
            self.pool.cancel(self)
            self._plan = self._request = None
        self.waiting.pop(slot, None)

    @property
    def started(self) -> bool:
        """Whether the pool has made room for the first file."""
        return self._request is not None and self._request.admitted

    @property
    def stalled(self) -> bool:
        """Whether nothing more will happen until `advance` is called."""
        return bool(self.waiting) and (not self._request or self._request.dropped or self._request.all_in.is_set())

    def advance(self, held: Uploads, seconds: float = 0.0) -> Outcome | None:
        """Asks the pool for the first file, and gives its outcome if that is in within `seconds`."""
        if not self.waiting:
            return None
        slot, (reader, upload) = next(iter(self.waiting.items()))
        self._plan = self._plan or single(Read(reader, upload, held))
        try:
            if not self._request or self._request.dropped:
                self._request = self.pool.submit(self, self._plan)
        except Busy:
            return None
        except TooMuchWork:
            value = "This server's limits leave no room to read a file of this size. Save a part of it."
        else:
            if not self._request.all_in.wait(seconds):
                return None
            failure = "It could not be read. Save it again, or in another format."
            value = failure if self._request.failed else self._request.jobs[0].value
            if value is None:  # the pool has just let go of it
                return None
        self.drop(slot)
        return (
            Outcome(slot, None, f"{quoted(upload.name)}: {value}") if isinstance(value, str) else Outcome(slot, value)
        )
