"""In a crowd a slider's move redraws only its box and the board. The page has to end up just the same."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from benchmarks.load.students import Group
from rnnviz.lectures.guides import guide_of
from rnnviz.serving.scene import Scene
from rnnviz.ui.moves import CROWD
from tests.browser.test_poor_network import IDLE, check_agreement
from tests.servers import serving


@pytest.fixture(scope="module")
def crowded():
    """Its visitors have left, but they count until their sessions are freed."""

    async def come():
        for _ in range(CROWD):
            await Group(server.url).look("scalar", {"w": 0.5})

    with serving(RNNVIZ_PREPARE="off", STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="3600") as server:
        with ThreadPoolExecutor(1) as thread:  # Playwright may hold the main thread's loop
            thread.submit(asyncio.run, come()).result()
        yield server


def agreed(tab, **settings):
    tab.settle(**settings).page.wait_for_selector(IDLE)
    expect(tab.page.locator('[data-stale="true"]')).to_have_count(0)
    expect(tab.page.locator(".st-key-control-w input[type=text]")).to_have_count(1)
    check_agreement(tab)


def test_moves_alone_and_among_other_changes(new_tab, crowded):
    tab, frames = new_tab(crowded.url), []
    tab.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))

    def move_remade_the_page(key="ArrowRight", **settings):
        frames.clear()
        tab.slider("w").press(key)
        agreed(tab, **settings)
        return any(b"press-reset" in frame for frame in frames)

    agreed(tab.open("scalar", w=0.5))
    assert not move_remade_the_page(w=0.55)
    assert not move_remade_the_page(w=0.6)
    tab.page.evaluate("history.back()")
    agreed(tab, w=0.55)
    for _ in range(3):
        tab.slider("w").press("ArrowLeft")
    agreed(tab, w=0.4)

    tab.type_value("w", "oops")  # into a box that a move has made
    expect(tab.page.get_by_role("alert")).to_contain_text("Not changed")
    assert move_remade_the_page(w=0.45)  # since the warning has to go
    tab.type_value("w", 0.7)
    agreed(tab, w=0.7)
    assert not move_remade_the_page(w=0.75)
    tab.button("Pin").click()
    agreed(tab, **{"pin.w": 0.75})


def test_a_move_that_leaves_the_guides_step_changes_its_card(new_tab, crowded):
    number = next(at for at, step in enumerate(guide_of("scalar").steps, 1) if "w" not in step.focus)
    tab = new_tab(crowded.url).open("scalar", guide=number)
    card = tab.page.locator(".st-key-guide")
    before = card.inner_text()
    tab.slider("w").press("ArrowLeft")
    expect(card).not_to_have_text(before, use_inner_text=True)
    assert Scene.linked("scalar", tab.query)[0].departs_from_step
