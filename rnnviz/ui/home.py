"""The home page: a live picture, the core path, further reading, and the papers behind the lessons."""

from collections.abc import Iterable

import streamlit as st

from rnnviz.core.lesson import Lesson
from rnnviz.lessons import CHAPTERS, GOALS, LESSONS, page_of
from rnnviz.serving.scene import Scene
from rnnviz.ui import links, previews, watch
from rnnviz.ui.controls import control
from rnnviz.ui.prose import show_prose
from rnnviz.ui.visit import Visit

PICTURE_HEIGHT = 0.46  # as a share of the window's


def _live_picture(lesson: Lesson) -> None:
    """The first step of the lesson's guide, with its main slider."""
    if "home" not in st.session_state:
        st.session_state.home = Visit(Scene.opening(lesson.name).at_step(1))
    visit: Visit = st.session_state.home
    slider = page_of(lesson.name).controls_of(visit.scene.view)[0]
    watched = watch.watch_of(visit.scene)
    with st.container(key="controls", horizontal=True, vertical_alignment="center", gap="medium"):
        show_prose("invitation", f'<div class="card">{lesson.invitation}</div>')
        control(visit, slider, typed_box=False)
    with st.container(key="featured"):
        watch.show(watched, previews.addresses(visit.scene, [slider]) | {"height": PICTURE_HEIGHT}, visit.change)


def _entry(lesson: Lesson, number: str = "") -> None:
    st.page_link(f"pages/{lesson.name}.py", label=f"**{number}{lesson.label}**")
    st.markdown(lesson.question)


def _core_path(core: list[Lesson]) -> None:
    st.header("The core path", anchor=False)
    with st.container(key="route", horizontal=True):
        for chapter, goal in GOALS.items():
            with st.container(gap=None):
                st.subheader(goal, anchor=False)
                for lesson in CHAPTERS[chapter]:
                    _entry(lesson, f"{core.index(lesson) + 1}. ")


def _further_reading(lessons: Iterable[Lesson]) -> None:
    st.header("Further reading", anchor=False)
    with st.container(key="further", horizontal=True):
        for lesson in lessons:
            with st.container(gap=None):
                _entry(lesson)


def _timeline() -> None:
    st.header("The papers behind the lessons", anchor=False)
    papers = [(lesson.paper, name) for name, lesson in LESSONS.items() if lesson.paper]
    with st.container(key="timeline", horizontal=True):
        for paper, name in sorted(papers, key=lambda pair: pair[0].year):
            with st.container(gap=None):
                st.page_link(f"pages/{name}.py", label=f"**{paper.year}** {paper.idea}")
                st.markdown(f"{paper.authors}, [{paper.title}]({paper.url})")


def show() -> None:
    core = [lesson for chapter in GOALS for lesson in CHAPTERS[chapter]]
    with st.container(key="welcome", horizontal=True, vertical_alignment="center"):
        st.title("How recurrent networks learn, and why they forget", anchor=False)
        with st.container(key="study", horizontal=True, width="content"):
            st.page_link(f"pages/{core[0].name}.py", label="**Start the first lesson**")
            st.page_link("pages/exercises.py", label="Exercises")
            st.page_link("pages/quiz.py", label="Self-check")
            st.page_link(links.lectures_url(), label="Lectures")
    if featured := next((lesson for lesson in LESSONS.values() if lesson.invitation), None):
        _live_picture(featured)
    else:
        watch.leave()
    with st.container(key="contents", gap="xsmall"):
        _core_path(core)
        _further_reading(lesson for lesson in LESSONS.values() if lesson not in core)
        _timeline()
