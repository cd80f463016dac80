from dataclasses import replace
from types import SimpleNamespace

import pytest

from rnnviz.serving.scene import Scene
from rnnviz.ui import previews
from rnnviz.ui.previews import addresses
from tests.every_lesson import scene_of


@pytest.fixture(autouse=True)
def visitors(monkeypatch):
    monkeypatch.setattr(previews, "pool", lambda: SimpleNamespace(limits=SimpleNamespace(prepare="on")))
    monkeypatch.setattr(previews, "visitors", lambda: present)
    return (present := ["ann"])


def test_a_preview_drops_the_choices_that_its_control_lets_go_of():
    address = addresses(scene_of("language", view="next", position=3), ["text"])["typed"]["text"]
    assert address.endswith("?view=next")


def test_in_a_class_only_the_presenter_fetches_stops_unasked(visitors):
    step = Scene.opening("scalar").at_step(2)  # which points at its second slider
    assert addresses(step, [])["ahead"] == "steps"
    visitors.extend(range(300))
    assert addresses(step, [])["ahead"] == ""
    assert addresses(replace(step, present=True), [])["ahead"] == "steps"
