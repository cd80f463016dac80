"""What a visitor feels: the time from a key to its chart, redraws in a drag, frame rates, and the server's memory.

    python -m benchmarks.browser [keys] [loaded] [drags] [links] [playback] [--lesson NAME ...]

With no part named it runs them all. The baseline of `keys` is the same change of one chart through `st.plotly_chart`.
Exits with 1 if a figure misses its target.
"""

import argparse
import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, Error, Page, Response

from rnnviz.lessons import LESSONS, views_of
from rnnviz.serving.scene import Scene
from rnnviz.serving.stops import CORE, likeliest_slider, spelled_stops
from tests.browser.tab import Tab
from tests.servers import Server, chromium, serving

MOVES = 4  # away from a slider's first value, and as many back
STOPS_A_SECOND = 30
DRAGS = [  # lesson, view, slider
    ("scalar", "distance", "w"),
    ("scalar", "distance", "steps"),
    ("scalar", "chain", "w"),
    ("scalar", "map", "w"),
    ("flow", "verdict", "forget_bias"),
    ("flow", "verdict", "steps"),
    ("clipping", "training", "clip"),
    ("clipping", "task", "clip"),
    ("truncation", "training", "window"),
    ("truncation", "training", "lag"),
    ("gates", "inside", "forget_bias"),
    ("gates", "unit", "forget_bias"),
]
LONG_RUNS = [
    ("truncation", {"window": 128, "updates": 10_000, "seeds": 20, "seed": 100}),
    ("truncation", {"window": 64, "updates": 20_000, "seeds": 20, "seed": 200}),
    ("truncation", {"view": "map", "seeds": 3, "seed": 300}),
    ("clipping", {"cell": "lstm", "steps": 1000, "updates": 2000, "seeds": 3, "seed": 400}),
    ("clipping", {"cell": "gru", "steps": 300, "updates": 5000, "seeds": 5, "seed": 500}),
]
# Milliseconds from the last key press, or from the navigation, to the end of the frame that shows a first finished run.
STOPWATCH = """
let [began, before] = [0, undefined];
const shown = () => {
  const stage = document.querySelector(".stage");
  if (!stage) return document.querySelector(".js-plotly-plot")?.data?.[0].name;
  return ["more", "done"].includes(stage.dataset.state) ? stage.dataset.view + stage.dataset.query : before;
};
const stop = () => setTimeout(() => (window.taken ||= performance.now() - began));
addEventListener("keydown", (event) => ([began, before, window.taken] = [event.timeStamp, shown(), 0]), true);
new MutationObserver((changes) => changes.some(({ target }) => target.matches(".stage.ahead")) && stop())
  .observe(document, { subtree: true, attributeFilter: ["class"] }); // a stop's board, which is drawn within a frame
const look = () => {
  if (shown() !== undefined && shown() !== before) [before] = [shown(), stop()];
  requestAnimationFrame(look);
};
look();
"""
# Counts the stops that a thumb passes, and the frames that show a board for a new place of it.
COUNT = """(thumb) => {
  const place = () => Math.round(thumb.valueAsNumber / thumb.step);
  const counts = (window.counts = { passed: 0, redraws: 0 });
  let [at, drawnAt] = [place(), place()];
  window.counting?.disconnect();
  window.counting = new MutationObserver(() => {
    if (place() !== drawnAt && !document.querySelector(".stage.stale")) [drawnAt] = [place(), counts.redraws++];
    [counts.passed, at] = [counts.passed + Math.abs(place() - at), place()];
  });
  counting.observe(document.querySelector(".board"), { subtree: true, childList: true });
  window.counted = () => [counts.passed + Math.abs(place() - at), counts.redraws];
}"""
# How many painted frames a second show other text in an element than the frame before.
RATE = """([selector, seconds]) => (window.rate = new Promise((done) => {
  let [began, text, changes] = [performance.now(), null, -1];
  const look = () => {
    const [now, passed] = [document.querySelector(selector).textContent, (performance.now() - began) / 1000];
    [changes, text] = [changes + (now !== text), now];
    passed < seconds ? requestAnimationFrame(look) : done(changes / passed);
  };
  look();
})) && null"""


def milliseconds(page: Page) -> float:
    return float(page.wait_for_function("window.taken", polling=50).json_value())


@contextmanager
def until_every_stop_has_a_board(page: Page, slider: str) -> Iterator[None]:
    missing: list[set[str]] = []

    def note(response: Response) -> None:
        if f"/{slider}?" in response.url:
            with suppress(Error):  # the page has gone
                head = json.loads(response.body().partition(b"\n")[0])
                left = missing[-1] if missing else set(head["values"])
                if head["state"] != "busy":
                    missing.append(left - {board[0] for board in head["boards"]} if head["state"] == "more" else set())

    page.on("response", note)
    yield
    deadline = time.monotonic() + 60
    while (not missing or missing[-1]) and time.monotonic() < deadline:
        page.wait_for_timeout(50)
    page.remove_listener("response", note)


def key_to_chart(tab: Tab, slider: str, pause: float = 0.6) -> float:
    """The median milliseconds from a key to the frame that shows its result."""
    thumb, times = tab.page.locator(slider), []
    at_left = thumb.evaluate(f"(thumb) => thumb.value - thumb.min < {MOVES} * thumb.step")
    away, back = ("ArrowRight", "ArrowLeft") if at_left else ("ArrowLeft", "ArrowRight")
    for key in [away] * MOVES + [back] * MOVES:
        time.sleep(pause)
        thumb.press(key)
        times.append(milliseconds(tab.page))
        tab.page.wait_for_selector(".stage.ahead", state="detached")
    return median(times)


def drag(tab: Tab, slider: str, stops: int) -> tuple[int, int]:
    """The stops passed and the redraws, along the whole track and back.

    Chromium makes the gesture itself. Playwright's mouse waits for an answer to each move, as a hand does not.
    """
    thumb, devtools = tab.slider(slider).locator("xpath=../.."), tab.context.new_cdp_session(tab.page)
    width, counts = thumb.locator("xpath=..").bounding_box()["width"], []
    tab.slider(slider).press("Home")
    for direction in (1, -1):
        time.sleep(1)
        grip = thumb.bounding_box()
        start = {"x": grip["x"] + grip["width"] / 2, "y": grip["y"] + grip["height"] / 2}
        tab.slider(slider).evaluate(COUNT)
        speed = round(width * STOPS_A_SECOND / (stops - 1))
        sweep = {"xDistance": direction * width, "speed": speed, "gestureSourceType": "touch"}
        devtools.send("Input.synthesizeScrollGesture", start | sweep)
        counts.append(tab.page.evaluate("counted()"))
    passed, redraws = map(sum, zip(*counts, strict=True))
    return passed, redraws


def playback_rate(tab: Tab, button: str, selector: str, seconds: float) -> float:
    tab.open("gates", sequence="c" + "." * 98 + "?")
    tab.page.get_by_label("Speed").select_option("fast")
    tab.page.emulate_media(reduced_motion="no-preference")
    tab.button(button).click()
    tab.page.evaluate(RATE, [selector, seconds])
    rate = float(tab.page.evaluate("rate"))
    tab.page.emulate_media(reduced_motion="reduce")
    return rate


def report(name: str, value: float, unit: str, most: float | None = None, least: float | None = None) -> bool:
    held = (most is None or value <= most) and (least is None or value >= least)
    target = f"at most {most}" if most else f"at least {least}" if least else ""
    print(f"{name:<60}{value:>7.0f} {unit:<4} {target}{'' if held else '  MISSED'}", flush=True)
    return held


def plain_page(script: str) -> AbstractContextManager[Server]:
    """A server of a baseline page in this folder, with nothing of rnnviz around it."""
    local = {"STREAMLIT_SERVER_ADDRESS": "127.0.0.1", "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false"}
    command = (sys.executable, "-m", "streamlit", "run", script, "--server.port")
    return serving(command, Path(__file__).parent, warm=False, **local)


def timed_tab(browser: Browser, server: Server) -> Tab:
    tab = Tab(browser, server.url)
    tab.page.add_init_script(STOPWATCH)
    return tab


def open_at_slider(tab: Tab, lesson: str, slider: str, **query: object) -> float:
    """Opens a view and points at a slider. Returns the seconds from then until each stop has a board."""
    with until_every_stop_has_a_board(tab.page, slider):
        tab.visit(lesson, **query)
        began = time.monotonic()
        tab.slider(slider).focus()
    return time.monotonic() - began


def keys(browser: Browser, tab: Tab, lessons: Sequence[str]) -> Iterator[bool]:
    with plain_page("plain_chart.py") as server:
        plain = timed_tab(browser, server)
        milliseconds(plain.go("").page)
        report("Baseline: key to st.plotly_chart", key_to_chart(plain, "input[type=range]"), "ms")
        plain.context.close()
    for lesson in (lesson for lesson in lessons if lesson in CORE):
        scenes = (Scene.read(lesson, {"view": view})[0] for view in views_of(lesson).VIEWS)
        scene = next(filter(likeliest_slider, scenes))
        slider = likeliest_slider(scene)
        open_at_slider(tab, lesson, slider, **scene.content.query())
        taken = key_to_chart(tab, f".st-key-control-{slider} input[type=range]")
        yield report(f"{lesson}: key on {slider} to paint", taken, "ms", 100)


def loaded(browser: Browser, tab: Tab, lessons: Sequence[str]) -> Iterator[bool]:
    """Nothing is at hand to begin with, and the first key does not wait for it."""
    others = [Tab(browser, tab.url).go(lesson, **query) for lesson, query in LONG_RUNS]
    for other in others:
        other.page.wait_for_selector(".stage:is([data-state=running], [data-state=more])")
    tab.visit("scalar", steps=37)
    taken = key_to_chart(tab, ".st-key-control-w input[type=range]")
    yield report("scalar: key to paint, beside five long runs", taken, "ms", 250)
    report("  a new slider's stops, all in", 1000 * open_at_slider(tab, "scalar", "w", steps=38), "ms")
    running = sum(other.page.locator(".stage").get_attribute("data-state") != "done" for other in others)
    yield report("  long runs still going", running, "", least=len(others))
    for other in others:
        other.context.close()


def drags(browser: Browser, tab: Tab, lessons: Sequence[str]) -> Iterator[bool]:
    for lesson, view, slider in (each for each in DRAGS if each[0] in lessons):
        waited = open_at_slider(tab, lesson, slider, view=view)
        passed, redraws = drag(tab, slider, len(spelled_stops(Scene.opening(lesson).settings.specs()[slider])))
        name = f"{lesson}, {view}, {slider} (ready in {waited:.1f} s)"
        yield report(f"{name}: {redraws} of {passed}", 100 * redraws / passed, "%", least=95)


def links(browser: Browser, tab: Tab, lessons: Sequence[str]) -> Iterator[bool]:
    tab.open("scalar")
    tab.page.get_by_test_id("stTopNavSection").filter(has_text="LSTM").click()
    tab.page.get_by_role("menuitem", name=LESSONS["gates"].label, exact=True).press("Enter")
    yield report("gates: from its link to the first picture", milliseconds(tab.page), "ms", 1000)
    report("gates: a whole page load", milliseconds(tab.go("gates").page), "ms")


def playback(browser: Browser, tab: Tab, lessons: Sequence[str]) -> Iterator[bool]:
    rate = playback_rate(tab, "Play", "[data-panel=diagram] h2", 2)
    yield report("gates: playing the steps", rate, "fps", least=20)
    rate = playback_rate(tab, "Replay training", ".age", 0.8)
    yield report("gates: replaying the training", rate, "fps", least=20)


def main() -> int:
    parts = {part.__name__: part for part in (drags, keys, links, playback, loaded)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=[[], *parts], metavar="PART")
    parser.add_argument("--lesson", nargs="+", choices=LESSONS, default=[*LESSONS], metavar="NAME")
    arguments = parser.parse_args()
    # With nothing prepared, the server starts at once, and the time until a slider is ready is that of a new setting.
    with chromium() as browser, serving(RNNVIZ_PREPARE="off") as server:
        tab = timed_tab(browser, server)
        held = [each for name in arguments.parts or parts for each in parts[name](browser, tab, arguments.lesson)]
        memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
        held.append(report("Server memory after all of this", memory, "MB", 700))
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
