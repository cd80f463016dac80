import os

import pytest

from tests.servers import browser_path, chromium, serving


@pytest.fixture(scope="session")
def server():
    with serving() as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    if not browser_path():
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("Browser tests need Chromium, Chrome or Edge on PATH, or its path in CHROMIUM.")
    with chromium() as running:
        yield running
