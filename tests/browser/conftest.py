"""Every test also checks that its tabs logged no error and asked nothing of another host."""

import pytest

from tests.browser.tab import Tab


@pytest.fixture(scope="session")
def lasting_tab(browser, server):
    """With an empty cache a page takes three times as long to load, so the tests share one tab."""
    tab = Tab(browser, server.url)
    yield tab
    tab.context.close()


@pytest.fixture
def tab(lasting_tab):
    yield lasting_tab
    faults, lasting_tab.faults[:] = list(lasting_tab.faults), []
    lasting_tab.context.set_offline(False)
    lasting_tab.page.mouse.move(0, 0)  # over a slider, it would have the next page's stops computed
    lasting_tab.page.set_viewport_size({"width": 1280, "height": 720})
    lasting_tab.page.emulate_media(color_scheme="light", reduced_motion="reduce")
    assert faults == []


@pytest.fixture
def new_tab(browser, server):
    tabs = []

    def make(url=server.url, **options):
        tabs.append(Tab(browser, url, **options))
        return tabs[-1]

    yield make
    for each in tabs:
        each.context.close()
    assert [fault for each in tabs for fault in each.faults] == []
