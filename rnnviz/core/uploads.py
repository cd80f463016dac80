"""A visitor's own files, as a view gets them. They are compared by identity, and never printed."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Ask(NamedTuple):
    """Something that a file cannot tell."""

    name: str
    question: str
    choices: Sequence[str]


@dataclass(frozen=True, eq=False, repr=False)
class Upload:
    name: str
    content: bytes  # on the page, a DataFile
    answers: Mapping[str, str] = field(default_factory=dict)  # by the name of an Ask; they never go into the URL
    asks: Sequence[Ask] = ()  # answered or not
    value: Any = None  # what was read from it; None until every question is answered

    private = True

    @property
    def size(self) -> int:
        """Bytes of memory, with all that was read from it."""
        return sys.getsizeof(self.content) + (0 if self.value is None else int(self.value.nbytes))

    @property
    def waiting(self) -> bool:
        return any(ask.name not in self.answers for ask in self.asks)


@dataclass(frozen=True, eq=False, repr=False)
class Uploads:
    held: Mapping[str, Upload] = field(default_factory=dict)  # by slot
    allowed: bool = True


NO_UPLOADS, UPLOADS_OFF = Uploads(), Uploads(allowed=False)
