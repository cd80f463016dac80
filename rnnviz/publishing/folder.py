"""The folder of a site. It changes whole or not at all, and what rnnviz did not write in it stays as it is.

Every file under files/ is named by a hash. New ones go in beside the old, one rename of index.html makes them the
site, and only then are the old ones deleted. So the folder holds a whole site at every moment.
"""

import json
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from rnnviz.core import output_files

FORMAT = 1
MARKER, FILES, PAGE = "rnnviz-site.json", "files", "index.html"
OWN_FILE = re.compile(r"[0-9a-f]{20}\.\w+")


def _format_of(folder: Path) -> object:
    with suppress(OSError, ValueError, TypeError, KeyError):
        return json.loads((folder / MARKER).read_bytes())["format"]
    return None


def check(folder: Path) -> None:
    """Raise ValueError unless a site can be written there with nothing lost. Call it before the work."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise ValueError(f"Cannot write the site to {folder}, since {nearest} is not a writable folder. Name another.")
    if nearest != folder or _format_of(folder) == FORMAT:
        return
    if _format_of(folder):
        raise ValueError(f"Another version of rnnviz wrote {folder}. Name another folder, or delete that one.")
    # A fresh checkout for GitHub Pages holds .git and perhaps CNAME.
    if others := sorted(path.name for path in folder.iterdir() if path.name[0] != "." and path.name != "CNAME"):
        raise ValueError(
            f"{folder} holds {others[0]}, and is not a site that rnnviz wrote. Name a new or empty folder."
        )


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for path in reversed([folder, *folder.parents]):
        if not path.exists():
            path.mkdir()
            undo.callback(path.rmdir)


def _write(path: Path, content: bytes, undo: ExitStack) -> None:
    if not path.exists():
        undo.callback(path.unlink, missing_ok=True)
    elif path.read_bytes() == content:
        return  # its date stays, so that a sync tool passes it by
    output_files.write(path, content)


def write(folder: Path, page: str, files: Mapping[str, bytes]) -> None:
    """Make the folder this site. `files` are those under files/, by name."""
    check(folder)
    with ExitStack() as undo:
        _make_folder(folder, undo)
        _write(folder / MARKER, json.dumps({"format": FORMAT}).encode(), undo)
        if not (folder / ".nojekyll").exists():  # without it, GitHub Pages would run a site generator
            _write(folder / ".nojekyll", b"", undo)
        _make_folder(folder / FILES, undo)
        for name, content in files.items():
            _write(folder / FILES / name, content, undo)
        _write(folder / PAGE, page.encode(), undo)
        undo.pop_all()
    for path in (folder / FILES).iterdir():
        if OWN_FILE.fullmatch(path.name) and path.name not in files:
            path.unlink()
