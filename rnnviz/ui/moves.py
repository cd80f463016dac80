"""A slider's move in a crowd: only the slider's box and the board are made again, which is under half of a page's cost.

The browser still asks for the whole page, and gets it whenever anything else on it may differ.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from rnnviz.charts.board import Json
from rnnviz.lessons import page_of
from rnnviz.ui import streamlit_internals, watch
from rnnviz.ui.visit import Visit, current, write_url

CROWD = 40  # visitors


def _layout(visit: Visit) -> tuple[object, ...]:
    """All that the page around the board shows, apart from the values of the settings."""
    scene = visit.scene
    return (
        streamlit_internals.page_hash(),
        [value for name, value in vars(scene).items() if name != "settings"],
        (visit.warnings, visit.veiled, visit.adding, scene.guide or visit.last_step),
        scene.departs_from_step,
        page_of(scene.lesson).idle(scene.settings),
    )


def forget_layout() -> None:
    st.session_state.pop("laid_out", None)


def note_layout(visit: Visit, look: Callable[[], Json]) -> None:
    """Call this once the whole page is made. `look` gives what `watch.show` takes."""
    st.session_state.laid_out = visit.scene.settings, _layout(visit), look


def move(visit: Visit, name: str, value: Any, draw_box: Callable[[], None]) -> None:
    """A slider's callback."""
    visit.change(name, value)
    scene = visit.scene
    if len(watch.visitors()) <= CROWD or visit.warnings or page_of(scene.lesson).slots:
        return
    shown, layout, look = st.session_state.get("laid_out", (None, None, None))
    if streamlit_internals.is_history_run() or layout != _layout(visit):
        return
    if any(getattr(scene.settings, other) != old for other, old in shown if other != name):
        return
    write_url(current(scene.lesson))
    draw_box()
    note_layout(visit, look)
    watch.show_instead(watch.watch_of(scene), look())
