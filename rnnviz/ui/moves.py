"""A slider's move in a crowd: only the slider's box and the board are made again, which is under half of a page's cost.

The browser still asks for the whole page, and gets it whenever anything else on it may differ.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from rnnviz.charts.board import Json
from rnnviz.lessons import page_of
from rnnviz.ui import streamlit_internals, watch
from rnnviz.ui.visit import Visit, current, write_url

CROWD = 40  # visitors
MOST_MOVES = 30  # in a row. Only a whole run frees the state of the boxes that were replaced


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


def note_layout(visit: Visit, look: Callable[[], Json], moves: int = 0) -> None:
    """Call this once the whole page is made. `look` gives what `watch.show` takes."""
    st.session_state.laid_out = visit.scene.settings, _layout(visit), look, moves


def move(visit: Visit, name: str, value: Any, draw_box: Callable[[], None]) -> None:
    """A slider's callback."""
    visit.change(name, value)
    scene = visit.scene
    if len(watch.visitors()) <= CROWD or "laid_out" not in st.session_state or page_of(scene.lesson).slots:
        return
    shown, layout, look, moves = st.session_state.laid_out
    if moves >= MOST_MOVES or streamlit_internals.is_history_run() or visit.warnings or layout != _layout(visit):
        return
    if [other for other, old in shown if getattr(scene.settings, other) != old] != [name]:
        return
    write_url(current(scene.lesson))
    # The browser keeps a replaced widget until a whole run ends, unless it was sent in the same run. So both are sent.
    with streamlit_internals.as_the_page():
        for visit.scene in (replace(scene, settings=shown), scene):  # noqa: B020
            draw_box()
    note_layout(visit, look, moves + 1)
    watch.show_instead(watch.watch_of(scene), look())
