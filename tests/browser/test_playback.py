import numpy as np
import pytest
from playwright.sync_api import expect

import rnnviz
from tests.browser.sketches import assert_heatmaps_were_sketched_alike


@pytest.fixture(scope="module")
def result():
    return rnnviz.run("gates", seeds=1)


def diagram_values(page):
    read = "(blanks) => blanks.map((blank) => [blank.dataset.now, Number(blank.textContent.replace('−', '-'))])"
    return dict(page.locator("[data-now]").evaluate_all(read))


def values_at(result, snapshot, step, unit):
    return pytest.approx({name: each[snapshot, step, unit] for name, each in result.activations.items()}, abs=0.00501)


def test_stepping_and_playing_show_the_computed_values_without_the_server(tab, result):
    page = tab.open("gates").page
    title, steps = page.locator("[data-panel=diagram] h2"), len(result.symbols)
    tab.context.set_offline(True)
    page.get_by_label("Unit", exact=True).select_option("unit 3")
    page.locator(".strip span").first.click()
    for step in range(3):
        expect(title).to_contain_text(f"Unit 3, step {step + 1},")
        assert diagram_values(page) == values_at(result, -1, step, 2)
        tab.button("Next step").press("Enter")
    page.get_by_label("Speed").select_option("fast")
    tab.button("Play").press("Enter")
    expect(title).to_contain_text(f"step {steps},")
    expect(tab.button("Play")).to_be_visible()
    assert diagram_values(page) == values_at(result, -1, steps - 1, 2)


def test_a_click_on_a_heatmap_chooses_that_unit_and_step(tab, result):
    box = tab.open("gates").page.locator(".cursors > div").nth(3).bounding_box()
    tab.page.mouse.click(box["x"] + 4.5 / len(result.symbols) * box["width"], box["y"] + 0.9 * box["height"])
    expect(tab.page.locator("[data-panel=diagram] h2")).to_contain_text("Unit 4, step 5,")
    assert diagram_values(tab.page) == values_at(result, -1, 4, 3)


def test_the_training_slider_goes_back_to_the_untrained_gates(tab, result):
    tab.open("gates").page.get_by_role("slider", name="Training").press("Home")
    expect(tab.page.locator(".age")).to_have_text("0 updates")
    for name, values in result.activations.items():
        assert np.array(tab.trace("heatmaps", name)["z"]) == pytest.approx(values[0].T)
    assert_heatmaps_were_sketched_alike(tab.page)


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_a_new_run_is_shown_forming_unless_motion_is_reduced(tab, motion, moves):
    tab.page.emulate_media(reduced_motion=motion)
    page = tab.open("scalar").page
    page.evaluate(
        "window.ages = new Set(); setInterval(() => ages.add(document.querySelector('.age')?.textContent), 5)"
    )
    tab.visit("gates")
    expect(page.locator(".age")).to_have_text("300 updates", timeout=30_000)
    page.wait_for_function("ages.has('300 updates')")
    assert (page.evaluate("[...ages].filter(Boolean).length") > 1) == moves


def test_a_typed_sequence_stays_text(tab):
    page = tab.open("gates").page
    page.get_by_role("textbox", name="Your sequence").fill("<b>c..?</b><img src=x>")
    page.wait_for_url("**sequence=*")
    tab.settle(sequence=tab.query["sequence"])
    expect(page.locator(".strip b")).to_have_text(list("bc..?bc"))
    expect(page.locator(".sentence")).to_contain_text("Skipped as unknown: < >")
    assert page.locator(".stage img").count() == 0
