"""What has to hold in the browser for every view of every lesson. Each is opened once."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rnnviz.core.settings import spelled
from rnnviz.lessons import LESSONS
from rnnviz.serving.scene import Scene
from tests.browser.tab import computed
from tests.every_lesson import VIEWS, brief, main_setting, other_value, specs_of

# Streamlit scrolls an inner element, so the document alone would never show an overflow.
MEASURED = """() => {
  const boxes = (selector) => [...document.querySelectorAll(selector)].map((each) => each.getBoundingClientRect());
  const main = document.querySelector('[data-testid="stMain"]');
  main.scrollTo(0, 0);
  return {
    sideways: Math.max(...[document.documentElement, main].map((box) => box.scrollWidth - box.clientWidth)),
    bottom: Math.max(...boxes(".st-key-controls, .board > *, .board .table table").map((box) => box.bottom)),
    tallest: Math.max(...boxes(".plot, .drawing, .body, .board table").map((box) => box.height)),
    narrowest: Math.min(...boxes(".panels > *").map((box) => box.width)),
    summaries: [...document.querySelectorAll(".stage [role=img]")].map((picture) => picture.ariaLabel),
  };
}"""
DARK_PHONE = """() => [...document.querySelectorAll(".plot")].every((plot) => plot.layout.width < 390
  && plot.layout.font.color.match(/\\d+/)[0] > 200)
  && getComputedStyle(document.querySelector(".board")).color.match(/\\d+/)[0] > 200"""
LIGHT = """() => getComputedStyle(document.querySelector(".board")).color.match(/\\d+/)[0] < 60"""
SERIOUS = """async () => {
  const where = { include: [".stage", ".worked"], exclude: ["[role=img] > *"] };
  const { violations } = await axe.run(where, { resultTypes: ["violations"] });
  return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => [id, nodes[0].html]);
}"""
TIMED = [("cost", "timed")]  # views that show a clock's readings


def serious_faults(page):
    if not page.evaluate("Boolean(window.axe)"):
        page.evaluate(Axe().axe_script)
    return page.evaluate(SERIOUS)


def move_the_main_control(tab, lesson):
    name, value = main_setting(lesson), other_value(lesson)
    spec, controls = specs_of(lesson)[name], tab.page.locator(".st-key-controls")
    if spec.kind == "choice":
        controls.get_by_role("radio", name=spec.choices[value], exact=True).click()
    elif spec.kind == "text":
        controls.get_by_role("textbox", name=spec.label).fill(value)
    else:
        tab.type_value(name, spelled(value))
    tab.settle(**{name: spelled(value)})


@pytest.mark.parametrize(("lesson", "view"), VIEWS)
def test_a_view_shows_its_numbers_on_a_light_laptop_and_a_dark_phone(tab, lesson, view):
    page = tab.visit(lesson, view=view, **brief(lesson)).page
    page.wait_for_function(LIGHT)
    expect(page.get_by_role("heading", level=1)).to_have_text(LESSONS[lesson].title)
    if view == Scene.opening(lesson).view:
        move_the_main_control(tab, lesson)
    if (lesson, view) not in TIMED:
        assert tab.plotted() == computed(lesson, **tab.query)
    laptop = page.evaluate(MEASURED)
    assert laptop["bottom"] <= 720 and laptop["tallest"] > 180 and laptop["sideways"] == 0
    assert all(len(summary) > 20 for summary in laptop["summaries"])
    assert serious_faults(page) == []

    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 390, "height": 844})
    page.wait_for_function(DARK_PHONE)
    phone = page.evaluate(MEASURED)
    assert phone["sideways"] == 0 and phone["narrowest"] > 340
    assert serious_faults(page) == []
