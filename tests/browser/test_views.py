"""What has to hold in the browser for every view of every lesson. Each is opened once."""

import struct
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rnnviz.lessons import LESSONS
from tests.lessons import VIEWS, brief, main_setting, single

# Streamlit scrolls an inner element, so the document alone would never show an overflow.
SIDEWAYS = """() => Math.max(...[document.documentElement, document.querySelector('[data-testid="stMain"]')]
  .map((box) => box.scrollWidth - box.clientWidth))"""
INK = "document.querySelector('.ytick text, .xtick text').style.fill.match(/\\d+/)[0]"

pytestmark = pytest.mark.usefixtures("opened")


@pytest.fixture(scope="module", params=VIEWS, ids="-".join)
def opened(request, lasting_tab):
    lesson, view = request.param
    lasting_tab.open(lesson, view=view, **brief(lesson))


def test_every_chart_saves_as_svg_png_and_csv(tab):
    plotted = tab.plotted()
    picture = tab.save(next(iter(plotted)), "PNG")  # any chart's SVG, painted; one is enough, as it takes seconds
    assert picture[1:4] == b"PNG" and struct.unpack(">II", picture[16:24]) == (1920, 1080)
    for panel, traces in plotted.items():
        drawing = ElementTree.fromstring(tab.save(panel, "SVG"))
        assert drawing.findall(".//{*}path[@class='js-line']") or drawing.findall(".//{*}image")
        (header, *rows), first = tab.saved_rows(panel), traces[0]
        column = 3 if first["z"] else 2
        saved = [float(row[column]) for row in rows if row[0] == first["name"] and row[column]]
        expected = [value for row in first["z"] or [first["y"]] for value in row if value is not None]
        assert (single(saved) if first["z"] else saved) == expected
        assert {row[0] for row in rows} == {trace["name"] for trace in traces if trace["x"]}
        assert all(header)


def test_each_chart_has_a_summary(tab):
    summaries = [picture.get_attribute("aria-label") for picture in tab.page.locator(".stage [role=img]").all()]
    assert summaries and all(len(summary) > 20 for summary in summaries)


def test_axe_finds_nothing_serious_in_either_theme(tab):
    for theme, ink in (("light", "< 60"), ("dark", "> 200")):
        tab.page.emulate_media(color_scheme=theme)
        tab.page.wait_for_function(f"{INK} {ink}")
        found = Axe().run(tab.page, context=".stage, .worked").response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(theme, each["id"], [node["html"] for node in each["nodes"]]) for each in serious] == []


def test_it_fits_a_laptops_first_screen_and_a_phones_width(tab):
    page = tab.page
    page.locator('[data-testid="stMain"]').evaluate("(main) => main.scrollTo(0, 0)")
    expect(page.get_by_role("heading", level=1)).to_have_text(LESSONS[tab.lesson].question)
    assert tab.bottom(f".st-key-control-{main_setting(tab.lesson)}") < 720
    assert tab.bottom(".board .note") <= 720
    assert max(plot.bounding_box()["height"] for plot in page.locator(".plot").all()) > 220

    page.set_viewport_size({"width": 390, "height": 844})
    page.wait_for_function("[...document.querySelectorAll('.main-svg')].every((svg) => svg.clientWidth < 390)")
    assert page.evaluate(SIDEWAYS) == 0
    assert min(plot.bounding_box()["width"] for plot in page.locator(".plot").all()) > 340
