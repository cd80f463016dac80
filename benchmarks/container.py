"""Time a container from its start to the first chart in Chromium, and from SIGTERM in mid-run to its end.

    python -m benchmarks.container -- docker run --rm --read-only -p 127.0.0.1:8501:8501 rnnviz

The command must stay in the foreground and pass SIGTERM on, as `docker run` does. Exits with 1 on a miss.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path

from playwright.sync_api import Browser

from tests.servers import Server, chromium

LESSONS = ("scalar", "flow", "clipping")  # needing no kernels, torch, and the training kernels
LONG_RUN = "clipping?steps=200&updates=10000&cell=lstm"
FIRST_CHART_LIMIT, STOP_LIMIT = 10.0, 5.0  # seconds; the second is the grace period in deploy/


def answers(server: Server) -> bool:
    try:
        return bool(server.status())
    except (OSError, HTTPException):  # an engine's port forwarder accepts connections before the server does
        return False


def trial(browser: Browser, command: Sequence[str], url: str, lesson: str) -> dict[str, float]:
    """Seconds to each event, in one life of the container."""
    with browser.new_context() as context, tempfile.NamedTemporaryFile() as log:
        page, seconds = context.new_page(), {}
        page.set_default_timeout(180_000)
        started = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        server = Server(url, process, Path(log.name))
        try:
            while not answers(server):
                if process.poll() is not None or time.perf_counter() > started + 180:
                    sys.exit(f"Nothing answered at {url}:\n{server.log()}")
                time.sleep(0.05)
            seconds["answers"] = time.perf_counter() - started
            page.goto(f"{url}/{lesson}")
            page.wait_for_selector(".stage .panels :is(.trace, .drawing svg)", state="attached")
            seconds["first chart"] = time.perf_counter() - started
            page.wait_for_selector(".stage[data-state=done]")
            seconds["all runs in"] = time.perf_counter() - started

            page.goto(f"{url}/{LONG_RUN}")
            page.wait_for_selector(".stage[data-state=running] .js-plotly-plot")
            signalled = time.perf_counter()
            process.terminate()
            process.wait(60)
            seconds["stop"] = time.perf_counter() - signalled
            if answers(server):
                sys.exit("The command ended, but the server still answers. Stop the container yourself.")
        finally:
            process.terminate()
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", default="http://127.0.0.1:8501", help="where the command serves the app")
    parser.add_argument("--starts", type=int, default=3, help="for each lesson")
    parser.add_argument("--lesson", action="append", help=f"default: {', '.join(LESSONS)}")
    parser.add_argument("command", nargs="+")
    given = parser.parse_args()
    missed = False
    with chromium() as browser:
        for lesson in given.lesson or LESSONS:
            trials = [trial(browser, given.command, given.url.rstrip("/"), lesson) for _ in range(given.starts)]
            times = {event: [each[event] for each in trials] for event in trials[0]}
            cells = (
                f"{event} {statistics.median(each):.1f} s (worst {max(each):.1f})" for event, each in times.items()
            )
            print(f"{lesson:<10}", ", ".join(cells), flush=True)
            missed |= max(times["first chart"]) > FIRST_CHART_LIMIT or max(times["stop"]) > STOP_LIMIT
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
