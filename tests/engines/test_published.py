"""A published site from disk, in Firefox and WebKit."""

import pytest
from selenium.webdriver import Keys

import rnnviz
from rnnviz.lectures.reading import read_lecture
from rnnviz.publishing.site import publish_lecture
from tests.engines import launch
from tests.engines.window import Window
from tests.servers import ROOT

LECTURE = "## One weight\n/scalar?view=distance&w=0.5&steps=9\n\n$w^T$\n\n## A drawing\n/unrolling?view=update"
ASKED = "() => [...performance.getEntriesByType('resource')].map(({ name }) => name)"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    page = tmp_path_factory.mktemp("site") / "index.html"
    publish_lecture(read_lecture(LECTURE), page.parent)
    watch = (ROOT / "tests" / "engines" / "watch.js").read_text("utf-8")
    page.write_text(page.read_text("utf-8").replace("</title>", f"</title><script>{watch}</script>", 1), "utf-8")
    return page


@pytest.mark.parametrize("engine", ["firefox", "webkit"])
def test_a_site_on_disk_follows_its_slider_and_the_clicker(engine, page, tmp_path):
    with getattr(launch, engine)(tmp_path) as driver:
        window = Window(driver, page.as_uri(), tmp_path)
        window.go(window.url)
        window.settle(w="0.5").find("[data-control=w] input").send_keys(Keys.ARROW_RIGHT)
        plotted = window.settle(w="0.55").plotted()["gradient"][0]["y"]
        assert plotted == rnnviz.run("scalar", w=0.55, steps=9).log10_gradient.tolist()
        window.until(lambda: window.call("() => [...document.fonts].every(({ status }) => status === 'loaded')"))
        window.press(Keys.PAGE_DOWN)
        window.settle(view="update")
        assert [name for name in window.call(ASKED) if not name.startswith(("file:", "data:"))] == []
        assert window.take_faults() == []
