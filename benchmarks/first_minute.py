"""From starting the server to a lesson's first chart, in a browser with an empty cache.

    python -m benchmarks.first_minute [--cold] [--megabits N] [--baseline FOLDER] [LESSON…]

Each lesson gets a new server. `--cold` gives it no compiled kernels. With `--megabits`, the server is left to load
first, and the page is timed alone over a link of that speed with 40 ms of latency. `--baseline` is another checkout,
which is timed in turn with this one.
"""

import argparse
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser

from tests.servers import ROOT, chromium, serving

CHART = ".stage .panels > *"
BYTES = "performance.getEntries().reduce((sum, each) => sum + (each.transferSize ?? 0), 0)"


def trial(browser: Browser, checkout: Path, lesson: str, cold: bool, megabits: float | None) -> str:
    with browser.new_context() as context, tempfile.TemporaryDirectory() as empty:
        page = context.new_page()
        page.set_default_timeout(180_000)
        settings = {"PYTHONPATH": str(checkout)} | ({"NUMBA_CACHE_DIR": empty} if cold else {})
        if megabits:
            settings["RNNVIZ_PREPARE"] = "off"
            link = {"offline": False, "latency": 40, "downloadThroughput": megabits * 125e3, "uploadThroughput": -1}
            session = context.new_cdp_session(page)
            session.send("Network.enable")
            session.send("Network.emulateNetworkConditions", link)
        started = time.perf_counter()
        with serving(cwd=checkout, warm=bool(megabits), **settings) as server:
            answered = time.perf_counter()
            page.goto(f"{server.url}/{lesson}")
            page.wait_for_selector(CHART)
            drawn = time.perf_counter()
            times = f"server {answered - started:4.1f} s + page {drawn - answered:4.1f} s = {drawn - started:4.1f} s"
            return f"{times}, {page.evaluate(BYTES) / 1e6:.2f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--megabits", type=float)
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("lessons", nargs="*", default=["scalar", "flow", "clipping"])
    given = parser.parse_args()
    checkouts = {"this": ROOT} | ({"baseline": given.baseline.absolute()} if given.baseline else {})
    with chromium() as browser:
        for lesson in given.lessons:
            for name, checkout in checkouts.items():
                print(
                    f"{lesson:<11}{name:<9}", trial(browser, checkout, lesson, given.cold, given.megabits), flush=True
                )


if __name__ == "__main__":
    main()
