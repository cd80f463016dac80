"""Two real replicas under /rnn/, behind the nginx configuration that Compose and Kubernetes use."""

import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest
from playwright.sync_api import expect

from rnnviz.lessons import LESSONS
from tests.deploy.proxy import https_front, program, proxy
from tests.servers import ROOT, fetch, free_port, serving

NOTICE = "The server changed, so this run began again."
LONG_RUN = {"steps": "200", "updates": "10000", "cell": "lstm"}  # a minute or more, so it cannot end first
PATIENCE = 60_000  # milliseconds


def replica():
    shared = {"STREAMLIT_SERVER_BASE_URL_PATH": "/rnn/", "STREAMLIT_SERVER_COOKIE_SECRET": "shared"}
    return serving(warm=False, RNNVIZ_CACHE_MB="0", **shared)


@pytest.fixture(scope="module")
def replicas():
    program("nginx")
    subprocess.run([sys.executable, "-m", "rnnviz.serving.warm_up"], cwd=ROOT, check=True)  # or each would compile
    with replica() as first, replica() as second:
        yield {server.status()["server"]: server for server in (first, second)}


@pytest.fixture(scope="module")
def origin(replicas):
    with proxy([server.url for server in replicas.values()]) as running:
        yield running


@pytest.fixture(scope="module")
def lasting_context(browser):
    with browser.new_context(ignore_https_errors=True) as opened:
        opened.set_default_timeout(PATIENCE)
        yield opened


@pytest.fixture
def context(lasting_context):
    """A new visitor, but for the browser's cache."""
    yield lasting_context
    for page in lasting_context.pages:
        page.close()
    lasting_context.clear_cookies()


@contextmanager
def stub(answer):
    """A server that answers every request with the text `answer(request headers)`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(answer(self.headers).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def replicas_seen_by_a_new_visitor(origin, requests):
    visitor = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    return {json.load(visitor.open(f"{origin}/rnn/_rnnviz/status"))["server"] for _ in range(requests)}


def replica_of(frame):
    return frame.evaluate("async () => (await (await fetch('_rnnviz/status')).json()).server")


def settings_on(frame):
    return dict(parse_qsl(frame.locator(".stage").get_attribute("data-query")))


def finished(frame, query=""):
    with_query = f'[data-query*="{query}"]' if query else ""
    frame.wait_for_selector(f".stage[data-state=done]{with_query} .js-plotly-plot")


def nudge_main_slider(frame):
    frame.get_by_role("slider").first.press("ArrowRight")


def route_to(server_id, origin, context):
    """Takes new cookies until one leads to that replica."""
    for _ in range(60):
        context.clear_cookies()
        if context.request.get(f"{origin}/rnn/_rnnviz/status").json()["server"] == server_id:
            return
    pytest.fail("No cookie leads to that replica")


def health_check(port):
    environment = {**os.environ, "STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_BASE_URL_PATH": "/rnn/"}
    command = [sys.executable, ROOT / "deploy" / "healthcheck.py"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_a_class_behind_one_address_is_spread_over_the_replicas(origin, replicas):
    visitors = Counter(replicas_seen_by_a_new_visitor(origin, 1).pop() for _ in range(200))
    assert visitors.keys() == replicas.keys()
    assert min(visitors.values()) > 60  # a fair coin fails this once in 50 million times


def test_a_visitor_stays_with_the_replica_of_their_first_request(origin):
    assert [len(replicas_seen_by_a_new_visitor(origin, 5)) for _ in range(20)] == [1] * 20


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lessons_page_and_every_file_that_it_names_come_through(origin, lesson):
    url = f"{origin}/rnn/{lesson}"
    files = [urljoin(url, path) for path in re.findall(r'(?:src|href)="([^"]+)"', fetch(url).read().decode())]
    assert files
    for file in files:  # what is missing gets the page itself, or a redirect to it
        assert fetch(file).headers.get_content_type() != "text/html", file


def test_a_damaged_cookie_is_replaced(origin):
    response = fetch(Request(f"{origin}/rnn/", headers={"Cookie": "rnnviz_route=nonsense"}))
    (cookie,) = [each for each in response.headers.get_all("Set-Cookie") if each.startswith("rnnviz_route=")]
    assert "nonsense" not in cookie
    assert "Path=/rnn/; HttpOnly; SameSite=Lax" in cookie


@pytest.mark.parametrize("base_path", ["/rnn/", "/"])
def test_the_host_is_forwarded_with_its_port(base_path):
    with stub(lambda headers: headers["Host"]) as echo, proxy([echo], base_path) as origin:
        response = fetch(Request(origin + base_path, headers={"Host": "course.test:8443"}))
        assert response.read() == b"course.test:8443"


@pytest.mark.parametrize(
    ("asked", "reached"), [("/", "/rnn/"), ("/rnn", "/rnn/"), ("/rnn/flow/?steps=9", "/rnn/flow?steps=9")]
)
def test_near_misses_are_redirected_and_stay_on_https(origin, context, asked, reached):
    with https_front(origin) as secure:
        response = context.request.get(secure + asked)
        assert (response.status, response.url) == (200, secure + reached)


def test_links_and_deep_links_work_under_the_sub_path_and_ask_for_nothing_outside_it(origin, context):
    page, problems, urls, sockets = context.new_page(), [], [], []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("response", lambda response: response.status >= 400 and problems.append(response.url))
    page.on("requestfailed", lambda request: "ERR_ABORTED" in request.failure or problems.append(request.url))
    page.on("request", lambda request: urls.append(request.url))
    page.on("websocket", lambda socket: sockets.append(socket.url))

    page.goto(f"{origin}/rnn/")
    page.locator('[data-testid="stMain"] a[href*="flow"]').first.click()
    finished(page)
    assert urlsplit(page.url).path == "/rnn/flow"
    page.goto(f"{origin}/rnn/gates?seed=3")
    finished(page, "seed=3")

    assert problems == []
    assert [url for url in urls if not url.startswith((f"{origin}/rnn/", "data:", "blob:"))] == []
    assert set(sockets) == {f"ws://{urlsplit(origin).netloc}/rnn/_stcore/stream"}


def test_a_download_arrives_though_the_cookie_now_leads_to_the_other_replica(origin, replicas, context):
    page = context.new_page()
    page.goto(f"{origin}/rnn/scalar?w=1.25")
    finished(page)
    (other,) = replicas.keys() - {replica_of(page)}
    route_to(other, origin, context)
    page.get_by_role("button", name="Save", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="This view as one HTML file").click()
    assert "w=1.25" in download.value.path().read_text("utf-8").replace(" ", "")


def test_a_visitor_stays_with_one_replica_inside_another_sites_iframe(origin, context):
    with (
        https_front(origin) as secure,
        stub(lambda _: f'<iframe src="{secure}/rnn/scalar?w=1.5&embed=true" width=1100 height=700></iframe>') as course,
    ):
        page = context.new_page()
        page.goto(course.replace("127.0.0.1", "localhost"))  # another site, to a browser
        frame = page.frames[1]
        finished(frame, "w=1.5")
        assert len({replica_of(frame) for _ in range(20)}) == 1


def test_the_health_check_passes_under_a_sub_path(replicas):
    assert [health_check(urlsplit(server.url).port).returncode for server in replicas.values()] == [0, 0]


def test_the_health_check_fails_with_no_server():
    checked = health_check(free_port())
    assert checked.returncode == 1
    assert "does not answer" in checked.stderr


@pytest.fixture(scope="class")
def after(browser, replicas):
    """Two pages that were open on a replica when it was killed: one at rest, and one in mid-run."""
    survivor_id, survivor = next(iter(replicas.items()))
    with (
        replica() as doomed,
        proxy([doomed.url, survivor.url]) as origin,
        browser.new_context() as context,
    ):
        context.set_default_timeout(PATIENCE)
        route_to(doomed.status()["server"], origin, context)
        idle, running, heard = context.new_page(), context.new_page(), []
        idle.goto(f"{origin}/rnn/scalar?w=1.5&steps=20")
        running.goto(f"{origin}/rnn/clipping?{urlencode(LONG_RUN)}")
        finished(idle)
        nudge_main_slider(idle)
        finished(idle, "w=1.55")
        running.wait_for_selector(".stage[data-state=running] .js-plotly-plot")
        assert NOTICE not in running.locator(".stage").inner_text()
        idle.on("websocket", lambda socket: socket.on("framereceived", lambda frame: heard.append(frame)))
        with idle.expect_websocket(), running.expect_websocket():
            doomed.process.kill()
        yield SimpleNamespace(idle=idle, running=running, heard_by_idle=heard, survivor_id=survivor_id)


def until_run_by_the_survivor(after):
    deadline = time.monotonic() + PATIENCE / 1000
    while not any(after.survivor_id.encode() in frame for frame in after.heard_by_idle):
        assert time.monotonic() < deadline, "The page reconnected, but the new server did not run it"
        after.idle.wait_for_timeout(50)
    after.idle.wait_for_selector(".stApp[data-test-script-state=notRunning]")


class TestAKilledReplica:
    def test_a_run_begins_again_on_the_other_with_its_settings_and_a_notice(self, after):
        expect(after.running.locator(".stage .status")).to_contain_text(NOTICE, timeout=PATIENCE)
        assert settings_on(after.running) == LONG_RUN
        assert replica_of(after.running) == after.survivor_id
        after.running.close()  # which ends the long run

    def test_a_page_at_rest_goes_on_with_the_other_from_its_settings(self, after):
        after.idle.wait_for_selector(".stApp[data-test-connection-state=CONNECTED]")
        nudge_main_slider(after.idle)  # which makes the new server run the page
        until_run_by_the_survivor(after)
        nudge_main_slider(after.idle)
        finished(after.idle, "w=1.65")
        assert settings_on(after.idle) == {"w": "1.65", "steps": "20"}
        assert NOTICE not in after.idle.locator(".stage").inner_text()  # it lost nothing
