"""Navigation and page set-up. Start it with `rnnviz`, or `streamlit run app.py`."""

import streamlit as st

from rnnviz.lessons import LESSONS
from rnnviz.ui import assets, server


def main() -> None:
    pages = [st.Page("pages/home.py", title="rnnviz", default=True)]
    pages += [st.Page(f"pages/{name}.py", title=lesson.label, url_path=name) for name, lesson in LESSONS.items()]
    st.set_page_config(page_icon="🔁", layout="wide")
    st.html(assets.PAGE_STYLE)
    st.navigation(pages, position="hidden" if st.context.is_embedded else "top").run()


app = st.App(main, **server.options())
