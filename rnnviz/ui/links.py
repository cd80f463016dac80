"""Links from the study pages into a lesson. They open in a new tab, so that the student keeps their place."""

from urllib.parse import urlencode

import streamlit as st

from rnnviz.core.settings import spelled
from rnnviz.core.study import Link
from rnnviz.serving.scene import Scene


def scene_of(link: Link) -> Scene:
    return Scene.read(link.lesson, {name: spelled(value) for name, value in link.query.items()})[0]


def lesson_link(link: Link, label: str) -> None:
    st.link_button(label, f"{link.lesson}?{urlencode(scene_of(link).query())}".removesuffix("?"))
