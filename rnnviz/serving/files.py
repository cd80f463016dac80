"""A folder of files that never change, served from memory.

A first visit fetches some fifty of Streamlit's own files. Streamlit reads each from disk in small pieces on
another thread and sends it uncompressed, which costs the server several times what the lesson does.
"""

import asyncio
import gzip
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

HEADERS = {
    "Content-Encoding": "gzip",
    "Vary": "Accept-Encoding",
    "Cache-Control": "public, max-age=31536000, immutable",
}
TYPES = {".js": "text/javascript", ".css": "text/css", ".woff2": "font/woff2"}


class Files:
    """ASGI middleware that serves a folder from memory. What it does not have goes on to the app."""

    def __init__(self, app: ASGIApp, prefix: str, folder: Path) -> None:
        self._app = app
        paths = (path for path in folder.rglob("*") if path.suffix in TYPES)
        self._paths = {f"{prefix}/{path.relative_to(folder).as_posix()}": path for path in paths}
        self._gzipped: dict[Path, asyncio.Future[bytes]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = self._paths.get(scope["path"]) if scope.get("method") == "GET" else None
        if path is None or "gzip" not in Headers(scope=scope).get("Accept-Encoding", ""):
            return await self._app(scope, receive, send)
        if path not in self._gzipped:  # once, however many ask at the same time
            self._gzipped[path] = asyncio.create_task(asyncio.to_thread(lambda: gzip.compress(path.read_bytes(), 6)))
        body = await asyncio.shield(self._gzipped[path])
        return await Response(body, headers=HEADERS, media_type=TYPES[path.suffix])(scope, receive, send)
