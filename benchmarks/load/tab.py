"""A browser tab without the browser: Streamlit's WebSocket protocol, and what static/app.js and drag.js add to it."""

import asyncio
import json
import math
import re
import time
from collections import deque
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.Slider_pb2 import Slider
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets import ClientConnection, Origin, Subprotocol, WebSocketException, connect

from benchmarks.load.downloads import download
from benchmarks.load.stops import Stops

Json = dict[str, Any]


@dataclass
class Action:
    """Opening a page or moving a slider. Times are seconds after it, and infinite for what never came."""

    lesson: str
    opening: bool = False
    first: float = math.inf
    complete: float = math.inf
    refused: bool = False
    heard: float = math.inf  # any answer at all, even "waiting"
    turned_away: bool = False  # by the busy page
    began: float = field(default_factory=time.monotonic)
    answered: asyncio.Event = field(default_factory=asyncio.Event)  # by a first result or a refusal
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def take(self, state: str) -> None:
        elapsed = time.monotonic() - self.began
        self.heard = min(self.heard, elapsed)
        self.refused |= state in ("busy", "refused")
        if state in ("more", "done") and not self.refused:
            self.first = min(self.first, elapsed)
        if state == "done":
            self.complete = min(self.complete, elapsed)
        if state in ("more", "done", "busy", "refused"):
            self.answered.set()
        if state in ("done", "refused"):
            self.ended.set()


def _untouched_state(element: Element) -> WidgetState | None:
    """A browser sends the state of every widget with every message."""
    kind = element.WhichOneof("type")
    if kind not in ("slider", "text_input", "checkbox", "button_group"):
        return None
    widget = getattr(element, kind)
    state = WidgetState(id=widget.id)
    if kind == "text_input":
        state.string_value = widget.default
    elif kind == "checkbox":
        state.bool_value = widget.default
    elif kind == "button_group":
        state.string_array_value.data[:] = [widget.options[index].content for index in widget.default]
    elif widget.options:
        state.string_array_value.data[:] = [widget.options[int(index)] for index in widget.default]
    else:
        state.double_array_value.data[:] = widget.default
    return state


class Tab:
    def __init__(self, url: str, lesson: str) -> None:
        self.url, self.lesson = url, lesson
        self.actions: list[Action] = []
        self.errors: list[str] = []
        self.message: Json = {}  # the last from ui/watch.py
        self.board: Json = {}
        self._socket: ClientConnection | None = None
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._states: dict[tuple[int, ...], WidgetState] = {}  # by place on the page
        self._sliders: dict[tuple[int, ...], Slider] = {}
        self._hashes: deque[str] = deque(maxlen=2)
        self._stops: dict[str, Stops] = {}
        self._query = self._page = self._fragment = self._component = ""
        self._awaited: dict[str, str] = {}  # the setting that the last action changed

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        for task in self._tasks.values():
            task.cancel()
        if self._socket:
            await self._socket.close()

    async def open(self, query: Mapping[str, object] = {}, files: Sequence[str] = ()) -> Action:
        """`files` are what a browser with an empty cache fetches for the page."""
        self.actions.append(action := Action(self.lesson, opening=True))
        self._query = urlencode(query)
        await self._start("open", self._open(action, files))
        return action

    @property
    def ready(self) -> bool:
        return bool(self._sliders and self.message)

    def main_values(self) -> list[str]:
        """Every position of the main slider but the present one."""
        place = min(self._sliders)
        slider, state = self._sliders[place], self._states[place]
        if slider.options:
            return [option for option in slider.options if option not in state.string_array_value.data]
        count = round((slider.max - slider.min) / slider.step)
        values = [round(slider.min + index * slider.step, 10) + 0.0 for index in range(count + 1)]
        return [f"{value:g}" for value in values if value not in state.double_array_value.data]

    async def move(self, value: str) -> Action:
        place = min(self._sliders)
        slider, state = self._sliders[place], self._states[place]
        if slider.options:
            state.string_array_value.data[:] = [value]
        else:
            state.double_array_value.data[:] = [float(value)]
        name = re.split(f"-{self.lesson}-|-\\d+$", slider.id)[1]
        self._awaited = {"since": self.message["query"], "name": name, "value": value}
        self.point_at(name)
        self.actions.append(action := Action(self.lesson))
        await self._start("move", self._rerun())
        return action

    async def go_to(self, page: str) -> None:
        """Follow a link in the navigation bar. The home page is ""."""
        self.lesson, self._query, self._page, self._awaited = page, "", "", {}
        self._states, self._sliders, self._stops, self.message = {}, {}, {}, {}
        if poll := self._tasks.get("poll"):
            poll.cancel()
        self.actions.append(Action(page, opening=True))
        await self._start("move", self._rerun())

    def point_at(self, *sliders: str) -> None:
        """The pointer nears these sliders, or all of them. Their missing stops are fetched."""
        for name, control in self.message.get("stops", {}).items():
            if name not in sliders if sliders else control["choices"]:
                continue
            if name not in self._stops:
                self._stops[name] = Stops(self.url, self.lesson, name, control["query"])
            self._stops[name].thumb = self._awaited["value"] if self._awaited.get("name") == name else control["value"]
            if (task := self._tasks.get(f"stops of {name}")) is None or task.done():
                self._start(f"stops of {name}", self._fetch_stops(self._stops[name]))

    def _start(self, name: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run `work` in place of the earlier task of this name, and note a broken connection as an error."""

        async def noted() -> None:
            try:
                await work
            except (OSError, WebSocketException) as error:
                self.errors.append(f"{name}: {error!r}")

        if name in self._tasks:
            self._tasks[name].cancel()
        task = self._tasks[name] = asyncio.create_task(noted())
        task.add_done_callback(lambda _: work.close())  # in case it was cancelled before it began
        return task

    async def _fetch(self, paths: Sequence[str]) -> None:
        self.errors += [f"HTTP {code}" for code in await download(self.url, paths) - {200}]

    async def _open(self, action: Action, files: Sequence[str]) -> None:
        if await download(self.url, [f"{self.lesson}?{self._query}"]) == {503}:
            action.turned_away = True
            return action.take("refused")
        await self._fetch(files)
        self._socket = await connect(
            f"ws{self.url.removeprefix('http')}/_stcore/stream",
            origin=Origin("/".join(self.url.split("/")[:3])),
            subprotocols=[Subprotocol("streamlit")],
            proxy=None,
            max_size=None,
            open_timeout=60,
            ping_interval=None,
            close_timeout=1,
        )
        self._start("listen", self._listen(self._socket))
        return await self._rerun()

    async def _rerun(self, trigger: WidgetState | None = None, fragment: str = "") -> None:
        message = BackMsg()
        rerun = message.rerun_script
        rerun.query_string, rerun.page_script_hash = self._query, self._page
        rerun.page_name = "" if self._page else self.lesson
        rerun.context_info.url = f"{self.url}/{self.lesson}"
        rerun.cached_message_hashes.extend(self._hashes)
        rerun.widget_states.widgets.extend(self._states.values())
        rerun.fragment_id = fragment
        if trigger:
            rerun.widget_states.widgets.append(trigger)
        assert self._socket
        await self._socket.send(message.SerializeToString())

    async def _listen(self, socket: ClientConnection) -> None:
        while True:
            self._take_message(ForwardMsg.FromString(await socket.recv(decode=False)))

    def _take_message(self, message: ForwardMsg) -> None:
        if message.metadata.cacheable:
            self._hashes.append(message.hash)
        match message.WhichOneof("type"):
            case "navigation":
                self._page = message.navigation.page_script_hash
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "delta":
                self._take_element(message)

    def _take_element(self, message: ForwardMsg) -> None:
        place, element = tuple(message.metadata.delta_path), message.delta.new_element
        state = _untouched_state(element)
        if state and (place not in self._states or self._states[place].id != state.id):
            self._states[place] = state
        match element.WhichOneof("type"):
            case "slider":
                self._sliders[place] = element.slider
            case "exception":
                self.errors.append(f"The page raised: {element.exception.message}")
            case "bidi_component" if element.bidi_component.bytes:  # the board; prose comes as JSON
                self._component, self._fragment = element.bidi_component.id, message.delta.fragment_id
                self._take_news(json.loads(element.bidi_component.bytes))

    def _take_news(self, message: Json) -> None:
        self.message, status = message, message["status"]
        for name, stops in list(self._stops.items()):
            if message["stops"].get(name, {}).get("query") != stops.query:
                del self._stops[name]
                self._tasks.pop(f"stops of {name}").cancel()
        if message["board"]:
            if not self.board:
                self._start("first stops", self._fetch_stops_soon())
            self.board = message["board"]
        if self._answers_last_action(message["query"]):
            self.actions[-1].take(status["state"])
        self._start("poll", self._poll(status.get("poll")))

    def _answers_last_action(self, query: str) -> bool:
        if not self._awaited:
            return True
        since, name, value = self._awaited.values()
        # A setting at its default is left out of the query, and the position "off" is spelled none.
        return query != since and dict(parse_qsl(query)).get(name, value) in (value, "none")

    async def _fetch_stops_soon(self) -> None:
        await asyncio.sleep(0.3)
        self.point_at(self.message.get("ahead") or "")

    async def _fetch_stops(self, stops: Stops) -> None:
        await stops.fetch()

    async def _poll(self, milliseconds: float | None) -> None:
        while milliseconds:
            await asyncio.sleep(milliseconds / 1000)
            event = json.dumps([{"event": "poll", "value": time.time_ns()}])
            key = f"$$STREAMLIT_INTERNAL_KEY_{self._component}__events"
            await self._rerun(WidgetState(id=key, json_trigger_value=event), self._fragment)
            milliseconds = 10_000
