import pytest

from tests.every_lesson import brief

CONTROLS = ":is(button, input, select, summary):not(:disabled, [type=hidden])"
# Of a group of choices, Tab visits one and the arrow keys do the rest.
UNREACHED = f"""() => [...document.querySelector('[data-testid="stMain"]').querySelectorAll("{CONTROLS}")]
  .filter((control) => control.checkVisibility({{ visibilityProperty: true }}))
  .map((control) => control.closest("[role=radiogroup], [role=toolbar]") ?? control)
  .filter((control) => !reached.some((each) => control.contains(each)))
  .map((control) => control.outerHTML)"""


@pytest.mark.parametrize("lesson", ["scalar", "gates", "unrolling", "language"])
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
