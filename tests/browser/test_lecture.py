"""The lecture player on a server."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.player import PlayerTab
from tests.browser.tab import computed
from tests.every_lesson import specs_of
from tests.servers import serving

LECTURE = """# Week 13

Read this first.

## Welcome
Today: $h_t = w h_{t-1}$.

## How much arrives after five steps?
/scalar?view=distance&w=0.5&steps=5#w

- [ ] About half
- [x] About 3%

---
Almost nothing arrives.

<!-- Wait for a show of hands. -->

## A mistake
/flow?view=verdict&forget_bias=lots

## Clipping
/clipping?view=training&seeds=1&updates=50
"""


@pytest.fixture(scope="module")
def lasting_player(browser, server):
    tab = PlayerTab(browser, f"{server.url}/lecture")
    yield tab
    tab.context.close()


@pytest.fixture
def player(lasting_player):
    yield lasting_player
    faults, lasting_player.faults[:] = list(lasting_player.faults), []
    lasting_player.page.set_viewport_size({"width": 1280, "height": 720})
    assert faults == []


def test_the_clicker_walks_slides_questions_and_lessons(player):
    player.open_file(LECTURE).at(1)
    expect(player.page.get_by_text("Read this first.")).to_be_visible()
    expect(player.card.locator("math")).to_be_visible()
    player.button("Present").click()
    assert player.click_on(2).veiled
    assert "0.03125" not in player.page.locator("body").inner_text()
    expect(player.page.get_by_text("Almost nothing")).to_be_hidden()
    assert not player.click_on(2).veiled
    expect(player.sentence).to_contain_text("0.03125")
    expect(player.page.get_by_text("Almost nothing")).to_be_visible()
    assert player.plotted() == computed("scalar", view="distance", w=0.5, steps=5)
    player.click_on(3, "ArrowRight")
    expect(player.page.locator(".problems")).to_contain_text("Line 20")
    assert player.plotted() == computed("flow", view="verdict")
    assert player.click_on(4).plotted() == computed("clipping", view="training", seeds=1, updates=50)
    expect(player.button("Next")).to_be_disabled()
    assert not player.click_on(3, "PageUp").click_on(2, "PageUp").veiled
    player.page.reload()
    expect(player.at(2).button("Present")).to_have_attribute("aria-pressed", "true")


def test_the_next_step_is_there_without_the_server(player):
    player.open_file(LECTURE).at(1)
    with player.page.expect_response("**/_rnnviz/board/clipping*") as last:
        player.page.reload()
    last.value.finished()
    player.button("Overview").click()
    player.page.route("**/_rnnviz/board*/**", lambda route: route.fulfill(json={"error": "It was asked for again."}))
    try:
        player.page.get_by_role("dialog").get_by_role("button", name="A mistake").click()
        assert player.at(3).click_on(4).plotted() == computed("clipping", view="training", seeds=1, updates=50)
    finally:
        player.page.unroute_all()


def test_controls_show_computed_boards_and_reset_restores_the_step(player):
    player.open_file(LECTURE).at(1).click_on(2).click_on(2)
    player.slider("w").press("ArrowRight")
    expect(player.page.locator(".stage")).to_have_attribute("data-query", "w=0.55&steps=5")
    assert player.at(2).plotted() == computed("scalar", view="distance", w=0.55, steps=5)
    expect(player.page.get_by_text("Almost nothing")).to_be_visible()  # the step invites this move
    player.button("tanh").click()
    expect(player.page.get_by_text("Almost nothing")).to_be_hidden()
    assert player.at(2).plotted() == computed("scalar", view="distance", w=0.55, steps=5, activation="tanh")
    assert "activation=tanh" in player.page.get_by_role("link", name="Open the lesson").get_attribute("href")
    player.button("Reset").click()
    assert player.at(2).plotted() == computed("scalar", view="distance", w=0.5, steps=5)


def test_a_control_is_put_away_while_another_makes_it_idle(player):
    feature = player.open_file("## Units\n/language?view=units").at(1).page.locator("[data-control=feature]")
    models = player.page.locator("[data-control=model] button")
    own = models.and_(player.page.locator("[aria-pressed=true]")).inner_text()
    player.button(specs_of("language")["model"].choices["english"]).click()
    expect(feature).to_be_hidden()
    player.button(own).click()
    expect(feature).to_be_visible()


def test_a_refused_text_stays_in_its_box_with_the_reason(player):
    player.play("lecture=recurrence")
    box = player.page.locator('[data-control="sequence"] input')
    box.fill("x" * 500)
    expect(player.page.locator(".message")).to_contain_text("at most")
    expect(box).to_have_value("x" * 500)
    box.fill("hole")
    expect(player.at(1).page.locator(".message")).to_be_hidden()


def test_a_guide_leads_on_to_the_next_lesson_and_back(player):
    player.play("lecture=flow&present=1").page.keyboard.press("PageUp")
    expect(player.page.locator("h1")).to_contain_text("Vanishing")
    expect(player.button("Next lesson")).to_be_visible()
    player.click_on(1)
    expect(player.page.locator("h1")).to_contain_text("Gradient flow")


def test_notes_show_in_a_second_window_which_also_takes_the_clicker(player):
    player.open_file(LECTURE).at(1)
    with player.page.expect_popup() as opened:
        player.button("Notes").click()
    notes = opened.value
    expect(notes.locator(".next")).to_contain_text("How much arrives")
    notes.keyboard.press("PageDown")
    assert player.at(2).veiled
    expect(notes.locator(".notes")).to_contain_text("Wait for a show of hands.")
    expect(notes.locator(".answer")).to_contain_text("About 3%")
    assert "show of hands" not in player.page.content()
    notes.close()


def test_a_visitors_file_stays_text_and_in_their_tab(player):
    nasty = "# <img src=x onerror=alert(1)>\n\n## <script>alert(2)</script>\n[here](javascript:alert(3)) <b>b</b>\n"
    player.open_file(nasty).at(1)
    expect(player.card).to_contain_text("<script>alert(2)</script>")
    expect(player.page.locator("h1")).to_contain_text("<img src=x")
    assert player.page.locator(".lecture :is(script, img, .prose a, .prose b)").count() == 0
    other = player.context.new_page()
    other.goto(player.page.url)
    expect(other.get_by_label("A lecture file")).to_be_visible()
    other.close()


@pytest.mark.parametrize(
    ("text", "named"), [("## Step\n" * 10_000, "limit"), ("x" * 5_000_000, "limit"), ("No heading.", "##")], ids="abc"
)
def test_a_file_that_cannot_be_played_gets_a_message(player, text, named):
    player.page.goto("about:blank")  # with the last case's message
    expect(player.open_file(text).page.locator(".problems p")).to_contain_text(named)


@pytest.mark.parametrize("width", [1280, 390])
def test_the_player_is_accessible_and_fits(player, width):
    player.page.set_viewport_size({"width": width, "height": 720})
    for address in ("lecture=scalar&step=4&homework=1", "lecture=75-minutes", ""):
        player.play(address) if address else player.open_file("").page.locator(".problems p").wait_for()
        assert Axe().run(player.page).response["violations"] == [], address
        assert player.page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_served_file_is_followed_as_it_is_edited(browser, tmp_path):
    file = tmp_path / "week.md"
    file.write_text(LECTURE, "utf-8")
    settings = {"RNNVIZ_PREPARE": "off", "RNNVIZ_LECTURE": str(file), "STREAMLIT_SERVER_BASE_URL_PATH": "course"}
    with serving(**settings) as server:
        player = PlayerTab(browser, f"{server.url}/lecture").play("step=3", 3)
        player.click_on(2, "PageUp").slider("w").press("ArrowRight")
        longer = LECTURE.replace("## Welcome", "## New\n\n## Welcome")
        file.write_text(longer, "utf-8")
        assert not player.at(3).veiled  # the same step, one further on, and as the presenter left it
        expect(player.sentence).to_contain_text("0.55")
        player.click_on(4)
        file.write_text(longer.replace("lots", "3"), "utf-8")
        expect(player.page.locator(".problems")).to_be_empty()
        assert player.at(4).plotted() == computed("flow", view="verdict", forget_bias=3)
        file.unlink()
        expect(player.page.locator(".problems")).to_contain_text("Cannot read")
        player.click_on(5)
        assert player.faults == []
        player.context.close()
