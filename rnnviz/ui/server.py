"""The web server around the pages: start-up, and the routes under _rnnviz/ that the browser code uses."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from rnnviz.lessons import LESSONS
from rnnviz.serving.process import SERVER_ID, pool, warm_up
from rnnviz.serving.scene import Scene
from rnnviz.serving.stops import stops_plan
from rnnviz.ui import assets

log = logging.getLogger("rnnviz")


async def _stops(request: Request) -> Response:
    lesson, slider = request.path_params["lesson"], request.path_params["slider"]
    if lesson not in LESSONS or slider not in LESSONS[lesson].live:
        return PlainTextResponse("No such slider", 404)
    scene, _ = Scene.read(lesson, request.query_params)
    if pool().waiting() >= pool().limits.queue:  # the slider still works, on release
        return JSONResponse(None)
    plan, visitor = stops_plan(scene, slider), object()
    ticket = pool().submit(visitor, plan, needs_kernels=bool(scene.plan().parts))
    try:
        while not ticket.all_in.is_set() and not await request.is_disconnected():
            await asyncio.sleep(0.025)
    finally:
        pool().cancel(visitor)
    if not ticket.all_in.is_set() or ticket.failed:
        return JSONResponse(None)
    return Response(plan.assemble(ticket.values()), media_type="application/json", headers=assets.GZIPPED)


async def _status(request: Request) -> Response:
    return JSONResponse({"server": SERVER_ID, "warm": not warm_up().is_alive(), **pool().statistics()})


def _upload_switch(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        refused = (
            scope["type"] == "http" and "/_stcore/upload_file/" in scope["path"] and pool().limits.uploads == "off"
        )
        if refused:
            log.warning("Refused an upload: uploads are off")
        await (PlainTextResponse("Uploads are switched off on this server.", 403) if refused else app)(
            scope, receive, send
        )

    return guarded


@asynccontextmanager
async def _lifespan(app: st.App) -> AsyncIterator[None]:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    warm_up()
    asyncio.get_running_loop().run_in_executor(None, assets.gzipped, "plotly.js")
    yield
    warm_up().stop()
    pool().close()


def options() -> dict[str, Any]:
    """Keyword arguments for st.App."""
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    routes = {
        "_rnnviz/assets/{digest}/{name}": assets.serve_file,
        "_rnnviz/stops/{lesson}/{slider}": _stops,
        "_rnnviz/status": _status,
        **dict.fromkeys(LESSONS, assets.serve_lesson_page),
    }
    return {
        "lifespan": _lifespan,
        "middleware": [Middleware(_upload_switch)],
        "routes": [Route(f"{base}/{path}", handler) for path, handler in routes.items()],
    }
