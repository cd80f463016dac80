"""The format of a site's data. `static/lecture/site-files.js` reads it.

A page on disk may load a script but not fetch a file, so each file is a script that holds gzipped lines of JSON.
"""

import gzip
from base64 import b64decode, b64encode
from collections.abc import Iterable
from typing import Any

OPENING, CLOSING = b'document.currentScript.packed="', b'";'
SAME = {"=": 1}  # stands for the value at the same place in the file's first board


def pack(lines: Iterable[bytes]) -> bytes:
    return OPENING + b64encode(gzip.compress(b"\n".join(lines), 6, mtime=0)) + CLOSING


def unpack(script: bytes) -> list[bytes]:
    return gzip.decompress(b64decode(script.removeprefix(OPENING).removesuffix(CLOSING))).split(b"\n")


def difference(value: Any, base: Any) -> Any:
    """JSON with SAME in place of what it shares with `base`, such as the curves that a slider leaves be."""
    if value == base and isinstance(value, str | list | dict) and value:
        return SAME
    if isinstance(value, dict) and isinstance(base, dict):
        return {key: difference(each, base.get(key)) for key, each in value.items()}
    if isinstance(value, list) and isinstance(base, list) and value and isinstance(value[0], dict):
        return [*map(difference, value, base), *value[len(base) :]]
    return value
