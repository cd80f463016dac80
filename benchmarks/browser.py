"""What a visitor feels: the time from a slider to its chart, frame rates, and the server's memory.

    python -m benchmarks.browser

The baseline is the same change of one chart through `st.plotly_chart`. Exits with 1 if a figure misses its target.
"""

import sys
import time
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Page

from rnnviz.lessons import LESSONS
from rnnviz.serving.stops import slider_values
from tests.browser.tab import Tab
from tests.every_lesson import main_setting, specs_of, view_with
from tests.servers import Server, chromium, serving

MOVES = 5  # to each side
STOPS_A_SECOND = 40  # the least that a drag passes, or the stops would limit its frame rate
TARGETS_MS = {"scalar": 250, "flow": 250, "clipping": 600, "truncation": 600, "gates": 1000}
# Milliseconds from the last key press, or from the navigation, to the end of the frame that shows a first finished run.
STOPWATCH = """
let [began, before] = [0, undefined];
const shown = () => {
  const stage = document.querySelector(".stage");
  if (stage) return ["more", "done"].includes(stage.dataset.state) ? stage.dataset.view + stage.dataset.query : before;
  return document.querySelector(".js-plotly-plot")?.data?.[0].name;
};
addEventListener("keydown", () => ([began, before, window.taken] = [performance.now(), shown(), 0]), true);
const look = () => {
  if (shown() !== undefined && shown() !== before) {
    before = shown();
    setTimeout(() => (window.taken = performance.now() - began));
  }
  requestAnimationFrame(look);
};
look();
"""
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


def key_to_chart(tab: Tab, slider: str) -> float:
    """The median over the values on both sides of the default, each seen for the first time."""
    thumb, times = tab.page.locator(slider), []
    for key, back in (("ArrowLeft", "ArrowRight"), ("ArrowRight", "ArrowLeft")):
        for move, pressed in enumerate([key] * MOVES + [back] * MOVES):
            time.sleep(2 if move < MOVES else 0.3)  # as a lecturer pauses
            thumb.press(pressed)
            taken = milliseconds(tab.page)
            times += [taken] * (move < MOVES)
    return median(times)


def drag_rate(tab: Tab, lesson: str, setting: str) -> float:
    """The median of five sweeps, each from end to end in a second, or sooner if the slider has few stops.

    Chromium makes the gesture itself. Playwright's mouse waits for an answer to each move, as a hand does not.
    """
    with tab.page.expect_response(f"**/stops/{lesson}/{setting}?*"):
        tab.open(lesson, view=view_with(lesson, setting))
    thumb, devtools, rates = tab.slider(setting).locator("xpath=../.."), tab.context.new_cdp_session(tab.page), []
    width = thumb.locator("xpath=..").bounding_box()["width"]
    seconds = min(1, (len(slider_values(specs_of(lesson)[setting])) - 1) / STOPS_A_SECOND)
    watch = f"() => ({RATE})(['.sentence', {0.9 * seconds}])"
    tab.slider(setting).press("Home")
    for direction in (1, -1, 1, -1, 1):
        time.sleep(2)
        grip = thumb.bounding_box()
        start = {"x": grip["x"] + grip["width"] / 2, "y": grip["y"] + grip["height"] / 2}
        tab.page.evaluate(f"addEventListener('pointermove', {watch}, {{ once: true }})")
        sweep = {"xDistance": direction * width, "speed": round(width / seconds), "gestureSourceType": "touch"}
        devtools.send("Input.synthesizeScrollGesture", start | sweep)
        rates.append(float(tab.page.evaluate("rate")))
    return median(rates)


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
    print(f"{name:<52}{value:>7.0f} {unit:<5}{target}{'' if held else '  MISSED'}", flush=True)
    return held


def plain_page(script: str) -> AbstractContextManager[Server]:
    """A server of a baseline page in this folder, with nothing of rnnviz around it."""
    local = {"STREAMLIT_SERVER_ADDRESS": "127.0.0.1", "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false"}
    command = (sys.executable, "-m", "streamlit", "run", script, "--server.port")
    return serving(command, Path(__file__).parent, warm=False, **local)


def main() -> int:
    held = []
    with chromium() as browser:
        with plain_page("plain_chart.py") as server:
            tab = Tab(browser, server.url)
            tab.page.add_init_script(STOPWATCH)
            milliseconds(tab.go("").page)
            report("Baseline: slider to st.plotly_chart", key_to_chart(tab, "input[type=range]"), "ms")
            tab.context.close()
        with serving() as server:
            tab = Tab(browser, server.url)
            tab.page.add_init_script(STOPWATCH)
            for lesson in TARGETS_MS:
                tab.open(lesson)
                slider = f".st-key-control-{main_setting(lesson)} input[type=range]"
                taken = key_to_chart(tab, slider)
                held.append(report(f"{lesson}: slider to first finished result", taken, "ms", TARGETS_MS[lesson]))
            tab.open("scalar")
            tab.page.get_by_test_id("stTopNavSection").filter(has_text="LSTM").click()
            tab.page.get_by_role("menuitem", name=LESSONS["gates"].label, exact=True).press("Enter")
            held.append(report("gates: from its link to the first picture", milliseconds(tab.page), "ms", 1000))
            report("gates: a whole page load", milliseconds(tab.go("gates").page), "ms")
            for lesson in LESSONS.values():
                for setting in lesson.live[:2]:
                    rate = drag_rate(tab, lesson.name, setting)
                    held.append(report(f"{lesson.name}: dragging {setting}", rate, "fps", least=20))
            rate = playback_rate(tab, "Play", "[data-panel=diagram] h2", 2)
            held.append(report("gates: playing the steps", rate, "fps", least=20))
            rate = playback_rate(tab, "Replay training", ".age", 0.8)
            held.append(report("gates: replaying the training", rate, "fps", least=20))
            memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
            held.append(report("Server memory after all of this", memory, "MB", 700))
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
