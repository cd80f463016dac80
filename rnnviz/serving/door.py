"""Requests that are turned away before they reach Streamlit."""

from collections.abc import Callable, Collection

from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from rnnviz.serving.logs import log

RELOAD_SECONDS = 15
FULL_PAGE = f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Busy · rnnviz</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="{RELOAD_SECONDS}">
<link rel="icon" href="data:,">
<main style="font-family: sans-serif; max-width: 30em; margin: 15vh auto; padding: 1em">
<h1>The server is busy</h1>
<p>Your settings are kept in this page's address. It tries again by itself every {RELOAD_SECONDS} seconds.</p>
</main></html>"""


class Door:
    """ASGI middleware. `admit` is asked once for each request for one of `pages`."""

    def __init__(self, app: ASGIApp, pages: Collection[str], admit: Callable[[], bool], uploads: bool) -> None:
        self._app, self._pages, self._admit, self._uploads = app, pages, admit, uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["path"]) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, path: str) -> Response | None:
        if not self._uploads and "/_stcore/upload_file/" in path:
            log.warning("Refused an upload: uploads are off")
            return PlainTextResponse("Uploads are switched off on this server.", 403)
        if path in self._pages and not self._admit():
            log.warning("Refused a visitor: the server is full")
            return HTMLResponse(FULL_PAGE, 503, {"Retry-After": str(RELOAD_SECONDS), "Cache-Control": "no-store"})
        return None
