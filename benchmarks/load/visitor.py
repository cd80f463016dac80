"""The one real visitor, in Chromium. Playwright runs on a thread of its own, beside the simulated students."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Any

from playwright.sync_api import Browser, Page, Request, TimeoutError

from benchmarks.load.tab import Action
from tests.servers import chromium

# Seconds from the last release of the mouse, or from the navigation, to the frame that shows a first result.
STOPWATCH = """
let [began, before] = [0, undefined];
const stage = () => document.querySelector(".stage")?.dataset ?? {};
addEventListener("pointerup", () => ([began, before, window.seconds] = [performance.now(), stage().query, 0]), true);
new MutationObserver(() => {
  if (stage().query === before || !["more", "done"].includes(stage().state)) return;
  before = stage().query;
  requestAnimationFrame(() => setTimeout(() => (window.seconds ||= (performance.now() - began) / 1000)));
}).observe(document, { subtree: true, attributeFilter: ["data-state", "data-query"] });
"""


class Visitor:
    def __init__(self, url: str, browser: Browser, thread: ThreadPoolExecutor) -> None:
        self.url, self._browser, self._thread = url, browser, thread
        self.files: list[str] = []  # what its last page fetched, for the simulated students to fetch too
        self.errors: list[str] = []
        self._page: Page | None = None
        self._dice, self._side = random.Random(0), 1

    async def open(self, path: str) -> Action:
        """With an empty cache."""
        return await self._timed(Action(path.partition("?")[0], opening=True), lambda: self._open(path))

    async def move(self, moves: int, pause: float) -> list[Action]:
        """Click on the track of the scalar lesson's main slider."""
        actions = []
        for _ in range(moves):
            await asyncio.sleep(pause)
            actions.append(await self._timed(Action("scalar"), self._click))
        return actions

    async def _timed(self, action: Action, act: Callable[[], Page]) -> Action:
        def timed() -> None:
            with suppress(TimeoutError):  # a miss
                action.first = act().wait_for_function("window.seconds", polling=100, timeout=20_000).json_value()

        await asyncio.wrap_future(self._thread.submit(timed))
        return action

    def _open(self, path: str) -> Page:
        if self._page:
            self._page.close()
        self.files = []
        page = self._page = self._browser.new_page()
        page.add_init_script(STOPWATCH)
        page.on("request", self._note)
        page.on("pageerror", lambda error: self.errors.append(f"Chromium: {error.message}"))
        page.goto(f"{self.url}/{path}", wait_until="commit")
        return page

    def _note(self, request: Request) -> None:
        if request.url.startswith(self.url) and not request.is_navigation_request() and "/stops/" not in request.url:
            self.files.append(request.url.removeprefix(f"{self.url}/"))

    def _click(self) -> Page:
        assert self._page
        track = self._page.locator('.st-key-control-w [data-testid="stSlider"]').bounding_box(timeout=5000)
        thumb = self._page.locator('.st-key-control-w input[type="range"]').bounding_box(timeout=5000)
        assert track and thumb
        self._side = -self._side  # left and right in turn, so that no click lands on the thumb
        along = 0.5 + self._side * self._dice.uniform(0.08, 0.45)
        self._page.mouse.click(track["x"] + along * track["width"], thumb["y"] + thumb["height"] / 2)
        return self._page


@asynccontextmanager
async def real_visitor(url: str) -> AsyncIterator[Visitor]:
    with ThreadPoolExecutor(1) as thread:
        stack = ExitStack()
        browser: Any = await asyncio.wrap_future(thread.submit(stack.enter_context, chromium()))
        try:
            yield Visitor(url, browser, thread)
        finally:
            await asyncio.wrap_future(thread.submit(stack.close))
