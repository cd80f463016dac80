import pytest
from playwright.sync_api import expect

from rnnviz.lectures.guides import guide_of
from rnnviz.lessons import LESSONS, neighbour_of
from rnnviz.serving.scene import Scene
from tests.browser.tab import computed
from tests.every_lesson import SAMPLE, board_of, brief, charts_of, main_setting, other_value

FIRST, SECOND = "scalar", neighbour_of("scalar", 1).name
COUNT = len(guide_of(FIRST).steps)


def expect_step(tab, lesson, number):
    """The title, the card, the link and the charts are all that step's."""
    scene = Scene.opening(lesson).at_step(number)
    expect(tab.page.get_by_role("heading", level=1)).to_have_text(LESSONS[lesson].title)
    expect(tab.page.locator(".card h2 span")).to_have_text(f"Step {number} of {len(guide_of(lesson).steps)}")
    tab.settle(**scene.content.query())
    assert Scene.linked(tab.lesson, tab.query)[0].content == scene.content
    assert tab.plotted() == computed(lesson, **scene.content.query())


def test_a_clicker_walks_the_guide_into_the_next_lesson_and_back_and_escape_ends_it(tab):
    expect_step(tab.open(FIRST, present=1), FIRST, 1)
    for number in range(2, COUNT + 1):
        tab.page.keyboard.press("PageDown" if number % 2 else "ArrowRight")
        expect_step(tab, FIRST, number)
    tab.page.keyboard.press("PageDown")
    expect_step(tab, SECOND, 1)
    assert tab.query["present"] == "1"
    tab.page.keyboard.press("PageUp")
    expect_step(tab, FIRST, COUNT)
    tab.page.keyboard.press("Escape")
    expect(tab.button("Save")).to_be_visible()
    assert "present" not in tab.query


def test_predict_first_hides_the_result_until_the_next_press(tab):
    tab.open(FIRST, present=1, predict=1).page.keyboard.press("PageDown")
    expect(tab.page.locator(".sentence")).to_be_visible()
    expect_step(tab, FIRST, 1)
    tab.page.keyboard.press("PageDown")
    tab.settle(**Scene.opening(FIRST).at_step(2).content.query())
    expect(tab.page.locator(".card h2 span")).to_have_text(f"Step 2 of {COUNT}")
    expect(tab.page.locator(".sentence")).to_be_hidden()
    asked = tab.page.locator(".card").inner_text()
    tab.page.keyboard.press("PageDown")
    expect(tab.page.locator(".sentence")).to_be_visible()
    expect_step(tab, FIRST, 2)
    assert len(tab.page.locator(".card").inner_text()) > len(asked)


def test_a_clicker_still_works_after_a_slider_is_dragged(tab):
    tab.open(FIRST, present=1).grab("w")(0.9)
    tab.page.mouse.up()
    tab.page.wait_for_url("**w=*")
    tab.page.keyboard.press("ArrowRight")
    expect_step(tab, FIRST, 2)


def test_a_reader_leaves_the_guide_to_explore_and_comes_back_to_the_same_step(tab):
    expect_step(tab.go(FIRST), FIRST, 1)
    assert tab.query == {}
    tab.button("Next").click()
    expect_step(tab, FIRST, 2)
    tab.page.locator(".st-key-press-explore button:visible").click()
    tab.page.locator(".st-key-views [role=radio][aria-checked=false]").first.click()
    expect(tab.page.locator(".card h2")).to_have_count(0)
    assert "guide" not in tab.query
    tab.button("Back to the guide").click()
    expect_step(tab, FIRST, 2)


@pytest.mark.parametrize("opening", ["click", "Enter"])
def test_a_term_opens_its_definition_where_it_is_used(tab, opening):
    page = tab.go(FIRST).settle().page
    term, definition = page.locator('.card .term[data-term="gradient"]'), page.locator(".definition")
    term.click() if opening == "click" else term.press("Enter")
    expect(definition).to_contain_text("loss")
    word, box = term.bounding_box(), definition.bounding_box()
    assert 0 < box["y"] - word["y"] < 50 and box["x"] <= word["x"] + 1 < box["x"] + box["width"]
    page.keyboard.press("Escape")
    expect(definition).to_be_hidden()


def test_a_lesson_ends_with_a_question_that_marks_a_choice_and_a_link_to_the_next(tab):
    page = tab.go(FIRST).settle().page
    expect(page.locator(".worked math").first).to_be_visible()
    expect(page.locator(".question .answer")).to_be_hidden()
    verdicts = []
    for right in "01":
        page.locator(f'.question [data-right="{right}"]').first.click()
        expect(page.locator(".question .answer")).to_be_visible()
        verdicts.append(page.locator(".verdict").inner_text())
    assert "not" in verdicts[0] and "not" not in verdicts[1]
    page.locator(".st-key-following a").click()
    expect_step(tab, SECOND, 1)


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

    tab.button("Reset").click()
    expect_step(tab, lesson, 1)
