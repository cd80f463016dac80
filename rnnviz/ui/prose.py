"""HTML with equations and glossary terms. Streamlit's own `st.html` would strip the MathML."""

from functools import cache
from typing import Any

import streamlit as st

from rnnviz.ui.assets import ASSETS
from rnnviz.ui.streamlit_internals import current_runtime


@cache
def _component(_runtime: object) -> Any:
    """The text is put in at once, so that the page does not jump. Its terms are marked when the module has come."""
    js = f"""export default ({{ parentElement, data }}) => {{
        const root = parentElement.querySelector(".prose");
        if (root.shownHtml !== data.html) root.innerHTML = root.shownHtml = data.html;
        import(new URL("{ASSETS}/prose.js", location)).then((prose) => prose.enliven(root));
    }};"""
    return st.components.v2.component("prose", html='<div class="prose"></div>', js=js, isolate_styles=False)


def show_prose(key: str, html: str) -> None:
    """Shows HTML that `lectures` has made safe."""
    _component(current_runtime())(key=key, data={"html": html})
