"""Requests that are turned away before they reach Streamlit."""

import re
import secrets
import time
from collections import Counter, deque
from collections.abc import Callable, Collection
from html import escape

from cachetools import TTLCache
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rnnviz.lessons import LESSONS
from rnnviz.serving.logs import log
from rnnviz.serving.pool import Pool
from rnnviz.serving.turns import MEASURED_SECONDS, Turns
from rnnviz.serving.visitors import Visitors

SEAT_COOKIE, SEAT = "rnnviz_seat", re.compile("[0-9a-f]{32}")
SEAT_SECONDS = 60  # a seat is kept this long with no page open: between two pages, or on a poor network
RELOAD_SECONDS = range(5, 21)  # one is drawn for each busy page, so that a crowd does not come back together
FEW = 20  # visitors, who get in however slow the server is
LATE_SECONDS, MOST_LATE = 1.0, 10
MOST_LOAD = 0.45  # of one core, for runs of pages. The network, and the Python in the pool's work, need as much again
# The longest wait for a turn at which one more gets in: as a rule, and while others are being turned away.
LONGEST_WAIT, LONGEST_WAIT_IN_A_RUSH, RUSH_SECONDS = 5.0, 0.3, 3.0
# A newcomer is allowed this many times what opening a page costs: for the page, its files, and the moves of the others.
ARRIVAL_COST, MOST_BACKLOG = 4, 4.0  # the second is in seconds of that allowance
MOVE_SECONDS, LOADING_SECONDS = 10.0, 5.0  # expected of a newcomer: between two moves, and before the first
MOVE_COST = 0.6  # of a move, as a share of what opening a page costs


def full_page(seconds: int, published: str = "") -> str:
    """The page for those who are turned away. It reloads after `seconds`, and links to any published site."""
    link = f'<a href="{escape(published)}" rel="noreferrer">open the published copy</a>'
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Busy · rnnviz</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="{seconds}">
<link rel="icon" href="data:,">
<main style="font: 1.2em/1.5 sans-serif; max-width: 30em; margin: 15vh auto; padding: 1em">
<h1>The rnnviz server is busy</h1>
<p>Please keep this page open. It tries again in {seconds} seconds, with the same settings.</p>
{f"<p>If you do not want to wait, <b>{link}</b>. It needs no server, and has fewer settings.</p>" if published else ""}
</main></html>"""


def published_address(site: str, page: str) -> str:
    """The page's lesson on the published site. An address that names a place in the site is left as it is."""
    site = site.strip()
    return f"{site}#lecture={page}" if site and "#" not in site and page in LESSONS else site


class Door:
    """Lets a newcomer in unless those who are in wait too long, or soon would.

    A crowd can arrive before any delay shows. So each newcomer counts at once for the load that they are expected to
    bring, at the speed that this server has measured, and for less and less as their real load is measured. And a
    leaky bucket lets them in no faster than their pages can be made.
    """

    def __init__(self, turns: Turns, pool: Pool, visitors: Visitors, clock: Callable[[], float] = time.monotonic):
        self._turns, self._pool, self._visitors, self._clock = turns, pool, visitors, clock
        self._let_in: deque[float] = deque()
        self._clear_at = clock()  # when the backlog of newcomers will be gone
        self._rush_until = clock()

    def admit(self) -> bool:
        if self._has_room() and self._visitors.admit():
            self._let_in.append(now := self._clock())
            self._clear_at = max(self._clear_at, now) + ARRIVAL_COST * self._turns.opening_seconds()
            return True
        self._rush_until = self._clock() + RUSH_SECONDS
        return False

    def _has_room(self) -> bool:
        load = self.expected_load()
        if len(self._visitors) < FEW and len(self._let_in) < FEW:
            return True
        patience = LONGEST_WAIT_IN_A_RUSH if self._clock() < self._rush_until else LONGEST_WAIT
        keeps_up = self._clear_at - self._clock() < MOST_BACKLOG and self._turns.longest_wait() < patience
        return load < MOST_LOAD and keeps_up and self.late() < MOST_LATE

    def late(self) -> int:
        """How many runs of pages, and first results in the pool, are late now."""
        return self._turns.late(LATE_SECONDS) + self._pool.late(LATE_SECONDS)

    def expected_load(self) -> float:
        """The share of one core that runs of pages will take, once the latest newcomers are at work."""
        since = self._clock() - LOADING_SECONDS - MEASURED_SECONDS
        while self._let_in and self._let_in[0] <= since:
            self._let_in.popleft()
        unmeasured = sum(min(1, (at - since) / MEASURED_SECONDS) for at in self._let_in)
        return self._turns.load() + unmeasured * MOVE_COST * self._turns.opening_seconds() / MOVE_SECONDS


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
        published: str = "",
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._app, self._pages, self._admit, self._uploads, self._published = app, pages, admit, uploads, published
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
            seconds = secrets.choice(RELOAD_SECONDS)
            headers = {"Retry-After": str(seconds), "Cache-Control": "no-store"}
            page = full_page(seconds, published_address(self._published, scope["path"].rpartition("/")[2]))
            await HTMLResponse(page, 503, headers)(scope, receive, send)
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
