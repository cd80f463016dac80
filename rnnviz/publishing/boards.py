"""Computes boards with the lessons' own plans, and packs them into a site's files."""

import hashlib
import json
import pickle
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from rnnviz.charts.board import Board, encode
from rnnviz.core.plan import Part, Plan, single
from rnnviz.core.threads import one_blas_thread
from rnnviz.publishing.packing import difference, pack
from rnnviz.publishing.selection import Changes
from rnnviz.serving.scene import Scene
from rnnviz.static_files import PACKAGE

MOST_ZIPPED_BYTES, MOST_UNZIPPED_BYTES = 1_500_000, 16_000_000  # past these, a file leaves out its finest stops
LIBRARIES = ("math-core", "numba", "numpy", "pandas", "scipy", "torch")  # whose version may change a board


@cache
def code_digest() -> str:
    """A hash of the code, weights and data that boards are made by."""
    digest = hashlib.sha256(" ".join(map(version, LIBRARIES)).encode())
    for path in sorted(PACKAGE.rglob("*")):
        if path.is_file() and path.suffix not in (".md", ".pyc", ".js", ".css", ".html"):
            digest.update(path.relative_to(PACKAGE).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


@dataclass(frozen=True)
class Bundle:
    """The boards of one file: a scene under each of several changes. It is plain data, to be sent to a process."""

    lesson: str
    query: Mapping[str, str]
    changes: Sequence[Changes]

    @cached_property
    def name(self) -> str:
        """Bundles of one name have the same content."""
        return short_hash(json.dumps([code_digest(), self.lesson, self.query, self.changes]).encode()) + ".js"

    def plan(self, index: int) -> Plan[Board]:
        return Scene.read(self.lesson, self.query)[0].but(**self.changes[index]).plan()


def save_part(bundle: Bundle, board: int, part: int, path: Path) -> None:
    """Computes one part of one board's plan, for all the bundles that need it."""
    path.write_bytes(pickle.dumps(single(bundle.plan(board).parts[part]).run()))


def save_bundle(bundle: Bundle, saved: Mapping[tuple[int, int], Path], path: Path) -> None:
    """Writes the file: the first board, and then how each other board differs from that.

    `saved` has the files of `save_part`, by the numbers of the board and the part.
    """
    values: dict[Part, Any] = {}
    lines: list[bytes] = []
    zipper, zipped, unzipped, first = zlib.compressobj(), 0, 0, None
    with one_blas_thread():
        for index in range(len(bundle.changes)):
            plan = bundle.plan(index)
            values = {part: values[part] for part in plan.parts if part in values}
            for number, part in enumerate(plan.parts):
                if part not in values:
                    file = saved.get((index, number))
                    values[part] = pickle.loads(file.read_bytes()) if file else single(part).run()
            board = from_json(encode(plan.assemble(values)))
            lines.append(encode(difference(board, first)))
            first = first or board
            zipped, unzipped = zipped + len(zipper.compress(lines[-1])), unzipped + len(lines[-1])
            if zipped > MOST_ZIPPED_BYTES or unzipped > MOST_UNZIPPED_BYTES:
                break
    path.write_bytes(pack(lines))
