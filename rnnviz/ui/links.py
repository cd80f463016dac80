"""Links that open in a new tab, so that the visitor keeps their place: into a lesson, and to the lecture player."""

from urllib.parse import urlencode, urljoin

import streamlit as st

from rnnviz.core.settings import spelled
from rnnviz.core.study import Link
from rnnviz.serving.scene import Scene


def base_path() -> str:
    """The path that the app is served under, with no slash at its end."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def lectures_url() -> str:
    """The player's whole address. It is not one of Streamlit's pages."""
    return urljoin(st.context.url or "http://localhost", f"{base_path()}/lecture")


def scene_of(link: Link) -> Scene:
    return Scene.read(link.lesson, {name: spelled(value) for name, value in link.query.items()})[0]


def lesson_link(link: Link, label: str) -> None:
    st.link_button(label, f"{link.lesson}?{urlencode(scene_of(link).query())}".removesuffix("?"))
