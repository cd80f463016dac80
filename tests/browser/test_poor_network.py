"""Controls, URL and chart agree, and nothing is lost, whatever the network does. SEQUENCES=50 tries fifty."""

import os
import random
import re
import time
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from rnnviz.core.settings import spelled
from rnnviz.lectures.guides import guide_of
from rnnviz.lessons import neighbour_of, views_of
from rnnviz.serving.scene import Scene
from tests.browser.network import Network
from tests.browser.tab import Tab, computed
from tests.servers import serving

SEQUENCES = int(os.environ.get("SEQUENCES", 2))
SLOW = (0.1, 0.25)
CONNECTED = ".stApp[data-test-connection-state=CONNECTED]"
IDLE = f"{CONNECTED}[data-test-script-state=notRunning] .stage[data-state=done]"
CONTROLS = """(lesson) => [...document.querySelectorAll(`.stElementContainer[class*="st-key-${lesson}-"]`)]
.map((widget) => {
  const input = widget.querySelector("input[type=range], input[type=text]");
  const chosen = widget.querySelector("[aria-checked=true]")?.textContent ?? null;
  const name = widget.className.match(/st-key-\\w+-(\\w+)/)[1];
  return [name, input ? (input.getAttribute("aria-valuetext") ?? input.value) : chosen];
})"""


@pytest.fixture(scope="module")
def far_tab(browser, server):
    network = Network(server.url)
    tab = Tab(browser, network.url)
    tab.network, tab.crashes = network, []  # the console is full of the cuts, so only uncaught errors count
    tab.page.on("pageerror", lambda error: tab.crashes.append(str(error)))
    yield tab
    tab.context.close()
    network.close()


@pytest.fixture
def tab(far_tab, server):
    far_tab.network.lead_to(server.url)
    far_tab.network.mend()
    yield far_tab
    assert far_tab.crashes == []


def opened(tab, lesson, **query):
    tab.network.delay = (0, 0)
    tab.open(lesson, **query).network.delay = SLOW
    return tab


def cut(tab):
    tab.network.cut()
    tab.page.wait_for_selector(CONNECTED, state="detached")


def mend(tab, new_session=False):
    tab.network.mend(new_session)
    tab.page.wait_for_selector(CONNECTED)


def agreed(tab, query=None):
    """Waits, touching nothing, until all has been still for a second and agrees. A loaded server can be as quiet."""
    began = time.monotonic()
    while True:
        tab.page.wait_for_timeout(100)
        late = time.monotonic() > began + 60
        if time.monotonic() > max(tab.network.last_traffic, began) + 1 and tab.page.locator(IDLE).count():
            try:
                assert query in (None, tab.query)
                return check_agreement(tab)
            except AssertionError:
                if late:
                    raise
        else:
            assert not late, "The page never came to rest."


def check_agreement(tab):
    """The controls and the chart show the URL's scene."""
    lesson = tab.settle().lesson
    scene, problems = Scene.linked(lesson, tab.query)
    assert not problems and not tab.page.get_by_role("alert").count()
    assert tab.page.locator(".stage").get_attribute("data-query") == urlencode(scene.content.query())
    assert tab.plotted() == computed(lesson, **scene.content.query())
    card = tab.page.locator(".st-key-guide").inner_text()
    assert card.startswith(f"Step {scene.guide} of") if scene.guide else not card.startswith("Step ")
    controls, specs = tab.page.evaluate(CONTROLS, lesson), scene.settings.specs()
    assert controls
    for name, shown in controls:
        if name == "view":
            assert shown == views_of(lesson).VIEWS[scene.view].label
        else:
            value = getattr(scene.settings, name)
            assert shown in (specs[name].choices.get(value, spelled(value)), value is None and specs[name].none), name


@pytest.mark.parametrize("when", ["at once", "later", "as the line breaks"])
def test_a_move_counts_when_the_server_has_forgotten_the_tab(tab, when):
    opened(tab, "scalar", w=0.5)
    if when == "as the line breaks":
        tab.network.delay = (5, 5)
        tab.slider("w").press("ArrowRight")
        tab.page.wait_for_timeout(500)
    cut(tab)
    tab.network.delay, tab.network.last_traffic = SLOW, 0
    mend(tab, new_session=True)
    if when == "later":
        agreed(tab, {"w": "0.5"})
    if when != "as the line breaks":
        tab.slider("w").press("ArrowRight")
    agreed(tab, {"w": "0.55"})


def test_of_two_quick_steps_the_second_is_shown_whole(tab):
    opened(tab, "recurrence", guide=1)
    for gap, button, step in [(50, "Next", 3), (250, "Back", 1), (400, "Next", 3), (550, "Back", 1)]:
        tab.button(button).dispatch_event("click")
        tab.page.wait_for_timeout(gap)
        tab.button(button).dispatch_event("click")
        agreed(tab, Scene.opening("recurrence").at_step(step).query())


def test_every_quick_press_of_a_clicker_is_a_step_even_into_the_next_lesson(tab):
    start = len(guide_of("scalar").steps) - 2
    opened(tab, "scalar", present=1, guide=start)
    for key, lesson, step in [("PageDown", neighbour_of("scalar", 1).name, 2), ("PageUp", "scalar", start)]:
        for _ in range(4):
            tab.page.keyboard.press(key)
            tab.page.wait_for_timeout(60)
        agreed(tab, Scene.opening(lesson).at_step(step).query() | {"present": "1"})
        assert tab.lesson == lesson


def test_back_counts_straight_after_a_move_and_without_a_connection(tab):
    opened(tab, "scalar", w=0.5).type_value("w", 0.6)
    tab.settle(w=0.6).type_value("w", 0.7)
    tab.settle(w=0.7)
    cut(tab)
    tab.page.evaluate("history.back()")
    mend(tab)
    agreed(tab, {"w": "0.6"})
    tab.network.delay = (1, 1)
    tab.type_value("steps", 7)
    tab.page.evaluate("new Promise((sent) => setTimeout(sent, 30)).then(() => history.back())")  # it is on its way
    agreed(tab, {"w": "0.5"})


def test_an_upload_outlasts_an_absence_that_ends_other_sessions_and_a_move_outlasts_the_server(tab, server):
    with serving(RNNVIZ_PREPARE="off", STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="2") as other:
        tab.network.lead_to(other.url)
        tab.network.cut()
        tab.network.mend()
        opened(tab, "workbench", source="data", updates=4, seeds=1, hidden=4)
        tab.upload("data", "mine.csv", "".join(f"{at % 7}.5\n" for at in range(100)).encode())
        expect(tab.page.locator(".board .note")).to_contain_text("of 100 steps")
        before, work = tab.settle().plotted(), other.status()["parts_computed"]
        cut(tab)
        time.sleep(5)  # more than twice what Streamlit, or a visitor with no files, is given
        mend(tab)
        tab.page.get_by_role("radio", name="Diagnosis", exact=True).click()
        tab.settle(view="diagnosis").page.evaluate("history.back()")
        assert tab.settle(view=None).plotted() == before and other.status()["parts_computed"] == work
        opened(tab, "scalar", w=0.5)
        tab.network.lead_to(server.url)
    tab.page.wait_for_selector(CONNECTED, state="attached")
    cut(tab)
    mend(tab)
    tab.type_value("w", 1.83)
    agreed(tab, {"w": "1.83"})


def test_your_files_stays_shut_once_a_file_is_read_whatever_messages_are_on_their_way(tab):
    opened(tab, "workbench", source="data", updates=4, seeds=1, hidden=4).open_files()
    tab.page.get_by_role("textbox", name="Or paste").fill("to be or not to be " * 20)
    tab.network.delay = (1, 1)
    tab.button("Use what is pasted").click()
    tab.page.wait_for_timeout(1500)  # the server has shut it, and the browser has yet to hear
    tab.slider("hidden").press("ArrowRight")
    tab.network.delay = (0, 0)
    expect(tab.page.locator(".typed").first).to_contain_text("to be")
    expect(tab.page.locator(".stage")).not_to_have_attribute("data-query", re.compile(r"hidden=4\b"))
    expect(tab.page.get_by_role("button", name="Your files")).to_have_attribute("aria-expanded", "false")


def act(tab, dice):
    """One random thing that a visitor or a network does. Returns its name."""
    page = tab.page
    action = dice.choice(["slide", "slide", "type", "choice", "step", "step", "reset", "back", "back", "cut", "cut"])

    def any_of(selector):
        found = page.locator(selector)
        found.first.wait_for(state="attached")
        return found.nth(dice.randrange(100) % max(1, found.count()))

    def back():
        page.evaluate("navigation.canGoBack && navigation.currentEntry.index > window.first && history.back()")

    if action == "slide":
        any_of(".st-key-controls input[type=range]").press(dice.choice(["ArrowLeft", "ArrowRight"]))
    elif action == "type":
        box = any_of('[class*="st-key-control-"] input[type=text]')
        box.fill(str(dice.randrange(1, 3)))
        box.press("Enter")
    elif action == "choice":
        any_of(":is(.st-key-controls, .st-key-views) [role=radio], .st-key-press-explore button").dispatch_event(
            "click"
        )
    elif action == "step":
        any_of(".st-key-walk :is(.st-key-press-next, .st-key-press-guide) button").dispatch_event("click")
    elif action == "reset":
        tab.button("Reset").dispatch_event("click")
    elif action == "back":
        back()
    else:
        cut(tab)
        if dice.random() < 0.25:
            action += ", back"
            back()
        forgotten = dice.random() < 0.5
        mend(tab, new_session=forgotten)
        action += ", forgotten" * forgotten
    return action


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_a_random_sequence_ends_in_agreement(tab, seed):
    dice, start = random.Random(seed), {"steps": 20} if seed % 4 < 2 else {"guide": 1}
    opened(tab, ["scalar", "flow"][seed % 2], **start).page.evaluate("window.first = navigation.currentEntry.index")
    for _ in range(8):
        print(act(tab, dice), tab.query)
        tab.page.wait_for_timeout(dice.choice([0, 60, 150, 300, 500, 800]))
    agreed(tab)
