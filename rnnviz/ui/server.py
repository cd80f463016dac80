"""The web server around the pages: start-up, and the routes under _rnnviz/ that the browser code uses."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rnnviz.lessons import LESSONS, STUDY_PAGES
from rnnviz.player import routes as player
from rnnviz.serving.files import Files
from rnnviz.serving.limits import Limits
from rnnviz.serving.load_shedding import Door, LoadShedder
from rnnviz.serving.logs import log_to_stderr
from rnnviz.serving.process import SERVER_ID, pool, prepare_for_a_crowd, turns, warm_up
from rnnviz.serving.visitors import KEPT_SECONDS
from rnnviz.ui import assets, greeting, links, previews, streamlit_internals
from rnnviz.ui.watch import visitors

MOST_ABSENT = 2000  # disconnected sessions that are kept for a while. A whole hall may lose its network at once


@cache
def _door() -> Door:
    return Door(turns(), pool(), visitors())


async def _status(request: Request) -> Response:
    status = {"server": SERVER_ID, "warm": warm_up().warm, "visitors": len(visitors())}
    strain = {"load": round(_door().expected_load(), 3), "late": _door().late()}
    return JSONResponse(status | strain | pool().statistics())


def _bytes_of_own_work(visitor: str) -> int:
    """The size of a visitor's files and of what was computed from them, which no link can bring back."""
    state = streamlit_internals.state_of(visitor)
    files = [*state["uploads"].held.values()] if "uploads" in state else []
    files += [upload for _, upload in state["readings"].waiting.values()] if "readings" in state else []
    runs = (job.size or job.part.memory.paused + job.part.memory.kept for job in state.get("kept", ()))
    return sum(file.size for file in files) + int(sum(runs)) if files else 0


async def _free_closed_tabs() -> None:
    """Closes the sessions of visitors who have gone. Streamlit would keep each until some other tab closes."""
    lifetime = max(st.get_option("server.disconnectedSessionTTL"), 1)
    streamlit_internals.keep_disconnected_sessions(MOST_ABSENT, 2 * KEPT_SECONDS + lifetime)
    while True:
        await asyncio.sleep(lifetime / 6)
        if gone := visitors().forget_gone(lifetime / 2, _bytes_of_own_work):
            for visitor in gone:
                streamlit_internals.close_session(visitor)
            gc.collect()  # a session's objects refer to each other


@asynccontextmanager
async def _lifespan(app: st.App) -> AsyncIterator[None]:
    log_to_stderr()
    streamlit_internals.never_look_up_own_address()
    turns().network = asyncio.get_running_loop()
    streamlit_internals.run_pages_in_turn(turns().run)
    streamlit_internals.read_theme_once()
    prepare_for_a_crowd()
    warm_up()
    visitors()
    freeing = asyncio.create_task(_free_closed_tabs())
    greeting.greet()
    yield
    freeing.cancel()
    warm_up().stop()
    pool().close()


def options() -> dict[str, Any]:
    """Keyword arguments for st.App."""
    base = links.base_path()
    routes = {
        "_rnnviz/assets/{digest}/{name:path}": assets.serve_file,
        "_rnnviz/stops/{lesson}/{name}": previews.serve_stops,
        "_rnnviz/typed/{lesson}/{name}": previews.serve_typed,
        "_rnnviz/status": _status,
        **player.routes(assets.ASSETS),
        **dict.fromkeys(["", *LESSONS, *STUDY_PAGES], assets.serve_page),
    }
    pages = {f"{base}/{page}" for page in ("", *LESSONS, *STUDY_PAGES)}
    limits = Limits.from_environment()
    return {
        "lifespan": _lifespan,
        "middleware": [
            Middleware(Files, assets.files(base)),
            Middleware(LoadShedder, pages, lambda: _door().admit(), limits.uploads == "on", limits.published_url),
        ],
        "routes": [
            *(Route(f"{base}/{path}", handler) for path, handler in routes.items()),
            *(Route(f"{base}/{path}", handler, methods=["POST"]) for path, handler in player.POST_ROUTES.items()),
        ],
    }
