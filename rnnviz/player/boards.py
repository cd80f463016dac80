"""The routes from which the player gets a step's board. The work goes through the pool, as a lesson page's does."""

import asyncio
import gzip
import time
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from rnnviz.charts.board import Json, encode
from rnnviz.lessons import LESSONS
from rnnviz.serving import compiler, jobs
from rnnviz.serving.allowance import so_far
from rnnviz.serving.logs import is_personal, log_failure
from rnnviz.serving.pool import Busy
from rnnviz.serving.process import pool
from rnnviz.serving.scene import Scene

LONGEST_WAIT = 100  # seconds, which is less than a proxy allows. The browser then asks again
FAILED = {"error": "This run failed on the server. Try other settings."}


def answer(value: Any, status: int = 200) -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-store"}
    return Response(gzip.compress(encode(value), 1), status, headers, "application/json")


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


async def _board(request: Request, seconds: float, partial: bool) -> Response:
    visitor, began = object(), time.monotonic()
    try:
        scene = await run_in_threadpool(_scene, request)
        plan = await run_in_threadpool(scene.plan)
        work = pool().submit(visitor, plan, personal=is_personal(scene))
        while not work.all_in.is_set() and (waited := time.monotonic() - began) < seconds:
            if await request.is_disconnected():
                return answer({})
            await asyncio.sleep(min(0.005 + waited / 5, 0.2))
    except Busy:
        return answer({"text": "The server is busy. This page tries again by itself."})
    except ValueError as error:
        return answer({"error": str(error)})
    finally:
        pool().cancel(visitor)

    def assembled() -> Json:
        complete = all(job.done for job in work.jobs)
        wanted = complete or (partial and all(job.share for job in work.first))
        try:
            board = plan.assemble(work.values()) if wanted and not work.failed else None
        except Exception as error:
            log_failure(f"Drawing {scene.lesson}", error, is_personal(scene))
            return FAILED
        board = board if complete or not board else so_far(board)
        return FAILED if work.failed else {"board": board, "complete": complete, "text": _progress(work)}

    return await run_in_threadpool(lambda: answer(assembled()))


async def serve_board(request: Request) -> Response:
    """Answers when the board is finished."""
    return await _board(request, LONGEST_WAIT, partial=False)


async def serve_board_so_far(request: Request) -> Response:
    """Answers at once, with whatever is in of the work that `serve_board` waits for."""
    return await _board(request, 0, partial=True)
