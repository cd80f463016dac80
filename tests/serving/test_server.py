"""A real server with small limits, and tabs that speak its protocol."""

import asyncio
import functools
import gzip
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode
from urllib.request import Request

import pytest
import streamlit
from websockets import InvalidStatus
from websockets.sync.client import connect

from benchmarks.load import tab as load_client
from rnnviz.lessons import LESSONS
from tests.every_lesson import board_of
from tests.servers import fetch, serving
from tests.serving.observed import LOCAL
from tests.serving.parts import PATIENCE

PLACES = 6
ENDLESS = {"updates": "100000", "seeds": "3", "window": "64"}  # minutes of work


class Tab(load_client.Tab):
    def point_at(self, *sliders):
        """It fetches no stops, so every part that the server counts is one that a test asked for."""


@pytest.fixture(scope="module")
def observed():
    limits = {"QUEUE": "1", "VISITORS": str(PLACES), "UPLOADS": "off", "MAX_SECONDS": "100000"}
    environment = {f"RNNVIZ_{name}": value for name, value in limits.items()}
    command = (sys.executable, "-m", "tests.serving.observed", "--port")
    with serving(command, STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="3", **environment) as running:
        yield running


def in_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        with ThreadPoolExecutor(1) as thread:  # Playwright may hold the main thread's loop
            thread.submit(asyncio.run, asyncio.wait_for(test(*arguments, **fixtures), PATIENCE)).result()

    return run


async def until(condition):
    """Another process has no event to wait on, so ask again. `in_a_loop` bounds the wait."""
    while not condition():
        await asyncio.sleep(0.02)


def state(tab):
    return tab.message.get("status", {}).get("state")


async def opened(tab, query, *states):
    await tab.open(query)
    await until(lambda: state(tab) in states)
    return tab


def refusal(request):
    with pytest.raises(HTTPError) as refused:
        fetch(request)
    with refused.value as response:
        return response.code, response.read().decode()


@in_a_loop
async def test_every_lesson_opens_without_computing(observed):
    before = observed.status()["parts_computed"]
    for lesson in LESSONS:
        async with Tab(observed.url, lesson) as tab:
            assert (await opened(tab, {}, "done")).board["panels"]
    assert observed.status()["parts_computed"] == before


@in_a_loop
async def test_one_link_is_computed_once_and_a_long_run_changes_no_number(observed):
    query, before = {"seed": 40, "seeds": 2, "updates": 100}, observed.status()["parts_computed"]
    ann, bob, cat = (Tab(observed.url, lesson) for lesson in ("clipping", "clipping", "truncation"))
    async with ann, bob, cat:
        await opened(cat, ENDLESS, "running")
        await asyncio.gather(opened(ann, query, "done"), opened(bob, query, "done"))
        assert observed.status()["parts_computed"] - before == 4  # two seeds, with and without clipping
        assert ann.board == bob.board == board_of("clipping", **query)


@pytest.mark.parametrize("page", ["", "scalar"], ids=["home", "another lesson"])
@in_a_loop
async def test_a_run_stops_when_its_visitor_goes_to(page, observed):
    async with Tab(observed.url, "truncation") as tab:
        await opened(tab, ENDLESS, "running")
        assert observed.status()["visitors_waiting"] == 1
        await tab.go_to(page)
        await until(lambda: observed.status()["visitors_waiting"] == 0)


@in_a_loop
async def test_closing_the_tab_stops_its_run_and_frees_its_session(observed):
    def left_behind():
        status = observed.status()
        return [status[name] for name in ("visitors_waiting", "unfinished_parts", "visitors")]

    async with Tab(observed.url, "truncation") as tab:
        await opened(tab, ENDLESS, "running")
        assert all(left_behind())
    await until(lambda: not any(left_behind()))  # the session holds the unfinished parts for as long as it lives


@in_a_loop
async def test_a_busy_server_keeps_the_settings_and_takes_them_once_there_is_room(observed):
    wanted = {**ENDLESS, "lag": "7"}
    async with Tab(observed.url, "truncation") as bob:
        async with Tab(observed.url, "truncation") as ann, Tab(observed.url, "truncation") as cat:
            await opened(ann, ENDLESS, "running")
            await opened(bob, wanted, "busy")
            assert "Your settings are kept" in bob.message["status"]["text"]
            await opened(cat, {"seed": 40, "seeds": 1}, "done")  # slider-sized work still gets through
        await until(lambda: state(bob) == "running")
        assert dict(parse_qsl(bob.message["query"])) == wanted
    assert "Refused a request: the queue of long first results is full" in observed.log()


@in_a_loop
async def test_a_full_server_turns_newcomers_away_and_serves_those_inside(observed):
    await until(lambda: observed.status()["visitors"] == 0)
    async with AsyncExitStack() as stack:
        tabs = [await stack.enter_async_context(Tab(observed.url, "scalar")) for _ in range(PLACES)]
        await asyncio.gather(*(opened(tab, {"w": 0.9}, "done") for tab in tabs))
        code, page = refusal(f"{observed.url}/flow?steps=5")
        assert code == 503
        assert re.search(r'http-equiv="refresh" content="\d+"', page)  # the same address, so the same settings
        await (await tabs[0].move("0.5")).ended.wait()
        assert tabs[0].board == board_of("scalar", w=0.5)


@in_a_loop
async def test_the_log_names_a_failure_but_not_what_the_visitor_typed(observed):
    async with Tab(observed.url, "gates") as tab:
        await opened(tab, {"sequence": "my secret", "lr": "my secret", "my secret": 1}, "done")
    async with Tab(observed.url, "scalar") as tab:
        await tab.open({"fail": "my secret"})
        await until(lambda: tab.errors)
    assert refusal(f"{observed.url}/_rnnviz/stops/scalar/w?fail=my+secret")[0] == 500
    observed.status()  # by its answer, the route's failure has been dealt with
    assert "failed with RuntimeError" in observed.log()
    assert "secret" not in observed.log()


def test_uploads_can_be_switched_off(observed):
    upload = Request(f"{observed.url}/_stcore/upload_file/session/file", b"text", method="PUT")
    assert refusal(upload) == (403, "Uploads are switched off on this server.")


def test_a_typed_text_gets_the_board_that_the_page_would_give(observed):
    def typed(text):
        with fetch(
            f"{observed.url}/_rnnviz/typed/language/text?{urlencode({'view': 'next', 'text': text})}"
        ) as response:
            return json.load(response)

    assert typed(r"a & <b>\n😀") == board_of("language", view="next", text="a & <b>\n😀") | {"worked": ""}
    assert typed("a" * 1001) is None
    assert refusal(f"{observed.url}/_rnnviz/typed/language/pattern")[0] == 404


def test_streamlits_files_arrive_whole_with_and_without_gzip(observed):
    file = min((Path(streamlit.__file__).parent / "static/static/js").glob("index.*.js"))
    url = f"{observed.url}/static/js/{file.name}"
    with fetch(Request(url, headers={"Accept-Encoding": "gzip"})) as packed, fetch(url) as plain:
        assert gzip.decompress(packed.read()) == plain.read() == file.read_bytes()


def test_the_server_asks_nothing_of_another_host(observed):
    """Last, so that it sees all of the above. A page of another site is what sets off Streamlit's look-ups."""
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws{observed.url.removeprefix('http')}/_stcore/stream", origin="http://other.invalid", proxy=None)
    seen = set(re.findall(r"NETWORK (\S+) (\S+)", observed.log()))
    assert ("socket.bind", "127.0.0.1") in seen  # the hook is at work
    assert {host for _, host in seen} <= set(map(str, LOCAL))
