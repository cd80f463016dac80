"""Every test runs in both engines, on plain HTTP, and also checks that the page logged no error."""

import sys

import pytest

from tests.engines import launch
from tests.engines.window import Window
from tests.servers import serving


@pytest.fixture(scope="module")
def plain_http():
    """The app's address. Browsers trust 127.0.0.1 as if it had HTTPS, but not the same address written for IPv6."""
    with serving((sys.executable, "-m", "tests.engines.watched", "--port"), warm=False, RNNVIZ_PREPARE="off") as server:
        yield server.url.replace("127.0.0.1", "[::ffff:7f00:1]")


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def lasting_window(request, plain_http, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with getattr(launch, request.param)(downloads) as driver:
        yield Window(driver, plain_http, downloads)


@pytest.fixture
def window(lasting_window):
    yield lasting_window
    lasting_window.actions().reset_actions()  # lets go of whatever a failed test held
    assert lasting_window.take_faults() == []
