"""The published site: the time to write it, its size, its first chart, a drag, and a crowd behind nginx.

    python -m benchmarks.published DIR [publish] [size] [drag] [crowd]

With no part named, it runs all four. `publish` needs a DIR that does not exist yet; the others read the site there.
Exits with 1 if a figure misses its target.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.browser import report
from benchmarks.published_crowd import crowd
from tests.browser.tab import SETTLED, Tab
from tests.publishing.sites import hosted, lectures_of
from tests.servers import RNNVIZ, ROOT, chromium

DRAGGED = [
    ("scalar", "chain", "w"),
    ("scalar", "distance", "steps"),
    ("scalar", "map", "w"),
    ("flow", "verdict", "forget_bias"),
    ("clipping", "training", "clip"),
    ("truncation", "training", "window"),
    ("lstm", "highway", "forget_gate"),
]
FIRST_CHART = """new MutationObserver(() => {
  if (document.querySelector('.stage[data-state="done"]')) window.firstChart ??= performance.now();
}).observe(document, { subtree: true, attributes: true });"""
# All that was asked for by then, also what arrived later.
BYTES = """() => [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
  .filter(({ name, startTime }) => name.startsWith("http") && startTime < firstChart)
  .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0)"""
# Moves the slider by a stop in each frame, to and fro. Gives the frames a second, and those in which the board changed.
DRAG = """(slider, seconds) => new Promise((done) => {
  let [began, frames, drawn, changed, way] = [performance.now(), 0, 0, false, 1];
  const watcher = new MutationObserver(() => (changed ||= !document.querySelector(".stage.stale")));
  watcher.observe(document.querySelector(".board"), { subtree: true, childList: true, attributes: true });
  const move = () => {
    const passed = (performance.now() - began) / 1000;
    [frames, drawn, changed] = [frames + 1, drawn + changed, false];
    if (passed > seconds) return done([frames / passed, drawn / passed]);
    way = slider.value === slider.max ? -1 : slider.value === "0" ? 1 : way;
    slider.valueAsNumber += way;
    slider.dispatchEvent(new Event("input"));
    requestAnimationFrame(move);
  };
  move();
})"""


def publish(site: Path) -> list[bool]:
    def seconds() -> float:
        began = time.perf_counter()
        subprocess.run([*RNNVIZ, "publish", "--out", site], cwd=ROOT, check=True)
        return time.perf_counter() - began

    if site.exists():
        sys.exit(f"{site} exists, so its results would be reused. Name a new folder.")
    return [report("Publishing", seconds(), "s", most=600), report("Publishing again, unchanged", seconds(), "s")]


def size(site: Path) -> list[bool]:
    sizes = [path.stat().st_size for path in site.rglob("*") if path.is_file()]
    met = [report(f"The site, in {len(sizes):,} files", sum(sizes) / 1e6, "MB", most=100)]
    with hosted(site) as address, chromium() as browser:
        for name in ["", *lectures_of(site)]:
            tab = Tab(browser, address)
            tab.page.add_init_script(FIRST_CHART)
            tab.page.goto(f"{address}#lecture={name}", wait_until="networkidle")
            tab.page.wait_for_function(SETTLED, arg={})
            met.append(report(f"Before the first chart: {name or 'home'}", tab.page.evaluate(BYTES) / 1e3, "kB", 1000))
            tab.context.close()
    return met


def drag(site: Path) -> list[bool]:
    met, lectures = [], lectures_of(site)
    with chromium() as browser:
        for lesson, view, name in DRAGGED:
            number = [step["view"] for step in lectures[lesson]["steps"]].index(view) + 1
            tab = Tab(browser, "")
            tab.page.goto(f"{(site / 'index.html').as_uri()}#lecture={lesson}&step={number}")
            tab.page.wait_for_function(SETTLED, arg={})
            if not met:
                idle = tab.page.evaluate(
                    f"({DRAG})(Object.assign(document.createElement('input'), {{type: 'range'}}), 2)"
                )
                report("Baseline: a slider that draws nothing", idle[0], "frames/s")
            slider = tab.page.locator(f"[data-control={name}] input")
            slider.hover()
            tab.page.wait_for_timeout(500)  # as a hand takes to press
            met.append(report(f"Dragging {lesson}, {view}: {name}", slider.evaluate(DRAG, 3)[1], "frames/s", least=50))
            tab.context.close()
    return met


def main() -> int:
    parts = {part.__name__: part for part in (publish, size, drag, crowd)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.published", description=__doc__.splitlines()[0])
    parser.add_argument("site", type=Path, metavar="DIR")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    given = parser.parse_args()
    met = [each for name in given.parts or parts for each in parts[name](given.site.absolute())]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
