"""Drawings and text panels: stepping through a film, clicking on a part, and saving."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import rnnviz
from tests.every_lesson import board_of


def test_a_film_is_stepped_and_played_without_the_server(tab):
    hidden = rnnviz.run("recurrence", updates=1).hidden[0]
    stills = board_of("recurrence")["panels"][0]["stills"]
    page = tab.visit("recurrence").page
    tab.context.set_offline(True)
    slider = page.get_by_role("slider", name="Step", exact=True)
    slider.press("Home")
    for step in range(3):
        expect(slider).to_have_attribute("aria-valuetext", stills[step]["label"])
        saved = [float(row[-1]) for row in tab.saved_rows("arithmetic")[1:]]
        assert saved == pytest.approx(hidden[step])
        tab.button("Next step").click()
    page.get_by_label("Speed").select_option("fast")
    tab.button("Play").click()
    expect(slider).to_have_attribute("aria-valuetext", stills[-1]["label"])
    expect(tab.button("Play")).to_be_visible()
    drawing = "".join(ElementTree.fromstring(tab.save("arithmetic", "SVG")).itertext())
    assert all(f"{abs(value):.2f}" in drawing for value in hidden[-1])


def test_a_click_on_a_drawing_changes_the_setting_and_the_link(tab):
    tab.visit("attention").page.locator('[data-pick="position=2"]').first.click()
    assert tab.settle(position=2).query == {"position": "2"}


def test_a_text_panel_saves_its_numbers(tab):
    listing = next(each for each in board_of("recurrence", view="tensors")["panels"] if each["name"] == "listing")
    assert tab.visit("recurrence", view="tensors").saved_rows("listing") == listing["records"]
