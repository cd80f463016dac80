"""A series through the workbench page, at its default settings: does it beat the last value, and how soon?

    python -m benchmarks.workbench sunspots.csv

The file has one column of values. Each seed is timed from the choice of the file to the finished board, with its
three runs. The error is that of the seed's own run, as the page prints it. Exits with 1 if a figure misses its target.
"""

import sys
import time
from pathlib import Path

from benchmarks.browser import report
from tests.browser.tab import Tab
from tests.servers import chromium, serving

SEEDS = 10


def trial(tab: Tab, file: Path, seed: int) -> tuple[float, float, float]:
    """The seconds taken, the held-out error, and the last value's."""
    tab.open("workbench", source="data", seed=seed).open_files()
    began = time.perf_counter()
    tab.upload("data", file.name, file.read_bytes())
    tab.page.wait_for_selector("[data-panel=loss]")
    tab.settle()
    seconds = time.perf_counter() - began
    error = tab.page.locator(".worked math").last.inner_text().replace("\n", "").lstrip("=")
    baseline = tab.page.locator(".sentence b").nth(1).inner_text()
    return seconds, float(error.replace(",", "")), float(baseline.replace(",", ""))


def main(file: Path) -> int:
    wins, times = 0, []
    with chromium() as browser, serving() as server:
        tab = Tab(browser, server.url)
        for seed in range(SEEDS):
            seconds, error, baseline = trial(tab, file, seed)
            print(f"Seed {seed}: {error:g} against {baseline:g}, in {seconds:.1f} s", flush=True)
            wins, times = wins + (error < baseline), [*times, seconds]
    beaten = report(f"Seeds of {SEEDS} that beat the last value", wins, "", least=8)
    soon = report("From the file to the finished board, at worst", 1000 * max(times), "ms", most=10_000)
    return int(not (beaten and soon))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if sys.argv[1:] else __doc__)
