"""The frame that every lesson shares: title, guide, controls, board and explanation."""

from dataclasses import replace

import streamlit as st

from rnnviz.charts.board import Json
from rnnviz.core.page import Page
from rnnviz.lessons import LESSONS, page_of, views_of
from rnnviz.serving.logs import working_on
from rnnviz.serving.scene import Scene
from rnnviz.ui import assets, guide, moves, previews, uploads, watch
from rnnviz.ui.controls import bound, catch_up, control, line_joins, press_button
from rnnviz.ui.explanation import show_explanation
from rnnviz.ui.share import lecture_step, save_dialog, share_dialog
from rnnviz.ui.visit import Visit, current, write_url


def _switch(visit: Visit, name: str, label: str) -> None:
    value = getattr(visit.scene, name)
    st.toggle(label, value, **bound(name, value, lambda on: visit.go(replace(visit.scene, **{name: on}))))


def _actions(visit: Visit, watched: watch.Watch) -> None:
    scene = visit.scene
    if scene.present:
        _switch(visit, "predict", "Predict first")

    def pin() -> None:
        visit.go(replace(visit.scene, pinned=None if visit.scene.pinned else visit.scene.settings))

    def add() -> None:
        visit.adding = visit.touched = True

    press_button("Unpin" if scene.pinned else "Pin", "pin", pin, disabled=not scene.pinnable, size="small")
    press_button("Reset", "reset", lambda: guide.reset(visit), size="small")
    if st.button("Share", on_click=visit.touch, size="small"):
        share_dialog(replace(watched.scene, guide=scene.guide, predict=visit.veiled))
    if not scene.present:
        if st.button("Save", on_click=visit.touch, disabled=visit.veiled, size="small"):
            save_dialog(watched)
        press_button("Add to lecture", "add", add, size="small")
    _switch(visit, "present", "Present")


def _controls(page: Page, visit: Visit) -> None:
    idle = page.idle(visit.scene.settings)
    specs = {name: spec for name, spec in visit.scene.settings.specs().items() if name not in idle}
    shown = [name for name in page.controls_of(visit.scene.view) if name in specs]
    for name in shown:
        control(visit, name, typed_box=not visit.scene.present)
    if not visit.scene.present:
        if page.slots:
            uploads.popover(visit, page.slots)
        more = st.popover("More", key="more", on_change=visit.touch)
        if more.open:
            with more:
                for name in specs:
                    if name not in shown:
                        control(visit, name)


def _views(visit: Visit) -> None:
    views, view = views_of(visit.scene.lesson).VIEWS, visit.scene.view
    st.segmented_control(
        "View",
        list(views),
        default=view,
        required=True,
        format_func=lambda name: views[name].label,
        label_visibility="collapsed",
        size="small",
        **bound(f"{visit.scene.lesson}-view", view, lambda chosen: visit.go(replace(visit.scene, view=chosen))),
    )


def _with_uploads(page: Page, visit: Visit) -> Scene:
    return replace(visit.scene, uploads=uploads.held()) if page.slots else visit.scene


def _look(page: Page, visit: Visit) -> Json:
    """What the browser needs besides the board."""
    scene = _with_uploads(page, visit)
    choices = scene.step.choices if scene.step and not scene.departs_from_step else ()
    look = {"present": scene.present, "begun": visit.begun, "joins": line_joins(visit), "added": visit.added}
    look |= {"asked": visit.asked, "veil": visit.veiled, "choices": [choice._asdict() for choice in choices]}
    look |= {"guide": scene.guide, "focus": scene.step.focus if scene.step else ()}
    return previews.addresses(scene, page.controls_of(scene.view)) | look


def show(name: str) -> None:
    """Lays out the page of the lesson with this name."""
    moves.forget_layout()
    page = page_of(name)
    visit = current(name)
    guide.follow_walk(visit)
    write_url(visit)
    scene = _with_uploads(page, visit)
    if visit.adding:  # here, and not in the callback: a slider that moved just before may report after it
        visit.adding, visit.added = False, lecture_step(scene)
    with working_on(scene):
        _lay_out(page, visit, scene)


def _lay_out(page: Page, visit: Visit, scene: Scene) -> None:
    watched = watch.watch_of(scene)  # first, so that the pool works while the page is laid out
    if scene.present:
        st.html(assets.PRESENTER_STYLE)

    # The same containers in the same order on every run, so that the charts are never mounted anew.
    with st.container(
        key="presenting" if scene.present else "heading", horizontal=True, vertical_alignment="center", gap="xsmall"
    ):
        st.title(LESSONS[scene.lesson].title, anchor=False)
        _actions(visit, watched)
    with st.container(key="guide", horizontal=True, vertical_alignment="center"):
        guide.show_guide(visit)
    with st.container(key="controls", horizontal=True, vertical_alignment="bottom", gap="medium"):
        _controls(page, visit)
    with st.container(key="views"):
        for problem in visit.warnings:
            st.warning(problem)
        if not scene.present and not scene.guide:
            _views(visit)
    stage = st.container(key="stage")
    with st.container(key="reading"):
        if not scene.present and not visit.veiled:
            show_explanation(visit)
    catch_up()
    with stage:
        watch.show(watched, _look(page, visit), visit.change)
    moves.note_layout(visit, lambda: _look(page, visit))
