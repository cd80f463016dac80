"""The Share and Save dialogs, and a view as a step of a lecture."""

import time
from dataclasses import replace
from functools import cache
from html import escape
from typing import Any
from urllib.parse import urlencode, urlsplit

import segno
import streamlit as st

from rnnviz import export
from rnnviz.charts.board import File, Json
from rnnviz.lessons import LESSONS, views_of
from rnnviz.serving.scene import Scene
from rnnviz.ui import streamlit_internals
from rnnviz.ui.watch import Watch

SAVER = """export default ({ data }) => {
  const end = data.indexOf(10);
  const heading = new TextDecoder().decode(data.subarray(0, end));
  if (window.lastSaved === heading) return;
  window.lastSaved = heading;
  const href = URL.createObjectURL(new Blob([data.subarray(end + 1)]));
  Object.assign(document.createElement("a"), { href, download: heading.split(" ")[0] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
};"""


def link(page_url: str, scene: Scene, **extra: str) -> str:
    return urlsplit(page_url)._replace(query=urlencode(scene.query() | extra), fragment="").geturl()


def lecture_step(scene: Scene) -> Json:
    """What `static/lecture/adding.js` adds to the visitor's lecture. The title is HTML."""
    title = escape(f"{LESSONS[scene.lesson].label}: {views_of(scene.lesson).VIEWS[scene.view].label}")
    if scene.step and not scene.departs_from_step:
        title = scene.step.title
    unchanged = scene.guide and scene == scene.at_step(scene.guide)
    query = replace(scene, present=False, guide=scene.guide if unchanged else 0).query()
    step = {"title": title, "link": f"/{scene.lesson}?{urlencode(query)}", "uploads": bool(scene.uploads.held)}
    return step | {"id": time.time()}


@st.dialog("Share this view", width="large")
def share_dialog(scene: Scene) -> None:
    page_url = st.context.url or ""
    picture, words = st.columns([5, 6])
    scene = replace(scene, predict=words.toggle("Hide the answer until the reader has predicted it", scene.predict))
    url = link(page_url, scene)
    try:
        code = segno.make_qr(url, error="l").png_data_uri(scale=12, border=4)
        picture.html(f'<img class="qr" src="{code}" alt="A QR code of the link">')
    except segno.DataOverflowError:
        picture.info("This link is too long for a QR code. Shorten the text in it.")
    with words:
        if scene.uploads.held:
            st.markdown("The link opens the same settings. It does not carry your files.")
        else:
            st.markdown("The link opens the same settings and the same numbers.")
        st.code(url, None, wrap_lines=True)
        if urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1"):
            st.warning(
                "This address works only on this computer. For phones in the room, start with "
                "`rnnviz --host 0.0.0.0` and open the app by this computer's network address."
            )
        st.markdown("To embed it in a course page:")
        frame = f'src="{escape(link(page_url, scene, embed="true"))}" title="{escape(LESSONS[scene.lesson].title)}"'
        st.code(f'<iframe {frame} width="100%" height="720"></iframe>', None, wrap_lines=True)


@cache
def _saver(_runtime: object) -> Any:
    return st.components.v2.component("saver", js=SAVER)


def _download_button(file: File) -> None:
    """Offers a file, and sends it down the visitor's WebSocket.

    Streamlit's own button puts it at a URL. Anyone could fetch that, and it is deleted after the next two runs of any
    visitor's page, which in a class is before the browser has asked for it.
    """
    if st.button(file.label, width="stretch"):
        heading = f"{file.name} {time.monotonic()}\n"  # the time makes a second click a new message
        _saver(streamlit_internals.current_runtime())(key="saver", data=heading.encode() + file.make())


def _offer_script(scene: Scene, name: str) -> None:
    """Offers the lesson's script on its first view, which is what it computes. The other views name that one."""
    view = Scene.opening(scene.lesson).view
    if scene.view != view:
        st.caption(f"This view has no Python script. The view “{views_of(scene.lesson).VIEWS[view].label}” has one.")
        return
    _download_button(
        File("A Python script for these settings", name, export.as_script(scene.lesson, scene.settings).encode)
    )
    ghost = " It leaves out the pinned curve." if scene.pinned else ""
    st.caption(f"Plain NumPy or PyTorch. It does not need rnnviz.{ghost}")


@st.dialog("Save")
def save_dialog(watch: Watch) -> None:
    scene, board = watch.scene, watch.board()
    name = f"rnnviz-{scene.lesson}"
    if board:

        def page() -> bytes:
            return export.as_html(scene.lesson, scene.settings, watch.board() or board).encode(errors="replace")

        for file in [*board.files, File("This view as one HTML file", f"{name}.html", page)]:
            _download_button(file)
        st.caption("It works offline, with the runs that are in when you save.")
    else:
        st.caption("The HTML file is offered here once there is a chart.")
    if export.has_script(scene.lesson):
        _offer_script(scene, f"{name}.py")
    st.caption("For one chart as SVG, PNG or CSV, use the arrow at its top.")
