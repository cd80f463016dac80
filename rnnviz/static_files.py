"""The files that a browser runs, by their paths under `static/`, for the server and for pages on disk."""

import json
import posixpath
import re
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path

from rnnviz.lectures import glossary
from rnnviz.lessons import LESSONS

PACKAGE = Path(__file__).parent
STATIC = PACKAGE / "static"
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".woff2": "font/woff2"}
RELATIVE_IMPORT = re.compile(r'(?<=from ")\.[^"]+')

FILES = {
    file.relative_to(STATIC).as_posix(): file.read_bytes() for file in STATIC.rglob("*") if file.suffix in MEDIA_TYPES
}
FILES["glossary.js"] = glossary.as_module()
FILES["board.css"] += b"".join(
    file.read_bytes() for name in LESSONS if (file := PACKAGE / "lessons" / name / "style.css").is_file()
)


def data_url(name: str, content: bytes | None = None) -> str:
    return f"data:{MEDIA_TYPES[Path(name).suffix]};base64,{b64encode(content or FILES[name]).decode()}"


def modules_of(entry: str) -> list[str]:
    """A module, and all that it imports."""
    found = [entry]
    for name in found:
        imported = (_resolved(name, path) for path in RELATIVE_IMPORT.findall(FILES[name].decode()))
        found += [each for each in imported if each not in found]
    return found


def preload_links(modules: Iterable[str]) -> str:
    """HTML that fetches the modules at these URLs together. A browser would find them level by level."""
    return "".join(f'<link rel="modulepreload" href="{module}">' for module in modules)


def import_map(entry: str) -> str:
    """An import map that holds the modules themselves, as `rnnviz/PATH`. A page on disk may not fetch a module."""

    def inlined(name: str) -> str:
        code = RELATIVE_IMPORT.sub(lambda path: f"rnnviz/{_resolved(name, path[0])}", FILES[name].decode())
        return data_url(name, code.encode())

    return json.dumps({"imports": {f"rnnviz/{name}": inlined(name) for name in modules_of(entry)}})


def _resolved(importer: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))
