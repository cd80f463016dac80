"""What a browser with an empty cache fetches."""

import gzip
from collections import Counter
from urllib.request import Request

from rnnviz.static_files import FILES
from rnnviz.ui.assets import ASSETS
from tests.servers import fetch

FETCHED = "performance.getEntriesByType('resource').map((each) => each.name).filter((url) => /\\.(js|css)$/.test(url))"


def test_the_page_names_every_script_of_its_first_chart_and_each_is_fetched_once(new_tab):
    """A script that the page does not name is found late, after Streamlit has connected and run the page."""
    tab = new_tab()
    html = tab.page.goto(f"{tab.url}/scalar").text()
    fetched = Counter(tab.settle().page.evaluate(FETCHED))
    assert any(url.endswith("/vendor/plotly.js") for url in fetched)
    assert [url for url in fetched if url.removeprefix(f"{tab.url}/") not in html] == []
    assert [url for url, count in fetched.items() if count > 1] == []


def test_our_files_arrive_whole_with_and_without_gzip(server):
    url = f"{server.url}/{ASSETS}/vendor/plotly.js"
    with fetch(Request(url, headers={"Accept-Encoding": "gzip"})) as packed, fetch(url) as plain:
        assert gzip.decompress(packed.read()) == plain.read() == FILES["vendor/plotly.js"]
        assert "immutable" in packed.headers["Cache-Control"]
