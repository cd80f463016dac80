"""Which settings a site holds. These tests plan the work, and compute none of it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnviz.lectures.reading import read_lecture
from rnnviz.lessons import LESSONS
from rnnviz.player.guides import guide_manifest
from rnnviz.player.manifest import manifest
from rnnviz.publishing.packing import difference
from rnnviz.publishing.selection import coarse_to_fine, selection, values_of
from tests.every_lesson import scene_of
from tests.publishing.sites import restored

JSON = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from(["", "=", "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=8,
)


def selected(step):
    groups = selection(scene_of(step["lesson"], **step["query"]), step["controls"], step["focus"])
    return [changes for group in groups for changes in group]


def step_of(link):
    return manifest(read_lecture(f"## Step\n{link}"), notes=False)["steps"][0]


@pytest.mark.parametrize("count", range(12))
def test_coarse_to_fine_gives_each_item_once_and_the_ends_first(count):
    order = list(coarse_to_fine(range(count)))
    assert sorted(order) == list(range(count))
    assert count < 3 or order[:3] == [0, count - 1, (count - 1) // 2]


@settings(derandomize=True, deadline=None)
@given(JSON, JSON)
def test_a_difference_restores_to_the_value(value, base):
    assert restored(json.loads(json.dumps(difference(value, base))), base) == value


def test_every_guide_has_its_main_and_invited_controls_live_within_the_time_for_a_site():
    parts = set()
    for step in (step for lesson in LESSONS for step in guide_manifest(lesson)["steps"]):
        changes, scene = selected(step), scene_of(step["lesson"], **step["query"])
        sliders = [control["name"] for control in step["controls"] if control["kind"] == "slider"]
        invited = [c["name"] for c in step["controls"] if c["name"] in step["focus"] and c["kind"] != "text"]
        assert {*sliders[:1], *invited} <= {name for each in changes for name in each}, step["title"]
        parts.update(part for each in [{}, *changes] for part in scene.but(**each).plan().parts)
    assert sum(part.cost for part in parts) < 800  # estimated seconds of one core, of the 1,200 that two have


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("/scalar?w=0.5", "w"),
        ("/scalar?w=0.5", "steps"),
        ("/flow?view=verdict", "forget_bias"),
        ("/gates?view=inside", "forget_bias"),
        ("/clipping?view=training", "clip"),
        ("/truncation?view=training", "window"),
    ],
)
def test_the_course_sliders_keep_every_stop(link, name):
    step = step_of(link)
    control = next(control for control in step["controls"] if control["name"] == name)
    assert {control["value"], *(each[name] for each in selected(step) if name in each)} == set(values_of(control))


def test_a_dear_slider_is_thinned():
    step = step_of("/memory?view=learning")
    assert 3 <= sum(list(each) == ["steps"] for each in selected(step)) < len(step["controls"][0]["stops"]) - 3


def test_a_choice_that_asks_for_an_upload_is_left_out():
    sources = {each.get("source") for each in selected(step_of("/workbench?view=gates#source"))} - {None}
    assert sources and sources.isdisjoint(["data", "model"])
