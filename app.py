"""Navigation and page set-up. Start it with `rnnviz`, or `streamlit run app.py`."""

from copy import copy
from functools import cache
from typing import Any

import streamlit as st

from rnnviz.lessons import CHAPTERS, STUDY_PAGES
from rnnviz.ui import assets, controls, links, server, streamlit_internals, visit


@cache
def _menu() -> dict[str, list[Any]]:
    """The pages by chapter. They are made once, since st.Page looks at the disk."""
    pages = {"": [st.Page("pages/home.py", title="rnnviz", default=True)]}
    for chapter, lessons in CHAPTERS.items():
        pages[chapter] = [st.Page(f"pages/{each.name}.py", title=each.label, url_path=each.name) for each in lessons]
    pages["Study"] = [st.Page(f"pages/{name}.py", title=label, url_path=name) for name, label in STUDY_PAGES.items()]
    return pages


def main() -> None:
    pages = {chapter: [*map(copy, each)] for chapter, each in _menu().items()}  # a run marks the page that it shows
    pages["Study"].append(st.Page(links.lectures_url(), title="Lectures"))
    st.set_page_config(page_icon="🔁", layout="wide")
    st.html(assets.PAGE_STYLE)
    page = st.navigation(pages, position="hidden" if st.context.is_embedded else "top")
    controls.press_button("Resync", "resync", lambda: None)  # hidden; the browser presses it when it has reconnected
    visit.arrive(page.url_path)
    if streamlit_internals.is_history_run():
        controls.replace_widgets()
    page.run()
    controls.catch_up()


app = st.App(main, **server.options())
