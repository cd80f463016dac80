import pytest

from tests.browser.tab import Tab


@pytest.fixture
def new_tab(browser, server):
    """Every test also checks that its tabs logged no error and asked nothing of another host."""
    tabs = []

    def make(url=server.url, **options):
        tabs.append(Tab(browser, url, **options))
        return tabs[-1]

    yield make
    for each in tabs:
        each.context.close()
    assert [fault for each in tabs for fault in each.faults] == []


@pytest.fixture
def tab(new_tab):
    return new_tab()
