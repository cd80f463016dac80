"""The lecture file that a server was started with, read again whenever it is edited."""

import hashlib
import threading
import time
from pathlib import Path

from rnnviz.charts.board import Json, encode
from rnnviz.core.lecture import Lecture
from rnnviz.lectures.files import read_lecture_file
from rnnviz.player.manifest import manifest

SETTLED_SECONDS = 3  # some file systems keep a file's time only to two seconds, so a newer file is read each time


class FollowedFile:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._lecture = Lecture("", "", [])
        self._stamp: object = None
        self._manifests: dict[bool, Json] = {}

    def manifest(self, notes: bool) -> Json:
        """The newest version that could be read. Its `edition` changes with it, and is the same on every replica."""
        with self._lock:
            stamp = self._settled_stamp()
            if stamp is None or stamp != self._stamp:
                self._stamp, self._manifests = stamp, self._read()
            return self._manifests[notes]

    def _settled_stamp(self) -> object:
        try:
            status = self._path.stat()
        except OSError:
            return "absent"
        return (status.st_mtime_ns, status.st_size) if abs(time.time() - status.st_mtime) > SETTLED_SECONDS else None

    def _read(self) -> dict[bool, Json]:
        """For the presenter, and for everybody else, who is told neither the notes nor where the file is."""
        reasons = {True: "", False: ""}
        try:
            self._lecture = read_lecture_file(self._path)
        except ValueError as error:
            reasons = {True: f"{error} This is the last version that could be read.", False: ""}
        made = {
            notes: manifest(self._lecture, notes) | {"withheld": not notes, "outdated": reason}
            for notes, reason in reasons.items()
        }
        return {notes: each | {"edition": hashlib.sha256(encode(each)).hexdigest()} for notes, each in made.items()}
