"""Full replicas behind the real nginx configuration. Each is a LoadShedder around an app that says its name."""

import socket
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from threading import Thread
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
import uvicorn
from starlette.responses import PlainTextResponse
from websockets.sync.client import connect

from rnnviz.serving.load_shedding import RELOAD_SECONDS, SEAT_SECONDS, LoadShedder, full_page
from tests.deploy.proxy import proxy
from tests.serving.parts import Clock

BUSY = "the busy page"


@contextmanager
def replica(name, clock):
    async def app(scope, receive, send):
        if scope["type"] == "http":
            await PlainTextResponse(name, 503 if "busy" in scope["path"] else 200)(scope, receive, send)
            return
        await receive()
        await send({"type": "websocket.accept"})
        await send({"type": "websocket.send", "text": name})
        await receive()
        state.closed += 1

    with socket.create_server(("127.0.0.1", 0)) as listener:
        state = SimpleNamespace(full=False, closed=0, url=f"http://127.0.0.1:{listener.getsockname()[1]}")
        shedder = LoadShedder(app, {"/rnn/flow"}, lambda: not state.full, uploads=True, clock=clock)
        server = uvicorn.Server(uvicorn.Config(shedder, lifespan="off", log_config=None, loop="asyncio"))
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield state
        finally:
            server.should_exit = True
            thread.join()


class Browser:
    def __init__(self, origin):
        self.origin, self.cookies = origin, HTTPCookieProcessor()
        self.opener = build_opener(ProxyHandler({}), self.cookies)

    def get(self, path="flow?steps=5"):
        try:
            response = self.opener.open(f"{self.origin}/rnn/{path}")
        except HTTPError as error:
            response = error
        with response:
            text = response.read().decode()
            return response.status, BUSY if text in map(full_page, RELOAD_SECONDS) else text

    def socket(self):
        cookie = "; ".join(f"{each.name}={each.value}" for each in self.cookies.cookiejar)
        url = f"ws://{urlsplit(self.origin).netloc}/rnn/_stcore/stream"
        return connect(url, additional_headers={"Cookie": cookie}, proxy=None)


@pytest.fixture
def site():
    clock = Clock()
    with replica("a", clock) as a, replica("b", clock) as b, proxy([a.url, b.url]) as origin:
        yield SimpleNamespace(a=a, b=b, clock=clock, origin=origin)


def seated_on(name, site):
    return next(browser for _ in range(60) if (browser := Browser(site.origin)).get() == (200, name))


def test_a_full_replica_keeps_its_visitors_and_newcomers_move_wholly_to_the_other(site):
    seated = [seated_on("a", site) for _ in range(5)]
    site.a.full = True
    newcomers = {browser: browser.get() for browser in (Browser(site.origin) for _ in range(100))}
    answers = Counter(newcomers.values())
    assert answers.keys() <= {(200, "b"), (503, BUSY)}
    assert answers[200, "b"] >= 95  # one in 512 draws the full replica nine times running
    for browser in [browser for browser, (status, _) in newcomers.items() if status == 200][:20]:
        with browser.socket() as opened:
            assert (opened.recv(), browser.get("_rnnviz/status")) == ("b", (200, "b"))
    for browser in seated:
        assert browser.get() == browser.get("_rnnviz/status") == (200, "a")


def test_with_both_full_newcomers_get_the_busy_page_and_the_seated_stay(site):
    seated = {name: seated_on(name, site) for name in "ab"}
    site.a.full = site.b.full = True
    newcomer = Browser(site.origin)
    assert {newcomer.get() for _ in range(10)} == {(503, BUSY)}
    assert [browser.get() for browser in seated.values()] == [(200, "a"), (200, "b")]
    site.a.full = site.b.full = False
    assert newcomer.get()[0] == 200


def test_a_seat_is_kept_while_a_page_is_open_and_for_a_minute_after(site):
    browser = seated_on("a", site)
    site.a.full = site.b.full = True
    with ExitStack() as page:
        page.enter_context(browser.socket()).recv()
        site.clock.now += 100 * SEAT_SECONDS
        assert browser.get() == (200, "a")
        site.clock.now += 100 * SEAT_SECONDS
    while not site.a.closed:
        time.sleep(0.01)
    assert browser.get() == (200, "a")
    site.clock.now += SEAT_SECONDS + 1
    assert browser.get() == (503, BUSY)


def test_the_redirect_into_the_sub_path_moves_nobody(site):
    browser = seated_on("a", site)
    assert {browser.opener.open(f"{site.origin}/").read() for _ in range(20)} == {b"a"}


def test_a_busy_answer_to_an_open_page_moves_nobody(site):
    browser = seated_on("a", site)
    assert {browser.get("_rnnviz/busy") for _ in range(10)} == {(503, "a")}
    assert browser.get() == (200, "a")
