"""The guide above a lesson's controls: its card, and the buttons that walk its steps and lead on to the next lesson."""

from dataclasses import replace
from html import escape

import streamlit as st

from rnnviz.lectures.cards import step_card, task_card
from rnnviz.lectures.guides import guide_of
from rnnviz.lessons import neighbour_of, views_of
from rnnviz.serving.scene import Scene
from rnnviz.ui.controls import press_button
from rnnviz.ui.prose import show_prose
from rnnviz.ui.visit import Visit


def go_to_step(visit: Visit, number: int, forward: bool = False) -> None:
    """With "Predict first", a step that is reached going forward opens veiled."""
    visit.begin(visit.scene.at_step(number))
    visit.ask(visit.scene.predict and forward)


def reset(visit: Visit) -> None:
    """Restores the step that the reader is at, or the first one. A veiled result stays veiled."""
    go_to_step(visit, visit.scene.guide or 1, forward=visit.veiled)


def _walk(visit: Visit, direction: int) -> None:
    lesson = visit.scene.lesson
    number = (visit.scene.guide or visit.last_step) + direction
    if visit.veiled and direction > 0:
        visit.veiled = False
    elif 1 <= number <= len(guide_of(lesson).steps):
        go_to_step(visit, number, forward=direction > 0)
    elif neighbour := neighbour_of(lesson, direction):
        st.session_state.walking = neighbour.name, direction
    visit.touch()


def follow_walk(visit: Visit) -> None:
    """Leaves for the lesson that Back or Next led to, or on arriving there, opens its last or first step."""
    if "walking" not in st.session_state:
        return
    lesson, direction = st.session_state.walking
    if lesson != visit.scene.lesson:
        switches = {name: "1" for name in ("present", "predict") if getattr(visit.scene, name)}
        st.switch_page(f"pages/{lesson}.py", query_params=switches)
    del st.session_state.walking
    go_to_step(visit, 1 if direction > 0 else len(guide_of(lesson).steps), forward=direction > 0)


def _card(scene: Scene, veiled: bool) -> str:
    guide = guide_of(scene.lesson)
    if not scene.step:
        task = views_of(scene.lesson).VIEWS[scene.view].task
        return task_card(f"<p>{escape(task)}</p>" if task else guide.introduction)
    step = scene.step
    if veiled:  # the text that tells the result keeps its room, so that the chart does not move when it is shown
        step = replace(step, afterwards=f"<div data-result>{step.afterwards}</div>")
    return step_card(step, scene.guide, len(guide.steps), changed=scene.departs_from_step)


def show_guide(visit: Visit) -> None:
    """`static/app.js` presses Back and Next for a clicker's keys."""
    scene, count = visit.scene, len(guide_of(visit.scene.lesson).steps)
    at = scene.guide or visit.last_step
    show_prose("card", _card(scene, visit.veiled))
    with st.container(key="walk", horizontal=True, gap="xsmall", width="content", vertical_alignment="center"):
        if not scene.guide and not scene.present:
            if visit.veiled:
                press_button("Show", "next", lambda: _walk(visit, 1), type="primary")
            else:
                label = "Back to the guide" if at else "Start the guide"
                press_button(label, "guide", lambda: go_to_step(visit, at or 1, forward=True), type="primary")
            return
        press_button("Back", "back", lambda: _walk(visit, -1), disabled=at <= 1 and not neighbour_of(scene.lesson, -1))
        ended = at == count and not visit.veiled
        label = "Show" if visit.veiled else "Next lesson" if ended else "Next"
        stuck = ended and not neighbour_of(scene.lesson, 1)
        press_button(label, "next", lambda: _walk(visit, 1), disabled=stuck, type="primary")
        if not scene.present:
            hint = "Leave the guide, and choose among all the views of this lesson."
            press_button("Explore", "explore", lambda: visit.go(replace(visit.scene, guide=0)), help=hint)
