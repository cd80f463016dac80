"""Published sites in Chromium, from disk and from a web server."""

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import rnnviz
from rnnviz.lectures.reading import read_lecture
from rnnviz.publishing.site import publish_lecture, publish_lessons
from tests.browser.tab import SETTLED, Tab
from tests.every_lesson import board_of, charts_of, numbers_of
from tests.publishing.sites import hosted, lectures_of

LECTURE = """# A `</title>` lecture

## One weight </script><script>document.title = "ran"</script>
/scalar?view=distance&w=0.5&steps=20

The gradient vanishes. See [the flow](/flow?steps=9) and [the handout](handout.html).

## The gate
/flow?view=verdict&steps=30

## Clipping
/clipping?view=training&updates=20&seeds=1&steps=10

## Truncation
/truncation?view=training&updates=20&seeds=1

## Playback
/unrolling?view=passes&steps=3

## Typing
/ctc?view=collapse#frames

## Two at once
/cost?view=cache

- [ ] It stays the same
- [x] It grows
"""


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    out = tmp_path_factory.mktemp("sites") / "week #13 é"
    publish_lecture(read_lecture(LECTURE), out)
    return out


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    out = tmp_path_factory.mktemp("sites")
    publish_lessons(out, ["scalar", "cost"])
    return out


class SiteTab(Tab):
    def at(self, site, address=""):
        self.page.goto(f"{(site / 'index.html').as_uri()}#{address}")
        return self.settled()

    def settled(self, step=None, **settings):
        if step:
            expect(self.page.locator(".lecture")).to_have_attribute("data-step", str(step))
        self.page.wait_for_function(SETTLED, arg=settings)
        return self

    def move(self, step, name, value):
        stops = next(control["stops"] for control in step["controls"] if control["name"] == name)
        self.page.locator(f"[data-control={name}] input").fill(str(stops.index(value)))
        return self.settled(**{name: value})


@pytest.fixture
def tab(browser):
    tab = SiteTab(browser, "")
    yield tab
    tab.context.close()
    assert tab.faults == []


def smoothed(runs, average):
    """The start of a training curve, which is smoothed over ten updates or more."""
    return [average(runs[0][:count]) for count in range(1, 6)]


@pytest.mark.parametrize(
    ("number", "name", "value", "panel", "trace", "expected"),
    [
        (1, "w", "-1.35", "gradient", 0, lambda result: result.log10_gradient),
        (1, "steps", "200", "gradient", 0, lambda result: result.log10_gradient),
        (2, "forget_bias", "4.5", "gradient", 2, lambda result: result.log10_input_gradient[::-1]),
        (3, "clip", "0.1", "clipped", 0, lambda result: smoothed(result.loss, np.median)),
        (4, "window", "12", "accuracy", 0, lambda result: smoothed(result.accuracy, np.mean)),
    ],
)
def test_a_slider_shows_the_numbers_of_run(lecture, tab, number, name, value, panel, trace, expected):
    step = lectures_of(lecture)[""]["steps"][number - 1]
    plotted = tab.at(lecture, f"step={number}").move(step, name, value).plotted()
    query = step["query"] | {name: value}
    wanted = expected(rnnviz.run(step["lesson"], **{key: each for key, each in query.items() if key != "view"}))
    assert plotted[panel][trace]["y"][: len(wanted)] == pytest.approx(wanted, rel=1e-12)
    charts = charts_of(board_of(step["lesson"], **query))
    assert plotted == {key: numbers_of(chart["data"]) for key, chart in charts.items()}


def test_the_clicker_walks_a_hosted_lecture_and_its_text_stays_text(lecture, tab):
    with hosted(lecture) as address:
        tab.page.goto(f"{address}#present=1")
        expect(tab.settled(1).page.locator(".card h2")).to_contain_text("</script><script>")
        assert tab.page.title().endswith("A </title> lecture")
        for step in range(2, 8):
            tab.page.keyboard.press("PageDown")
            tab.settled(step)
        expect(tab.page.locator(".lecture")).to_have_attribute("data-veiled", "true")
        tab.page.keyboard.press("PageDown")
        expect(tab.page.locator(".sentence")).to_contain_text("ttention")


def test_a_second_slider_combines_with_the_first_or_says_that_it_put_it_back(lecture, tab):
    steps = lectures_of(lecture)[""]["steps"]
    tab.at(lecture).move(steps[0], "w", "2").move(steps[0], "steps", "7").settled(w="0.5")
    expect(tab.page.locator(".status")).to_contain_text("Weight w")
    length, width = (control["stops"][1] for control in steps[6]["controls"])
    tab.at(lecture, "step=7").settled(7).move(steps[6], "steps", length).move(steps[6], "hidden", width)
    tab.settled(steps=length, hidden=width)


def test_what_needs_the_app_says_how_to_run_it(lecture, tab):
    message = tab.page.locator(".message")
    tab.at(lecture, "step=6").page.locator("[data-control=frames] button").click()
    expect(message).to_contain_text("python run.py")
    tab.at(lecture, "step=5").settled(5)
    expect(message).to_be_hidden()
    tab.page.locator("[data-pick]").first.dispatch_event("click")
    expect(message).to_be_visible()
    tab.at(lecture, "step=1").page.get_by_role("link", name="the flow").click()
    expect(tab.page.locator("dialog")).to_contain_text("python run.py")


def test_a_link_to_a_file_beside_the_site_opens_it(lecture, tab):
    (lecture / "handout.html").write_text("<p>Handout")
    with tab.at(lecture).context.expect_page() as opened:
        tab.page.get_by_role("link", name="the handout").click()
    expect(opened.value.locator("p")).to_have_text("Handout")


def test_playback_and_the_glossary_work(lecture, tab):
    tab.at(lecture).page.locator(".card .term").first.click()
    expect(tab.page.locator(".definition")).to_be_visible()
    sentence = tab.at(lecture, "step=5").settled(5).page.locator(".sentence")
    before = sentence.text_content()
    tab.page.locator(".film").get_by_role("button", name="Play").click()
    expect(sentence).not_to_have_text(before)


def test_a_file_that_did_not_arrive_can_be_tried_again(lecture, tab):
    file = next(iter(lectures_of(lecture)[""]["steps"][0]["files"]))
    with hosted(lecture) as address:
        tab.page.route(f"**/{file}", lambda route: route.abort())
        tab.page.goto(address)
        expect(tab.page.locator(".message")).to_contain_text("could not be loaded")
        tab.page.unroute_all()
        tab.button("Try again").click()
        tab.settled(1).faults.clear()


@pytest.mark.parametrize("width", [1280, 390])
def test_the_home_page_leads_through_the_guides(lessons, tab, width):
    def fits():
        return tab.page.evaluate("document.documentElement.scrollWidth") <= width

    tab.page.set_viewport_size({"width": width, "height": 800})
    guide = lectures_of(lessons)["scalar"]["steps"]
    tab.at(lessons).move(guide[0], "w", "2")
    expect(tab.page.locator(".sentence")).to_contain_text("32")
    assert fits() and [each["id"] for each in Axe().run(tab.page).response["violations"]] == []
    tab.page.get_by_role("link", name="Start the first lesson").click()
    for step in range(1, len(guide) + 1):
        assert tab.settled(step) and fits()
        tab.page.locator(".guide .primary").click()
    expect(tab.settled(1).page.locator("h1")).to_contain_text("Computational cost")
    assert fits()
    tab.page.get_by_role("link", name="Home").click()
    expect(tab.page.get_by_role("heading", name="The core path")).to_be_visible()


def test_the_licences_of_what_is_copied_are_in_the_site(lessons):
    (licences,) = (lessons / "files").glob("*.txt")
    assert all(name in licences.read_text("utf-8") for name in ("Plotly", "STIX", "Adobe", "OPEN FONT LICENSE"))
