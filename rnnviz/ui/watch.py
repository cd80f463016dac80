"""The board on the page: ask the pool for it, show what is in, and look again until all of it is."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NoReturn
from urllib.parse import urlencode
from weakref import WeakValueDictionary

import streamlit as st
from cachetools import FIFOCache

from rnnviz.charts.board import Board, Json, encode
from rnnviz.core.plan import Plan
from rnnviz.serving import compiler
from rnnviz.serving.allowance import Allowance, so_far
from rnnviz.serving.jobs import Job, Request
from rnnviz.serving.logs import is_personal, log_failure
from rnnviz.serving.pool import FAILED, Busy, TooMuchWork, is_private
from rnnviz.serving.process import SERVER_ID, pool, turns
from rnnviz.serving.scene import Scene
from rnnviz.serving.visitors import Visitors
from rnnviz.ui.assets import ASSETS
from rnnviz.ui.streamlit_internals import current_runtime, is_connected, is_fragment_run, session_id, uninterrupted

FIRST_WAIT, LATER_WAIT = 0.45, 0.3  # seconds that a run of the page waits for the pool before it shows what is in
DRAWING = 0.3  # seconds for which further seeds leave a laptop's cores to the first result's chart
MOST_KEPT = 8
BOARDS_SHARE = 0.25  # bytes for finished boards, for each byte of the cache of parts
_boards: WeakValueDictionary[object, Board] = WeakValueDictionary()
_holding = threading.Lock()


@cache
def visitors() -> Visitors:
    return Visitors(pool().limits.visitors, is_connected)


@cache
def _held() -> FIFOCache[object, tuple[Board, float]]:
    return FIFOCache(pool().limits.cache_mb * 1e6 * BOARDS_SHARE, lambda held: held[1])


def _hold(point: object, board: Board, value_bytes: float) -> None:
    """Keeps a small finished board in _boards for the next visitor. It may hold views of its parts' values."""
    if value_bytes < (most := _held().maxsize / 20) and (size := value_bytes + 20_000 + 2 * len(encode(board))) < most:
        with _holding:
            _held()[point] = board, size


def _wait(event: threading.Event, seconds: float) -> None:
    if event.is_set():
        return
    deadline = time.monotonic() + seconds
    with turns().aside():
        while not event.wait(0.05) and time.monotonic() < deadline:
            st.session_state.get("watch")  # Streamlit ends the run here if the visitor has moved on


@dataclass
class Watch:
    scene: Scene
    plan: Plan[Board]
    kept: list[Job] = field(default_factory=list)  # the session's private jobs, which no cache holds
    request: Request | None = None
    finished: Board | None = None  # takes the request's place, whose values may be a thousand times its size
    latest: Board | None = None  # held, so that other visitors find it in _boards
    refusal: str = ""
    stopped: bool = False
    sent: object = None  # how far the work was when the browser last got a board
    allowance: Allowance = field(default_factory=Allowance)

    def ask(self) -> None:
        if self.finished:
            return
        visitor, self.refusal, self.stopped = session_id(), "", False
        try:  # the earlier request is held until the new one is there, so a stopped run goes on where it was
            self.request = pool().submit(
                visitor, self.plan, partial(is_connected, visitor), rest=DRAWING, personal=is_personal(self.scene)
            )
            self._keep(self.request)
        except TooMuchWork as error:
            self.request, self.refusal = None, str(error)
        except Busy:
            self.request = None

    def _keep(self, request: Request) -> None:
        """Keeps private jobs, so that a change of view, or a step back, does not train on an upload again."""
        earlier = [job for job in self.kept if job.done and job not in request.jobs]
        self.kept[:] = [job for job in request.jobs if is_private(job.part)] + earlier[:MOST_KEPT]

    def stop(self) -> None:
        self.stopped = True
        pool().cancel(session_id())

    def _assemble(self, request: Request) -> Board:
        """Makes the board, once for all the visitors who are at the same point of the same link."""
        if self.scene.uploads.held or any(is_private(job.part) for job in request.jobs):
            return self.plan.assemble(request.values())
        shares = tuple((job.part, job.share) for job in request.jobs)
        point = (self.scene, shares)
        board = _boards.get(point)
        if not board:
            board = _boards.setdefault(point, self.plan.assemble(request.values()))
            if all(share >= 1 for _, share in shares):
                _hold(point, board, sum(memory.kept for memory in self.plan.memories))
        return board

    def board(self) -> Board | None:
        """The board from whatever is in, marked "So far" if that is not all. None until there is something to show."""
        request = self.request
        if request is None or request.failed or not all(job.share for job in request.first):
            return self.finished
        complete = all(job.done for job in request.jobs)
        try:
            board = self.latest = self._assemble(request)
        except Exception as error:
            log_failure(f"Drawing {self.scene.lesson}", error, is_personal(self.scene))
            self.request, self.refusal = None, FAILED
            pool().cancel(session_id())
            return None
        if not complete:
            return so_far(board)
        self.finished, self.request = board, None
        return board

    def news(self) -> tuple[Json, Board | None]:
        """The status, and the board if the browser does not have it yet. Waits a moment for the pool first."""
        if not self.refusal and not self.stopped and (self.request is None or self.request.dropped):
            self.ask()
        request, first_time = self.request, self.sent is None
        if request and not self.stopped:
            awaited = request.first_in if first_time or not request.first_in.is_set() else request.all_in
            _wait(awaited, FIRST_WAIT if first_time else LATER_WAIT)
        status = self.status()  # before the board, which is then at least as far on as the status says
        progress = (sum(job.share for job in request.first), sum(job.done for job in request.jobs)) if request else ()
        board = None
        if first_time:  # the browser may have no board
            self.allowance = Allowance()
        if progress != self.sent:
            paced = request and not self.stopped and not request.all_in.is_set()
            board = self.allowance.board(self.board, request) if request and paced else self.board()
            if board or first_time or not paced:
                self.sent = progress
        return self.status() if self.refusal or self.finished else status, board

    def status(self) -> Json:
        """How far the work is. `poll` is the milliseconds after which the browser should ask again."""
        request, crowd = self.request, pool().waiting()
        if self.refusal:
            return {"state": "refused", "text": self.refusal}
        if self.finished:
            return {"state": "done"}
        if request is None:
            text = "The server is busy. Your settings are kept, and this page tries again by itself."
            return {"state": "busy", "text": text, "poll": 5000}
        if request.failed:
            return {"state": "refused", "text": FAILED}
        if request.all_in.is_set():
            return {"state": "done"}
        count = f"{sum(job.done for job in request.jobs)} of {len(request.jobs)} runs in"
        if self.stopped:
            return {"state": "stopped", "text": f"Stopped, with {count}", "share": request.share}
        if request.compiling:
            return {"state": "waiting", "text": compiler.NOTICE, "poll": 300}
        if not request.admitted:
            return {"state": "waiting", "text": "Waiting for other large runs to finish", "poll": 1000}
        if not any(job.share for job in request.jobs) and crowd > 1:
            return {"state": "waiting", "text": f"Waiting for a turn, among {crowd} visitors", "poll": 200}
        first_in = request.first_in.is_set()
        poll = min(3000, 150 * crowd) if first_in else 30 * crowd
        return {"state": "more" if first_in else "running", "text": count, "share": request.share, "poll": poll}


@cache
def _component(_runtime: object) -> Any:
    """The board's component, one for each runtime. Its code is fetched by URL: this text goes out with every board."""
    js = f"""export default async (part) =>
        (await import(new URL("{ASSETS}/app.js", location))).default(part);"""
    return st.components.v2.component("board", js=js, isolate_styles=False)


def leave() -> None:
    """Cancels the visitor's work, for a page with no board."""
    visitors().see(session_id())
    st.session_state.pop("watch", None)
    st.session_state.pop("staged", None)
    pool().cancel(session_id())


def watch_of(scene: Scene) -> Watch:
    """The scene's Watch. Starts the work, if the scene is new."""
    visitors().see(session_id())
    watch: Watch | None = st.session_state.get("watch")
    if watch is None or watch.scene != scene.content:
        watch = st.session_state.watch = Watch(scene.content, scene.plan(), st.session_state.setdefault("kept", []))
        watch.ask()
    watch.sent = None
    return watch


def show(watch: Watch, look: Json, change: Callable[[str, Any], None]) -> None:
    """Draws the board, and again whenever the browser asks for news. `look` passes straight to `static/app.js`."""
    st.session_state.staged = watch, look
    _stage(change)


def show_instead(watch: Watch, look: Json) -> NoReturn:
    """Ends a widget's callback, and draws this board in place of the last, without a run of the rest of the page."""
    st.session_state.staged = watch, look
    st.rerun("stage")


@st.fragment(key="stage")
def _stage(change: Callable[[str, Any], None]) -> None:
    watch, look = st.session_state.staged
    visit = st.session_state.get("visit")
    if visit and visit.touched and is_fragment_run():
        st.rerun()  # the controls and the URL are outside this fragment

    def pick() -> None:
        with uninterrupted():
            name, _, value = str(st.session_state.board.get("pick")).partition("=")
            change(name, value)

    visitors().see(session_id())
    status, board = watch.news()
    scene = watch.scene
    message = {
        **look,
        "board": board,
        "status": status,
        "view": f"{scene.lesson}-{scene.view}",
        "query": urlencode(scene.query()),
        "server": SERVER_ID,
        "pressed": st.session_state.get("pressed", 0),
        "sent": time.monotonic(),  # makes each message new, or the browser would not be told of it
    }
    _component(current_runtime())(
        key="board",
        data=encode(message),
        on_poll_change=lambda: None,
        on_stop_change=watch.stop,
        on_resume_change=watch.ask,
        on_pick_change=pick,
    )
