"""Controls, URL and chart agree, and nothing is lost, whatever the network does. SEQUENCES=50 tries fifty."""

import os
import random
import time
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from rnnviz.core.settings import spelled
from rnnviz.lessons import LESSONS, views_of
from rnnviz.serving.scene import Scene
from rnnviz.ui.presenter import applied
from tests.browser.network import Network
from tests.browser.tab import Tab, computed
from tests.every_lesson import page_of
from tests.servers import serving

SEQUENCES = int(os.environ.get("SEQUENCES", 4))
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


def choose(tab, preset):
    tab.page.locator('[class*="-preset-"]').get_by_text(preset.label, exact=True).dispatch_event("click")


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
    scene, problems = Scene.read(lesson, tab.query)
    assert not problems and not tab.page.get_by_role("alert").count()
    assert tab.page.locator(".stage").get_attribute("data-query") == urlencode(scene.content.query())
    assert tab.plotted() == computed(lesson, **scene.content.query())
    controls, specs = tab.page.evaluate(CONTROLS, lesson), scene.settings.specs()
    assert controls
    for name, shown in controls:
        if name == "view":
            assert shown == views_of(lesson).VIEWS[scene.view].label
        elif name == "preset":
            assert shown in (
                [each.label for each in page_of(lesson).presets if applied(each, scene) == scene] or [None]
            )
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
    agreed(tab, {"w": "0.51"})


def test_of_two_quick_presets_the_second_is_shown_whole(tab):
    presets = [each for each in page_of("recurrence").presets if each.view in ("", "tensors", "parameters")]
    opened(tab, "recurrence")
    for gap, first, second in [(50, -1, 2), (250, 1, -1), (400, 2, 1), (550, -1, 3)]:
        choose(tab, presets[first])
        tab.page.wait_for_timeout(gap)
        choose(tab, presets[second])
        agreed(tab, presets[second].applied_to(Scene.opening("recurrence")).query())


def test_every_quick_press_of_a_clicker_is_a_step_even_into_the_next_lesson(tab):
    presets, following = page_of("scalar").presets, list(LESSONS)[list(LESSONS).index("scalar") + 1]
    opened(tab, "scalar", present=1, **presets[-3].settings)
    for key, question in [("PageDown", page_of(following).presets[1].question), ("PageUp", presets[-3].question)]:
        for _ in range(4):
            tab.page.keyboard.press(key)
            tab.page.wait_for_timeout(60)
        expect(tab.page.get_by_role("heading", level=1)).to_have_text(question)
        agreed(tab)
        expect(tab.page.get_by_role("heading", level=1)).to_have_text(question)


def test_back_counts_straight_after_a_move_and_without_a_connection(tab):
    opened(tab, "scalar", w=0.5).type_value("w", 0.6)
    tab.settle(w=0.6).type_value("w", 0.7)
    tab.settle(w=0.7)
    cut(tab)
    tab.page.evaluate("history.back()")
    mend(tab)
    agreed(tab, {"w": "0.6"})
    tab.type_value("steps", 7)
    tab.page.evaluate("history.back()")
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


def act(tab, dice):
    """One random thing that a visitor or a network does. Returns its name."""
    page = tab.page
    action = dice.choice(
        ["slide", "slide", "type", "choice", "preset", "preset", "reset", "back", "back", "cut", "cut"]
    )

    def any_of(selector):
        found = page.locator(selector)
        found.first.wait_for(state="attached")
        return found.nth(dice.randrange(100) % max(1, found.count()))

    def back():
        page.evaluate("navigation.canGoBack && navigation.currentEntry.index > window.first && history.back()")

    if action == "slide":
        any_of(".st-key-controls input[type=range]").press(dice.choice(["ArrowLeft", "ArrowRight"]))
    elif action == "type":
        tab.type_value("steps", dice.randrange(5, 60))
    elif action == "choice":
        any_of(".st-key-controls [role=radio]").dispatch_event("click")
    elif action == "preset":
        any_of('[class*="-preset-"] button').dispatch_event("click")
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
    dice = random.Random(seed)
    opened(tab, ["scalar", "flow"][seed % 2], steps=20).page.evaluate("window.first = navigation.currentEntry.index")
    for _ in range(8):
        print(act(tab, dice), tab.query)
        tab.page.wait_for_timeout(dice.choice([0, 60, 150, 300, 500, 800]))
    agreed(tab)
