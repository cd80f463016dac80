"""The routes from which the player gets a step's board. The work goes through the pool, as a lesson page's does."""

import gzip
from typing import Any

from cachetools import LRUCache
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from rnnviz.charts.board import Board, Json, encode
from rnnviz.core.plan import Plan
from rnnviz.lessons import LESSONS
from rnnviz.serving import compiler, jobs
from rnnviz.serving.allowance import so_far
from rnnviz.serving.logs import is_personal, log_failure
from rnnviz.serving.pool import FAILED, Busy
from rnnviz.serving.process import awaited, pool
from rnnviz.serving.scene import Scene

LONGEST_WAIT = 100  # seconds, which is less than a proxy allows. The browser then asks again
# Finished answers, by address. A class that follows a lecture asks for the same ones.
_finished: LRUCache[tuple[str, str], bytes] = LRUCache(8e6, lambda content: len(content) + 20_000)


def _gzipped(content: bytes, status: int = 200) -> Response:
    return Response(content, status, {"Content-Encoding": "gzip", "Cache-Control": "no-store"}, "application/json")


def answer(value: Any, status: int = 200) -> Response:
    return _gzipped(gzip.compress(encode(value), 1), status)


def _scene(request: Request) -> Scene:
    """The step's scene, with the viewer's changes, which are the parameters `set.NAME`."""
    lesson, given = request.path_params["lesson"], dict(request.query_params)
    if lesson not in LESSONS:
        raise ValueError("There is no such lesson.")
    changes = {name.removeprefix("set."): given.pop(name) for name in list(given) if name.startswith("set.")}
    scene = Scene.read(lesson, given)[0].content
    return Scene(lesson, scene.settings.but(**changes), scene.view, scene.pinned)


def _progress(work: jobs.Request) -> str:
    if work.compiling:
        return compiler.NOTICE
    return f"{sum(job.done for job in work.jobs)} of {len(work.jobs)} runs in"


def _assembled(scene: Scene, plan: Plan[Board], work: jobs.Request, partial: bool) -> Json:
    if work.failed:
        return {"error": FAILED}
    complete = all(job.done for job in work.jobs)
    if not (complete or (partial and all(job.share for job in work.first))):
        return {"text": _progress(work)}
    try:
        board = plan.assemble(work.values())
    except Exception as error:
        log_failure(f"Drawing {scene.lesson}", error, is_personal(scene))
        return {"error": FAILED}
    return {"board": board, "complete": True} if complete else {"board": so_far(board), "text": _progress(work)}


async def _board(request: Request, seconds: float, partial: bool) -> Response:
    address = request.path_params["lesson"], request.url.query
    if address in _finished:
        return _gzipped(_finished[address])
    try:
        scene = await run_in_threadpool(_scene, request)
        plan = await run_in_threadpool(scene.plan)
        work = await awaited(plan, seconds, request.is_disconnected, personal=is_personal(scene))
    except Busy:
        return answer({"text": "The server is busy. This page tries again by itself."})
    except ValueError as error:
        return answer({"error": str(error)})
    made = await run_in_threadpool(_assembled, scene, plan, work, partial)
    response = await run_in_threadpool(answer, made)
    if "complete" in made and pool().limits.cache_mb and len(response.body) < _finished.maxsize / 10:
        _finished[address] = bytes(response.body)
    return response


async def serve_board(request: Request) -> Response:
    """Answers when the board is finished."""
    return await _board(request, LONGEST_WAIT, partial=False)


async def serve_board_so_far(request: Request) -> Response:
    """Answers at once, with whatever is in of the work that `serve_board` waits for."""
    return await _board(request, 0, partial=True)
