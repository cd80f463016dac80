"""Presenter mode: Back and Next step through the presets, and on to the neighbouring lesson."""

from dataclasses import replace

import streamlit as st

from rnnviz.core.page import Page, Preset
from rnnviz.lessons import LESSONS
from rnnviz.serving.scene import Scene
from rnnviz.ui.controls import bound, press_button
from rnnviz.ui.visit import Visit


def applied(preset: Preset, scene: Scene) -> Scene:
    opening = Scene.opening(scene.lesson).but(**preset.settings)
    return replace(scene, settings=opening.settings, view=preset.view or opening.view)


def matching_preset(page: Page, visit: Visit) -> int | None:
    """The preset that the scene is at. Of two that are the same, the one that was chosen."""
    matches = [index for index, preset in enumerate(page.presets) if applied(preset, visit.scene) == visit.scene]
    return visit.preset if visit.preset in matches else next(iter(matches), None)


def go_to_preset(page: Page, visit: Visit, index: int, veiled: bool = False) -> None:
    visit.begin(applied(page.presets[index], visit.scene))
    visit.preset, visit.veiled = index, veiled


def _step(page: Page, visit: Visit, direction: int) -> None:
    if visit.veiled and direction > 0:
        visit.go(visit.scene)
        return
    at = visit.preset if visit.preset is not None else matching_preset(page, visit)
    index = direction + (-1 if at is None else at)
    names = list(LESSONS)
    neighbour = names.index(visit.scene.lesson) + direction
    if 0 <= index < len(page.presets):
        go_to_preset(page, visit, index, veiled=visit.scene.predict and direction > 0)
    elif 0 <= neighbour < len(names):
        st.session_state.stepping = names[neighbour], direction
    visit.touch()


def follow_step(page: Page, visit: Visit) -> None:
    """Leave for the lesson that a step led to, or on arriving there, open its first or last preset."""
    if "stepping" not in st.session_state:
        return
    lesson, direction = st.session_state.stepping
    if lesson != visit.scene.lesson:
        st.switch_page(
            f"pages/{lesson}.py", query_params={"present": "1"} | ({"predict": "1"} if visit.scene.predict else {})
        )
    del st.session_state.stepping
    go_to_preset(page, visit, 0 if direction > 0 else len(page.presets) - 1, visit.scene.predict and direction > 0)


def switch(visit: Visit, name: str, label: str) -> None:
    value = getattr(visit.scene, name)
    st.toggle(label, value, **bound(name, value, lambda on: visit.go(replace(visit.scene, **{name: on}))))


def clicker(page: Page, visit: Visit) -> None:
    """`static/app.js` presses these two buttons for a clicker's keys."""
    press_button("Back", "back", lambda: _step(page, visit, -1), size="small")
    label = "Show" if visit.veiled else "Next"
    press_button(label, "next", lambda: _step(page, visit, 1), size="small", type="primary")
    switch(visit, "predict", "Predict first")
