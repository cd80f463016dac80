"""Files that never change, served from memory.

A first visit fetches some eighty. Streamlit reads each from disk in small pieces on another thread and sends it
uncompressed, which costs the server several times what the lesson does.
"""

import asyncio
import gzip
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from starlette.types import ASGIApp, Receive, Scope, Send

from rnnviz.static_files import MEDIA_TYPES

Answer = tuple[list[tuple[bytes, bytes]], bytes]  # headers and body


def _answer(path: str, source: Path | bytes) -> Answer:
    body = gzip.compress(source.read_bytes() if isinstance(source, Path) else source, 6)
    media_type = MEDIA_TYPES[PurePosixPath(path).suffix]
    headers = {
        "content-type": media_type + "; charset=utf-8" * media_type.startswith("text/"),
        "content-length": str(len(body)),
        "content-encoding": "gzip",
        "vary": "Accept-Encoding",
        "cache-control": "public, max-age=31536000, immutable",
    }
    return [(name.encode(), value.encode()) for name, value in headers.items()], body


class Files:
    """ASGI middleware that serves files by the paths of their URLs. Any other request goes on to the app."""

    def __init__(self, app: ASGIApp, files: Mapping[str, Path | bytes]) -> None:
        self._app, self._files = app, files
        self._answers: dict[str, asyncio.Future[Answer]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"] if scope.get("method") == "GET" else ""
        if path not in self._files or b"gzip" not in dict(scope["headers"]).get(b"accept-encoding", b""):
            return await self._app(scope, receive, send)
        if path not in self._answers:  # once, however many ask at the same time, and whoever of them leaves
            self._answers[path] = asyncio.create_task(asyncio.to_thread(_answer, path, self._files[path]))
        headers, body = await asyncio.shield(self._answers[path])
        await send({"type": "http.response.start", "status": 200, "headers": [*headers]})  # outer layers add to them
        return await send({"type": "http.response.body", "body": body})
