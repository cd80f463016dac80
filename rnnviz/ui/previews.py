"""Boards for a control that is still in use: a slider in mid-drag, or a text box between two keys.

They bypass Streamlit, whose rerun of a page takes a slow browser longer than a typist takes for a key. If no
board can be had now, the control still works, once it reports.
"""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from cachetools import TTLCache
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from rnnviz.charts.board import Json, encode
from rnnviz.core.plan import Part, Plan
from rnnviz.core.settings import spelled
from rnnviz.lessons import LESSONS
from rnnviz.player.routes import recent_viewers
from rnnviz.serving.logs import is_personal
from rnnviz.serving.pool import Busy, TooMuchWork
from rnnviz.serving.process import awaited, pool
from rnnviz.serving.scene import Scene
from rnnviz.serving.stop_answers import NONE, Progress, answer, is_whole
from rnnviz.serving.stops import Sweep, controls_with_stops, likeliest_slider, plan_of
from rnnviz.ui.controls import from_one_line
from rnnviz.ui.watch import visitors

STOPS_SECONDS, TYPED_SECONDS = 10, 2  # the longest that a request waits for the pool
FEW_VISITORS = 10  # up to this many, the server has time to spare for boards that nobody may look at
_waiting_for_stops = asyncio.Semaphore(4)  # any other browser gets what is at hand, or else "busy"
# Whole sliders, by address. A class asks for the same one at once, and each would cost milliseconds to put together.
_recent: TTLCache[tuple[str, ...], bytes] = TTLCache(16e6, ttl=10, getsizeof=len)


def _prepares() -> bool:
    return pool().limits.prepare == "on"


def _has_time_to_spare() -> bool:
    return _prepares() and len(visitors()) + recent_viewers() <= FEW_VISITORS


def addresses(scene: Scene, controls: Collection[str]) -> Json:
    """Where the browser finds the previews for the controls that are shown, and which slider's it fetches unasked."""

    def others(name: str) -> str:
        dropped = {name, *scene.settings.LET_GO.get(name, ())}
        return urlencode({key: value for key, value in scene.content.query().items() if key not in dropped})

    def stops(name: str) -> Json:
        choices = [*scene.settings.specs()[name].choices]
        return {"query": others(name), "value": spelled(getattr(scene.settings, name)), "choices": choices}

    typed = [name for name in LESSONS[scene.lesson].typed if name in controls]
    return {
        "lesson": scene.lesson,
        "stops": {name: stops(name) for name in controls_with_stops(scene) if not scene.uploads.held},
        "ahead": likeliest_slider(scene) if _has_time_to_spare() or (scene.present and _prepares()) else "",
        "typed": {name: f"_rnnviz/typed/{scene.lesson}/{name}?{others(name)}" for name in typed},
    }


async def _values(request: Request, plan: Plan[Any], seconds: float, **how: Any) -> dict[Part, Any] | None:
    try:
        submitted = await awaited(plan, seconds, request.is_disconnected, **how)
    except (Busy, TooMuchWork):
        return None
    return submitted.values() if submitted.all_in.is_set() and not submitted.failed else None


def _binary(content: bytes) -> Response:
    headers = {"Content-Encoding": "identity", "Cache-Control": "no-store"}  # it is compressed already
    return Response(content, media_type="application/octet-stream", headers=headers)


async def serve_stops(request: Request) -> Response:
    lesson, control, query = request.path_params["lesson"], request.path_params["name"], dict(request.query_params)
    thumb, have, received = (query.pop(name, "") for name in ("_thumb", "_have", "_received"))
    address, spare = (lesson, control, urlencode(query)), _has_time_to_spare()
    if not have and not spare and (recent := _recent.get(address)):
        return _binary(recent)
    scene, problems = Scene.read(lesson, query) if lesson in LESSONS else (None, [])
    if not scene or control not in controls_with_stops(scene):
        return PlainTextResponse("No such slider in this view", 404)

    async def compute(parts: Sequence[Part]) -> dict[Part, Any]:
        if _waiting_for_stops.locked():
            return {}
        async with _waiting_for_stops:
            how = {"preview": True, "personal": is_personal(scene)}
            return await _values(request, plan_of(parts), STOPS_SECONDS, **how) or {}

    progress = Progress(thumb, have, int(received) if received.isdecimal() and len(received) < 10 else 0)
    sweep = Sweep.of(scene, control)
    # A setting that was ignored would make these the boards of another scene.
    content = NONE if problems else await answer(sweep, progress, pool().at_hand, compute, spare)
    may_be_kept = pool().limits.cache_mb and not problems and not is_personal(scene)
    if may_be_kept and progress == Progress(thumb) and is_whole(content):
        _recent[address] = content
    return _binary(content)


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
