"""The frame that every lesson shares: title, controls, board, presets, equation and source."""

import inspect
from dataclasses import replace

import streamlit as st

from rnnviz.charts.board import Json
from rnnviz.core.page import Page
from rnnviz.lessons import LESSONS, page_of, views_of
from rnnviz.serving.logs import working_on
from rnnviz.serving.scene import Scene
from rnnviz.ui import assets, presenter, previews, uploads, watch
from rnnviz.ui.controls import bound, catch_up, control, line_joins, press_button
from rnnviz.ui.share import save_dialog, share_dialog
from rnnviz.ui.visit import Visit, current, write_url


def _actions(page: Page, visit: Visit, watched: watch.Watch) -> None:
    scene = visit.scene
    if scene.present:
        presenter.clicker(page, visit)

    def pin() -> None:
        visit.go(replace(visit.scene, pinned=None if visit.scene.pinned else visit.scene.settings))

    def reset() -> None:
        visit.begin(replace(Scene.opening(visit.scene.lesson), present=scene.present, predict=scene.predict))
        visit.preset = None

    press_button("Unpin" if scene.pinned else "Pin", "pin", pin, disabled=not scene.pinnable, size="small")
    if not scene.present:
        press_button("Reset", "reset", reset, size="small")
    if st.button("Share", on_click=visit.touch, size="small"):
        share_dialog(watched.scene)
    if not scene.present and st.button("Save", on_click=visit.touch, size="small"):
        save_dialog(watched)
    presenter.switch(visit, "present", "Present")


def _controls(page: Page, visit: Visit) -> None:
    idle = page.idle(visit.scene.settings)
    specs = {name: spec for name, spec in visit.scene.settings.specs().items() if name not in idle}
    shown = [name for name in page.controls_of(visit.scene.view) if name in specs]
    for name in shown:
        if not visit.scene.present or specs[name].kind != "choice" or name == shown[0]:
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


def _presets(page: Page, visit: Visit, at: int | None) -> None:
    st.pills(
        "Worth trying",
        range(len(page.presets)),
        default=at,
        required=True,
        format_func=lambda index: page.presets[index].label,
        wrap=True,
        **bound(f"{visit.scene.lesson}-preset", at, lambda index: presenter.go_to_preset(page, visit, index)),
    )


def _source(page: Page, visit: Visit) -> None:
    expander = st.expander("The code", key="source", on_change=visit.touch)
    if expander.open:
        for function in page.source:
            fast = "The fast version, which is compiled and does the work: " * hasattr(function, "py_func")
            function = inspect.unwrap(function)
            expander.caption(f"{fast}{function.__module__.replace('.', '/')}.py")
            expander.code(inspect.getsource(function), "python")


def _look(page: Page, visit: Visit, question: str) -> Json:
    """What the browser needs besides the board."""
    scene, veil = visit.scene, question if visit.veiled else ""
    look = {"present": scene.present, "veil": veil, "begun": visit.begun, "joins": line_joins(visit)}
    return previews.addresses(scene, page.controls_of(scene.view)) | look


def show(name: str) -> None:
    """Lays out the page of the lesson with this name."""
    page = page_of(name)
    visit = current(name)
    presenter.follow_step(page, visit)
    write_url(visit)
    scene = replace(visit.scene, uploads=uploads.held()) if page.slots else visit.scene
    with working_on(scene):
        _lay_out(page, visit, scene)


def _lay_out(page: Page, visit: Visit, scene: Scene) -> None:
    watched = watch.watch_of(scene)  # first, so that the pool works while the page is laid out
    at = presenter.matching_preset(page, visit)
    question = page.presets[at].question if at is not None and scene.present else LESSONS[visit.scene.lesson].question
    if scene.present:
        st.html(assets.PRESENTER_STYLE)

    # The same containers in the same order on every run, so that the charts are never mounted anew.
    with st.container(
        key="presenting" if scene.present else "heading", horizontal=True, vertical_alignment="center", gap="xsmall"
    ):
        st.title(question, anchor=False)
        _actions(page, visit, watched)
    with st.container(key="controls", horizontal=True, vertical_alignment="bottom", gap="medium"):
        _controls(page, visit)
    with st.container(key="views"):
        for problem in visit.warnings:
            st.warning(problem)
        if not scene.present:
            _views(visit)
    stage = st.container(key="stage")
    with st.container(key="reading"):
        if not scene.present:
            _presets(page, visit, at)
        worked = st.empty()
        if not scene.present:
            st.markdown(page.prose, width=860)
            _source(page, visit)
    catch_up()
    with stage:
        watch.show(watched, _look(page, visit, question), worked, visit.change)
