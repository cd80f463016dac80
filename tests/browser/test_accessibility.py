import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rnnviz.lessons import LESSONS
from tests.lessons import brief

OURS = ".stage, .worked"
CONTROLS = ":is(button, input, select, summary):not(:disabled, [type=hidden])"
# Of a group of choices, Tab visits one and the arrow keys do the rest.
UNREACHED = f"""() => [...document.querySelector('[data-testid="stMain"]').querySelectorAll("{CONTROLS}")]
  .filter((control) => control.checkVisibility({{ visibilityProperty: true }}))
  .map((control) => control.closest("[role=radiogroup], [role=toolbar]") ?? control)
  .filter((control) => !reached.some((each) => control.contains(each)))
  .map((control) => control.outerHTML)"""


def serious_findings(page, within):
    found = Axe().run(page, context=within).response["violations"]
    return [
        (each["id"], [node["html"] for node in each["nodes"]])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("lesson", LESSONS)
def test_axe_finds_nothing_serious_and_each_chart_has_a_summary(new_tab, lesson, theme):
    tab = new_tab(color_scheme=theme).open(lesson, **brief(lesson))
    for view in tab.page.locator(".st-key-views").get_by_role("radio").all():
        if not view.is_checked():
            shown = tab.page.locator(".stage").get_attribute("data-view")
            view.click()
            expect(tab.page.locator(".stage")).not_to_have_attribute("data-view", shown)
        tab.settle()
        assert serious_findings(tab.page, OURS) == []
        summaries = [picture.get_attribute("aria-label") for picture in tab.page.locator(".stage [role=img]").all()]
        assert summaries and all(len(summary) > 20 for summary in summaries)


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_tab_key_reaches_every_control(tab, lesson):
    page = tab.open(lesson, **brief(lesson)).page
    page.evaluate("window.reached = []; addEventListener('focusin', (event) => reached.push(event.target))")
    assert len(page.evaluate(UNREACHED)) > 10
    for _ in range(page.locator(CONTROLS).count() + 20):
        page.keyboard.press("Tab")
    assert page.evaluate(UNREACHED) == []


def test_legend_folded_settings_and_saving_work_by_keyboard(tab):
    page = tab.open("flow").page
    page.locator(".legend").get_by_role("button", name="GRU").press("Enter")
    assert page.evaluate("document.querySelector('.plot').data.filter((t) => !t.visible).map((t) => t.name)") == ["GRU"]

    page.locator("[data-panel=gradient] summary").press("Enter")
    page.keyboard.press("Tab")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename == "rnnviz-flow-reach-gradient.svg"

    tab.button("More").press("Enter")
    tab.slider("hidden").press("ArrowLeft")
    page.wait_for_url("**hidden=*")
    assert int(tab.query["hidden"]) < 32
