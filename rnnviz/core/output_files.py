"""Write a file whole or not at all, and refuse a name under which other work would be lost."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

OPENING_BYTES = 1 << 20  # enough for a table's first row, and for a model's list of tensors


@dataclass(frozen=True)
class Kind:
    """A kind of file that a command writes, and so may replace."""

    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[bytes], object]  # from the file's opening bytes


# As the csv module writes it: names with no space after their commas, and then a row that holds a number.
TABLE_OPENING = rb"[^\0\r\n,]+(,[^\0\r\n, ][^\0\r\n,]*)+\r\n([^\r\n]*,)?-?\d"
TABLE = Kind("a CSV table", (".csv",), re.compile(TABLE_OPENING).match)
PAGE = Kind("an HTML page", (".html", ".htm"), re.compile(rb"\s*<(!doctype )?html", re.IGNORECASE).match)
MODEL = Kind("a model that rnnviz saved", (".safetensors",), re.compile(rb'(?s).{8}\{"__metadata__":\{"rnnviz"').match)

_drafts: set[Path] = set()


def _is_stream(path: Path) -> bool:
    """Whether this is a pipe or a device, such as /dev/stdout, which holds nothing that could be lost."""
    return path.parent in (Path("/dev"), Path("/dev/fd")) or path.is_fifo() or path.is_char_device()


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first).casefold() == os.path.realpath(second).casefold()  # as on Windows and macOS


def _holds(path: Path, kind: Kind) -> bool:
    """Whether the file is of this kind, by its content. Where that is text of no known kind, its suffix decides."""
    with path.open("rb") as file:
        opening = file.read(OPENING_BYTES)
    if not opening or kind.recognises(opening):
        return True
    of_another_kind = b"\0" in opening or any(other.recognises(opening) for other in (TABLE, PAGE))
    return path.suffix.lower() in kind.suffixes and not of_another_kind


def check(outputs: Mapping[str, tuple[Path | None, Kind]], inputs: Iterable[Path] = ()) -> None:
    """Raise ValueError unless each option's file can be written with nothing lost. Call it before the work."""
    taken = dict.fromkeys(filter(Path.exists, inputs), "is being read")
    for option, (path, kind) in outputs.items():
        if path is None or (path.exists() and _is_stream(path) and not path.is_dir()):
            continue
        folder = Path(os.path.realpath(path)).parent
        writable = folder.is_dir() and os.access(folder, os.W_OK) and (not path.exists() or os.access(path, os.W_OK))
        if path.is_dir() or not writable:
            raise ValueError(f"Cannot write {path}. Name a file in a folder that exists and is writable.")
        for other, use in taken.items():
            if _same_file(path, other):
                raise ValueError(f"{option} would overwrite {path}, which {use}. Name another file.")
        if path.exists() and not _holds(path, kind):
            raise ValueError(
                f"{option} would overwrite {path}, which is not {kind.name}. Name another file, or delete that one."
            )
        taken[path] = f"{option} writes too"


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".rnnviz-{secrets.token_hex(4)}.tmp")  # beside it: a rename cannot cross disks
    _drafts.add(draft)
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # there is no old file, or the disk keeps no permissions
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        _drafts.discard(draft)


def write(path: Path, content: bytes | str) -> None:
    """Write the whole file, or leave the old one as it was and raise an OSError that names it. Text is UTF-8."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    if path.exists() and _is_stream(path):
        with path.open("ab") as stream:  # the shell may have pointed it at the end of a file
            stream.write(data)
        return
    try:
        _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        kept = "The old file is as it was" if path.exists() else "Nothing was written"
        raise OSError(f"Cannot write {path}: {error.strerror or error}. {kept}.") from error


def discard_drafts() -> None:
    """Delete what is half written, for a process that is about to exit without unwinding."""
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()
