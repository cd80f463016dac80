import sys

import pytest
from playwright.sync_api import expect

from tests.servers import browser_path, chromium, lacking, serving

expect.set_options(timeout=30_000)


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which a process that is spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def server():
    with serving(RNNVIZ_PREPARE="off") as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    if not browser_path():
        lacking("Browser tests need Chromium, Chrome or Edge on PATH, or its path in CHROMIUM.")
    with chromium() as running:
        yield running
