"""Boards for a control that is still in use: a slider in mid-drag, or a text box between two keys.

They bypass Streamlit, whose rerun of a page takes a slow browser longer than a typist takes for a key. Each route
answers JSON null if the board cannot be had now. The control then still works, once it reports.
"""

import asyncio
import time
from collections.abc import Collection
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from rnnviz.charts.board import Json, encode
from rnnviz.core.plan import Part, Plan
from rnnviz.lessons import LESSONS
from rnnviz.serving.logs import is_personal
from rnnviz.serving.pool import Busy, TooMuchWork
from rnnviz.serving.process import pool
from rnnviz.serving.scene import Scene
from rnnviz.serving.stops import stops_plan
from rnnviz.ui import assets
from rnnviz.ui.controls import from_one_line

STOPS_SECONDS, TYPED_SECONDS = 30, 2  # the longest that a request is kept open


def addresses(scene: Scene, controls: Collection[str]) -> Json:
    """Where the browser finds the previews for the controls that are shown."""

    def address(route: str, name: str) -> str:
        dropped = {name, *scene.settings.LET_GO.get(name, ())}
        others = {key: value for key, value in scene.content.query().items() if key not in dropped}
        return f"_rnnviz/{route}/{scene.lesson}/{name}?{urlencode(others)}"

    lesson = LESSONS[scene.lesson]
    sliders = [name for name in lesson.live if name in controls]
    return {
        "stops": {name: {"url": address("stops", name), "value": getattr(scene.settings, name)} for name in sliders},
        "typed": {name: address("typed", name) for name in lesson.typed if name in controls},
    }


async def _values(request: Request, plan: Plan[Any], seconds: float, **how: Any) -> dict[Part, Any] | None:
    visitor, began = object(), time.monotonic()
    try:
        submitted = pool().submit(visitor, plan, **how)
        while not submitted.all_in.is_set():
            waited = time.monotonic() - began
            if waited > seconds or await request.is_disconnected():
                break
            await asyncio.sleep(min(0.005 + waited / 5, 0.5))
    except (Busy, TooMuchWork):
        return None
    finally:
        pool().cancel(visitor)
    return submitted.values() if submitted.all_in.is_set() and not submitted.failed else None


async def serve_stops(request: Request) -> Response:
    lesson, slider = request.path_params["lesson"], request.path_params["name"]
    if lesson not in LESSONS or slider not in LESSONS[lesson].live:
        return PlainTextResponse("No such slider", 404)
    scene, _ = Scene.read(lesson, request.query_params)
    plan = stops_plan(scene, slider)
    how = {"needs_kernels": bool(scene.plan().parts), "preview": True, "personal": is_personal(scene)}
    values = await _values(request, plan, STOPS_SECONDS, **how)
    if values is None:
        return JSONResponse(None)
    return Response(plan.assemble(values), media_type="application/json", headers=assets.GZIPPED)


async def serve_typed(request: Request) -> Response:
    """Answers with the board for a text. The box's own parameter is as typed, on one line."""
    lesson, box = request.path_params["lesson"], request.path_params["name"]
    if lesson not in LESSONS or box not in LESSONS[lesson].typed:
        return PlainTextResponse("No such text box", 404)
    text = from_one_line(request.query_params.get(box, ""))
    scene, problems = Scene.read(lesson, {**request.query_params, box: text})
    if problems:
        return JSONResponse(None)
    plan = scene.plan()
    values = await _values(request, plan, TYPED_SECONDS)
    if values is None:
        return JSONResponse(None)
    board = await run_in_threadpool(lambda: encode(replace(plan.assemble(values), worked="")))
    return Response(board, media_type="application/json", headers={"Cache-Control": "no-store"})
