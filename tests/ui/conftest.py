import pytest


@pytest.fixture(autouse=True)
def page_without_the_menu(monkeypatch):
    """These tests run one page alone, so Streamlit knows of no other to link to. The browser tests follow the links."""
    monkeypatch.setattr("streamlit.page_link", lambda page, label: None)
