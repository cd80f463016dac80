import pytest
from playwright.sync_api import expect

from rnnviz.lessons import LESSONS
from tests.browser.tab import computed
from tests.every_lesson import SAMPLE, board_of, brief, charts_of, main_setting, other_value, page_of

FIRST = "scalar"
SECOND = list(LESSONS)[list(LESSONS).index(FIRST) + 1]


def expect_question(tab, lesson, preset):
    expect(tab.page.get_by_role("heading", level=1)).to_have_text(page_of(lesson).presets[preset].question)


def test_a_clicker_steps_through_the_presets_into_the_next_lesson_and_back(tab):
    tab.open(FIRST, present=1)
    presets = page_of(FIRST).presets
    for index in range(1, len(presets)):
        tab.page.keyboard.press("PageDown" if index % 2 else "ArrowRight")
        expect_question(tab, FIRST, index)
        tab.settle(**presets[index].settings)
    tab.page.keyboard.press("PageDown")
    expect_question(tab, SECOND, 0)
    assert tab.settle().lesson == SECOND and tab.query["present"] == "1"
    assert tab.plotted() == computed(SECOND, **page_of(SECOND).presets[0].settings)
    tab.page.keyboard.press("PageUp")
    expect_question(tab, FIRST, -1)


def test_predict_first_hides_the_result_until_the_next_press(tab):
    tab.open(FIRST, present=1, predict=1).page.keyboard.press("PageDown")
    expect_question(tab, FIRST, 1)
    expect(tab.page.get_by_text("What do you predict?")).to_be_visible()
    expect(tab.page.locator(".sentence")).to_be_hidden()
    expect(tab.page.locator(".plot").first).to_be_hidden()
    tab.page.keyboard.press("PageDown")
    expect(tab.page.locator(".sentence")).to_be_visible()
    expect_question(tab, FIRST, 1)
    assert tab.plotted() == computed(FIRST, **page_of(FIRST).presets[1].settings)


def test_a_clicker_still_works_after_a_slider_is_dragged(tab):
    tab.open("scalar", present=1).page.keyboard.press("ArrowRight")
    tab.settle(w=0.5).grab("w")(0.9)
    tab.page.mouse.up()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text(LESSONS["scalar"].question)
    tab.page.keyboard.press("ArrowRight")
    expect_question(tab, "scalar", 2)


@pytest.mark.parametrize("lesson", SAMPLE)
def test_a_pinned_curve_stays_as_a_labelled_ghost_until_reset(tab, lesson):
    name, value = main_setting(lesson), other_value(lesson)
    tab.open(lesson, **brief(lesson))
    if tab.button("Pin").is_disabled():  # heatmaps have no curve to keep
        tab.page.locator(".st-key-views").get_by_role("radio").last.click()
    tab.button("Pin").click()
    expect(tab.button("Unpin")).to_be_visible()
    before = charts_of(board_of(lesson, **{key: each for key, each in tab.query.items() if "pin" not in key}))
    tab.type_value(name, value)
    after = tab.settle(**{name: f"{value:g}"}).plotted()
    ghosts = [(panel, trace) for panel in after for trace in after[panel] if trace["name"].startswith("pinned: ")]
    assert ghosts and all(ghost["y"] in [trace["y"] for trace in before[panel]["data"]] for panel, ghost in ghosts)
    expect(tab.page.locator(".legend").get_by_text(f"pinned: {name} = ").first).to_be_visible()

    changed = tab.query
    tab.button("Reset").click()
    tab.settle(**dict.fromkeys(changed))
    assert tab.query == {} and tab.plotted() == computed(lesson)
