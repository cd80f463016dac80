"""What lies below a lesson's picture: the explanation, the code, a question, and the way to the next lesson."""

import inspect
from collections.abc import Sequence
from typing import Any

import streamlit as st

from rnnviz.lectures.cards import ending
from rnnviz.lectures.guides import explanation_of
from rnnviz.lessons import neighbour_of, page_of
from rnnviz.ui.prose import show_prose
from rnnviz.ui.visit import Visit


def _code(functions: Sequence[Any]) -> None:
    for function in functions:
        compiled = hasattr(function, "py_func")
        function = inspect.unwrap(function)
        path = f"{function.__module__.replace('.', '/')}.py"
        st.caption(f"The fast version, which is compiled and does the work: {path}" if compiled else path)
        st.code(inspect.getsource(function), "python")


def show_explanation(visit: Visit) -> None:
    lesson = visit.scene.lesson
    explanation = explanation_of(lesson)
    show_prose("explanation", explanation.introduction)
    expander = st.expander("The code", key="source", on_change=visit.touch)
    if expander.open:
        with expander:
            _code(page_of(lesson).functions())
    show_prose("ending", ending(explanation))
    if following := neighbour_of(lesson, 1):
        with st.container(key="following"):
            st.page_link(f"pages/{following.name}.py", label=f"**Next lesson:** {following.title}")
