"""Requests that are turned away before they reach Streamlit."""

import re
import secrets
import time
from collections import Counter
from collections.abc import Callable, Collection

from cachetools import TTLCache
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rnnviz.serving.logs import log

SEAT_COOKIE, SEAT = "rnnviz_seat", re.compile("[0-9a-f]{32}")
SEAT_SECONDS = 60  # a seat is kept this long with no page open: between two pages, or on a poor network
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


class LoadShedder:
    """ASGI middleware that turns newcomers away. `admit` is asked once for each request for one of `pages`.

    A browser that has a page open here has a seat, known by a random cookie. It gets in even when the server is full,
    so that it can reload or open a second tab.
    """

    def __init__(
        self,
        app: ASGIApp,
        pages: Collection[str],
        admit: Callable[[], bool],
        uploads: bool,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._app, self._pages, self._admit, self._uploads = app, pages, admit, uploads
        self._sockets: Counter[str] = Counter()  # that are open, by seat
        self._kept: TTLCache[str, bool] = TTLCache(100_000, SEAT_SECONDS, clock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and (seat := _seat(scope)):
            await self._while_seated(seat, scope, receive, send)
        elif scope["type"] == "http" and scope["path"] in self._pages:
            await self._page(scope, receive, send)
        elif scope["type"] == "http" and not self._uploads and "/_stcore/upload_file/" in scope["path"]:
            log.warning("Refused an upload: uploads are off")
            await PlainTextResponse("Uploads are switched off on this server.", 403)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _while_seated(self, seat: str, scope: Scope, receive: Receive, send: Send) -> None:
        self._sockets[seat] += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._sockets -= Counter([seat])
            self._kept[seat] = True

    async def _page(self, scope: Scope, receive: Receive, send: Send) -> None:
        seat = _seat(scope) or secrets.token_hex(16)
        if not (self._admit() or seat in self._sockets or seat in self._kept):
            log.warning("Refused a visitor: the server is full")
            headers = {"Retry-After": str(RELOAD_SECONDS), "Cache-Control": "no-store"}
            await HTMLResponse(FULL_PAGE, 503, headers)(scope, receive, send)
            return
        self._kept[seat] = True

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Set-Cookie", _cookie(seat, scope))
            await send(message)

        await self._app(scope, receive, send_with_cookie)


def _seat(scope: Scope) -> str:
    """The browser's seat, or "" if it brings none."""
    seat = HTTPConnection(scope).cookies.get(SEAT_COOKIE, "")
    return seat if SEAT.fullmatch(seat) else ""


def _cookie(seat: str, scope: Scope) -> str:
    """The Set-Cookie header. With no Path, it covers the folder that the pages are in."""
    https = HTTPConnection(scope).headers.get("x-forwarded-proto") == "https"
    reach = "SameSite=None; Secure; Partitioned" if https else "SameSite=Lax"  # the first also works in an iframe
    return f"{SEAT_COOKIE}={seat}; HttpOnly; {reach}"
