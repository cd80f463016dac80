"""The player on a server: its page at /lecture, and the routes from which `static/lecture/served.js` gets lectures."""

import asyncio
import ipaddress
import os
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from html import unescape
from pathlib import Path
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response

from rnnviz.charts.board import Json
from rnnviz.core.settings import quoted
from rnnviz.lectures.files import MOST_BYTES, SHIPPED, lecture_from_bytes, read_lecture_file
from rnnviz.lessons import LABELS, LESSONS
from rnnviz.player.boards import answer, serve_board, serve_board_so_far
from rnnviz.player.followed import FollowedFile
from rnnviz.player.guides import guide_manifest
from rnnviz.player.manifest import manifest
from rnnviz.player.page import FONT, STYLES, page
from rnnviz.serving.process import pool, warm_up
from rnnviz.static_files import modules_of, preload_links

ENTRY, FONT_ROUTE = "lecture/served.js", f"_rnnviz/fonts/{FONT.name}"
PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")
VIEWING_SECONDS = 15 * 60
Handler = Callable[[Request], Awaitable[Response]]
_page_loads: deque[float] = deque(maxlen=100)


def recent_viewers() -> int:
    """How often the player's page was loaded lately, up to 100. Its viewers have no session by which to count them."""
    return sum(time.monotonic() - at < VIEWING_SECONDS for at in _page_loads.copy())


def is_from_this_computer(request: Request) -> bool:
    """Whether the browser runs where the server does. Behind a proxy every visitor would seem to, so none counts."""
    if not request.client or any(name.startswith(PROXY_HEADERS) for name in request.headers):
        return False
    own = request.scope["server"][0]
    # A tunnel, or a proxy that does not say so, also arrives from this computer, but from a page with a public name.
    names = {request.url.hostname, urlsplit(request.headers.get("referer", "")).hostname}
    return names <= {own, "localhost"} and (request.client.host == own or _is_loopback(request.client.host))


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return False


@cache
def _named(name: str) -> Json:
    return guide_manifest(name) if name in LESSONS else manifest(read_lecture_file(SHIPPED[name]), notes=True)


@cache
def _followed(path: str) -> FollowedFile:
    return FollowedFile(Path(path))


async def _serve_lecture(request: Request) -> Response:
    """A shipped lecture or a guide by name. With no name it is the server's own, or null if that is not newer."""
    name, path = request.query_params.get("name"), os.environ.get("RNNVIZ_LECTURE")
    if name in SHIPPED or name in LESSONS:
        return answer(await run_in_threadpool(_named, name))
    if name:
        return answer({"error": f"There is no lecture {quoted(name)} here. Choose one below."})
    if not path:
        return answer(None)
    lecture = await run_in_threadpool(_followed(path).manifest, path in SHIPPED or is_from_this_computer(request))
    return answer(None if lecture["edition"] == request.query_params.get("since") else lecture)


async def _list_lectures(request: Request) -> Response:
    shipped = [(name, unescape((await run_in_threadpool(_named, name))["title"])) for name in SHIPPED]
    own = [("", "This server's lecture")] if os.environ.get("RNNVIZ_LECTURE") else []
    return answer({"lectures": own + shipped, "guides": list(LABELS.items())})


_one_reading = asyncio.Lock()


async def _read_visitors_file(request: Request) -> Response:
    """Answers with the lecture in the request's body, and keeps nothing."""
    if pool().limits.uploads == "off":
        return answer({"error": "Uploads are switched off on this server, so it cannot play your own lecture."}, 403)
    data = bytearray()
    try:
        async for chunk in request.stream():
            data += chunk[: MOST_BYTES + 1 - len(data)]
            if len(data) > MOST_BYTES:
                break
        async with _one_reading:
            return answer(await run_in_threadpool(lambda: manifest(lecture_from_bytes(bytes(data)), notes=True)))
    except (ValueError, ClientDisconnect) as error:
        return answer({"error": str(error)})


def _page(assets: str) -> str:
    styles = "".join(f'<link rel="stylesheet" href="{assets}/{name}">' for name in STYLES)
    modules = preload_links(f"{assets}/{name}" for name in modules_of(ENTRY))
    plotly = f'<script defer src="{assets}/vendor/plotly.js"></script>'  # a deferred script runs before a later module
    return page(
        "rnnviz", f'{styles}{modules}{plotly}<script type="module" src="{assets}/{ENTRY}"></script>', FONT_ROUTE
    )


def routes(assets: str) -> dict[str, Handler]:
    """The handlers of GET requests, by path. `assets` is the path of the browser's files."""
    html = _page(assets)

    async def serve_page(request: Request) -> Response:
        warm_up().give_way()
        _page_loads.append(time.monotonic())
        return HTMLResponse(html, headers={"Cache-Control": "no-cache"})

    async def serve_font(request: Request) -> Response:
        return FileResponse(FONT, headers={"Cache-Control": "public, max-age=31536000, immutable"})

    return {
        "lecture": serve_page,
        FONT_ROUTE: serve_font,
        "_rnnviz/lecture": _serve_lecture,
        "_rnnviz/lectures": _list_lectures,
        "_rnnviz/board/{lesson}": serve_board,
        "_rnnviz/board-so-far/{lesson}": serve_board_so_far,
    }


POST_ROUTES: dict[str, Handler] = {"_rnnviz/lecture": _read_visitors_file}
