from urllib.parse import urlsplit

import pytest
import segno
from playwright.sync_api import expect

from tests.browser.tab import computed
from tests.every_lesson import SAMPLE, brief, main_setting, other_value
from tests.servers import serving


def shared_texts(tab):
    """The link and the iframe."""
    tab.button("Share").click()
    codes = tab.page.get_by_role("dialog").locator("code:not(p code)")
    expect(codes).to_have_count(2)
    return codes.all_inner_texts()


@pytest.fixture(scope="module")
def fresh():
    with serving(warm=False, RNNVIZ_PREPARE="off") as running:
        yield running


@pytest.mark.parametrize("lesson", SAMPLE)
def test_a_link_opens_the_same_numbers_on_a_freshly_started_server(tab, fresh, lesson):
    name, value = main_setting(lesson), f"{other_value(lesson):g}"
    others = {"seed": "3"} | ({"seeds": "2"} if brief(lesson) else {})
    tab.open(lesson, **others).type_value(name, value)
    plotted = tab.settle(**{name: value}).plotted()
    link, _ = shared_texts(tab)
    expected_code = segno.make_qr(link, error="l").png_data_uri(scale=12, border=4)
    expect(tab.page.get_by_alt_text("A QR code of the link")).to_have_attribute("src", expected_code)
    tab.page.goto(urlsplit(link)._replace(netloc=urlsplit(fresh.url).netloc).geturl())
    assert tab.settle().query == {name: value, **others}
    assert tab.plotted() == plotted
    expect(tab.slider(name)).to_have_attribute("aria-valuetext", value)


def test_the_offered_iframe_shows_a_working_lesson_in_another_page(tab, new_tab, tmp_path):
    _, iframe = shared_texts(tab.open("scalar", w=0.5, steps=5))
    (tmp_path / "course.html").write_text(iframe, "utf-8")
    page = new_tab().page
    page.goto((tmp_path / "course.html").as_uri())
    lesson = page.frame_locator("iframe")
    expect(lesson.locator(".sentence")).to_contain_text("0.03125", timeout=30_000)
    lesson.locator(".st-key-control-steps input[type=range]").press("ArrowLeft")
    expect(lesson.locator(".sentence")).to_contain_text("0.0625")
    assert "embed=true" in page.frames[1].url
    expect(lesson.get_by_role("link", name="rnnviz")).to_have_count(0)


@pytest.mark.parametrize("lesson", SAMPLE)
def test_a_damaged_link_opens_the_lesson_and_says_what_it_ignored(tab, lesson):
    name = main_setting(lesson)
    tab.open(lesson, **brief(lesson), **{name: "![x](http://127.0.0.1:9/x)", "view": "tra", "se": ""})
    notices = tab.page.get_by_role("alert")
    expect(notices).to_contain_text(["view must be", "no setting se", f"{name} must be"])
    expect(notices.last).to_contain_text("![x](http://127.0.0.1:9/x)")
    assert tab.plotted() == computed(lesson, **brief(lesson))
    tab.slider(name).press("ArrowLeft")
    expect(notices).to_have_count(0)
