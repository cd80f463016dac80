"""A new user's first minutes: clone, run the README's first command, and move a slider in each core lesson.

    python -m benchmarks.fresh_clone

It clones what is committed, installs into a new environment, and starts with no compiled kernels. `BROWSER` names a
shell script that records the address, which Chromium then opens. Each chart is compared with what this checkout
computes. Exits with 1 if anything fails.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.browser import report
from tests.browser.tab import Tab, computed
from tests.every_lesson import main_setting
from tests.servers import ROOT, chromium

CORE_LESSONS = ("scalar", "flow", "clipping", "truncation", "gates")
PATIENCE_SECONDS = 1200
OWN_SETTINGS = ("RNNVIZ_", "STREAMLIT_", "PYTHON", "VIRTUAL_ENV")
MOVED = "([name, before]) => new URL(location).searchParams.get(name) !== before"


@contextmanager
def started_from_a_clone(folder: Path) -> Iterator[str]:
    """The address that the first command in the README gave to the browser."""
    clone, recorder, opened, log_file = (folder / name for name in ("rnnviz", "browser", "opened", "log"))
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    command = re.findall(r"```\n([^#\n]+)", (clone / "README.md").read_text("utf-8"))[0].split()
    assert command[0] == "python", command
    recorder.write_text(f'#!/bin/sh\necho "$1" >> "{opened}"\n')
    recorder.chmod(0o755)
    opened.touch()
    desktop = {"DISPLAY": ":99", "BROWSER": str(recorder), "NUMBA_CACHE_DIR": str(folder / "kernels")}
    environment = {name: value for name, value in os.environ.items() if not name.startswith(OWN_SETTINGS)} | desktop
    with log_file.open("wb") as log:
        line = [sys._base_executable, *command[1:]]  # the Python that has none of our packages
        process = subprocess.Popen(line, cwd=clone, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not opened.read_text():
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"No browser was opened:\n{log_file.read_text('utf-8', 'replace')}")
            time.sleep(0.1)
        (torch,) = clone.glob(".venv/lib/*/site-packages/torch-*.dist-info")
        print(f"`{' '.join(command)}` installed {torch.stem}, and opened {opened.read_text().strip()}", flush=True)
        yield opened.read_text().strip()
    finally:
        process.terminate()
        process.wait()


def answers_its_slider(tab: Tab, home: str, lesson: str) -> bool:
    """Follow the home page's link, and then move the main slider of the lesson's experiment by one stop."""
    began, setting = time.monotonic(), main_setting(lesson)
    tab.page.goto(home)
    tab.page.locator(f'.st-key-route a[href$="{lesson}"]').click()
    tab.page.wait_for_selector(f'.stage[data-view^="{lesson}-"]')
    before = tab.settle().visit(lesson).plotted()
    report(f"{lesson}: from the home page to its finished charts", 1000 * (time.monotonic() - began), "ms")

    began, value = time.monotonic(), tab.query.get(setting)
    tab.slider(setting).press("ArrowLeft")
    tab.page.wait_for_function(MOVED, arg=[setting, value])
    after = tab.settle(**{setting: tab.query[setting]}).plotted()
    report(f"{lesson}: {setting} moved to {tab.query[setting]}", 1000 * (time.monotonic() - began), "ms")
    return bool(before != after == computed(lesson, **tab.query))


def main() -> int:
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, started_from_a_clone(Path(folder)) as home, chromium() as browser:
        report("From the clone to the browser", time.monotonic() - began, "s")
        tab = Tab(browser, home.rstrip("/"))
        tab.context.set_default_timeout(1000 * PATIENCE_SECONDS)  # the first lesson that trains waits for the compiler
        failed = [lesson for lesson in CORE_LESSONS if not answers_its_slider(tab, home, lesson)]
    problems = [f"{lesson} did not show what was computed." for lesson in failed]
    problems += [fault for fault in tab.faults if not re.match(r"asked (http|ws)://localhost:", fault)]
    print("\n".join(problems) or f"All {len(CORE_LESSONS)} lessons answered their sliders with the computed charts.")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
