"""How soon the next step is painted in presenter mode.

    python -m benchmarks.lecture [--lecture NAME] [--pause SECONDS] [--url URL]

It presses the clicker through a whole lecture in Chromium, on a server with no result cached, and rests at each step as
a hurried lecturer would. A time runs from the key to the end of the frame that shows the finished step. The baseline
is the Next button on the page of `scalar`, which goes through Streamlit. Exits with 1 if a step misses its target.
"""

import argparse
import sys
import time
from contextlib import nullcontext
from statistics import median

from benchmarks.browser import report
from rnnviz.lectures.guides import guide_of
from tests.browser.player import PlayerTab
from tests.browser.tab import Tab
from tests.servers import chromium, serving

TARGET_MS = 300
# `shown` gives a text for the finished step, and nothing while there is none.
STOPWATCH = """(shown) => addEventListener("keydown", ({ timeStamp }) => {
  const before = shown();
  window.taken = new Promise((done) => {
    const look = () => ([before, undefined].includes(shown()) ? requestAnimationFrame(look)
      : setTimeout(() => done(performance.now() - timeStamp)));
    requestAnimationFrame(look);
  });
}, true)"""
PLAYER = """() => { const at = document.querySelector('.slide, .lecture:has(.stage[data-state="done"])')?.dataset;
  return at && at.step + at.veiled; }"""
LESSON = """() => document.querySelector('.stage[data-state="done"]:not(.stale)')?.dataset.guide"""


def press(tab: Tab, pause: float) -> float:
    time.sleep(pause)
    tab.page.keyboard.press("PageDown")
    return float(tab.page.evaluate("window.taken"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lecture", default="75-minutes")
    parser.add_argument("--pause", type=float, default=1.5)
    parser.add_argument("--url", help="a running server of yours, such as a container")
    given = parser.parse_args()
    with chromium() as browser, nullcontext() if given.url else serving(RNNVIZ_PREPARE="off") as server:
        url = given.url or server.url
        player, times = PlayerTab(browser, f"{url}/lecture"), {}
        player.context.add_init_script(f"({STOPWATCH})({PLAYER})")
        player.play(f"lecture={given.lecture}&present=1")
        while player.button("Next").count() == 0 or player.button("Next").is_enabled():
            taken = press(player, given.pause)
            times[player.page.evaluate(PLAYER)] = taken
        lesson = Tab(browser, url)
        lesson.context.add_init_script(f"({STOPWATCH})({LESSON})")
        lesson.open("scalar", present=1)
        baseline = [press(lesson, given.pause) for _ in guide_of("scalar").steps[1:]]
    slowest = max(times, key=times.__getitem__)
    report("Baseline: Next on scalar's own page, median", median(baseline), "ms")
    report(f"{len(times)} presses, median", median(times.values()), "ms")
    print("Console errors and requests to other hosts:", player.faults or "none")
    held = report(f"The slowest, at step {slowest.rstrip('truefals')}", times[slowest], "ms", TARGET_MS)
    return int(not held or bool(player.faults))


if __name__ == "__main__":
    sys.exit(main())
