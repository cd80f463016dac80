import pytest
from playwright.sync_api import expect

from rnnviz.lessons import LESSONS
from tests.browser.guides import come_to_rest
from tests.every_lesson import SAMPLE, brief

TIMELINE = sorted((each for each in LESSONS.values() if each.paper), key=lambda each: each.paper.year)
TICK_SIZE = "() => parseFloat(document.querySelector('.ytick text').style.fontSize)"


def test_the_home_pages_picture_follows_its_slider(tab):
    sentence = tab.go("").settle().page.locator(".sentence")
    before = sentence.inner_text()
    assert tab.bottom(".st-key-route h3 >> nth=0") < 720
    tab.grab("w")(0.9)
    expect(sentence).not_to_have_text(before)
    tab.page.mouse.up()
    tab.page.wait_for_function("() => !document.querySelector('.stage').dataset.query.includes('w=0.5')")


def test_the_home_page_leads_to_every_lesson_in_order(tab):
    links = tab.go("").page.locator(":is(.st-key-route, .st-key-further) a")
    expect(links).to_have_count(len(LESSONS))
    assert links.evaluate_all("(links) => links.map((link) => link.href)") == [f"{tab.url}/{name}" for name in LESSONS]
    links.nth(0).click()
    expect(tab.page.locator(".card h2")).to_contain_text("Step 1")
    assert tab.settle().lesson == list(LESSONS)[0]
    tab.page.go_back()
    expect(links).to_have_count(len(LESSONS))

    entries = tab.page.locator(".st-key-timeline a")
    expect(entries).to_have_count(2 * len(TIMELINE))
    targets = entries.evaluate_all("(links) => links.map((link) => link.href)")
    assert targets == [url for each in TIMELINE for url in (f"{tab.url}/{each.name}", each.paper.url)]

    tab.page.get_by_test_id("stTopNavSection").filter(has_text="Gradients").click()
    tab.page.get_by_role("menuitem", name=LESSONS["scalar"].label, exact=True).click()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text(LESSONS["scalar"].title)


@pytest.mark.parametrize("lesson", SAMPLE)
def test_presenter_mode_grows_the_type_and_fills_the_projector(tab, lesson):
    page = tab.open(lesson, **brief(lesson)).page
    size = page.evaluate(TICK_SIZE)
    page.get_by_text("Present", exact=True).click()
    page.wait_for_selector(".stage[data-present=true]")
    tab.settle()
    for width, height in ((1280, 720), (1920, 1080)):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(f"({TICK_SIZE})() > {1.2 * size}")
        page.wait_for_function(f"document.querySelector('.board').getBoundingClientRect().bottom > {0.95 * height}")
        come_to_rest(page)
        size, board = page.evaluate(TICK_SIZE), page.locator(".board").bounding_box()
        assert tab.bottom(".sentence") <= height
        assert board["width"] > 0.93 * width and board["height"] > 0.6 * height
    assert tab.query["present"] == "1"
    expect(page.get_by_text("The code")).to_be_hidden()
    expect(tab.button("More")).to_be_hidden()


def test_charts_follow_a_change_of_theme(tab):
    page = tab.open("scalar").page
    ink = "document.querySelector('.ytick text').style.fill.match(/\\d+/)[0]"
    assert int(page.evaluate(ink)) < 60
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(f"{ink} > 200")
    paper = page.evaluate("document.querySelector('.main-svg').style.background")
    assert paper == page.evaluate("getComputedStyle(document.querySelector('.stApp')).backgroundColor")
