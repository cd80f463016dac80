"""The "Your files" popover. What it takes is kept in the visitor's session, and nowhere else."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from rnnviz.core.page import Slot
from rnnviz.core.settings import quoted
from rnnviz.core.uploads import NO_UPLOADS, UPLOADS_OFF, Upload, Uploads
from rnnviz.files.data_files import first_rows
from rnnviz.files.questions import DataFile
from rnnviz.serving.process import pool
from rnnviz.serving.readings import Outcome, Readings
from rnnviz.ui import streamlit_internals
from rnnviz.ui.controls import bound
from rnnviz.ui.visit import Visit

PASTED = "pasted text"
FIRST_WAIT, POLL_SECONDS = 0.3, 0.4  # a small file is read within the first, and the page never has to say so


def held() -> Uploads:
    uploads: Uploads = st.session_state.get("uploads", NO_UPLOADS)
    return uploads if pool().limits.uploads == "on" else UPLOADS_OFF


def _hold(slot: Slot, upload: Upload | None) -> None:
    """Puts an upload in its slot. What was computed from a file goes when the file does."""
    files = dict(held().held)
    if files.pop(slot.name, None):
        st.session_state.pop("kept", None)
    st.session_state.uploads = Uploads(files | ({slot.name: upload} if upload else {}))


def _readings() -> Readings:
    readings: Readings = st.session_state.setdefault("readings", Readings(pool()))
    return readings


def _take(visit: Visit, slot: Slot, upload: Upload) -> None:
    """Queues a file to be read."""
    visit.touch()
    visit.refusals.pop(slot.name, None)
    try:
        _readings().add(slot.name, slot.read, upload)
    except ValueError as error:
        visit.refusals[slot.name] = f"{quoted(upload.name)}: {error}"


def _settle(visit: Visit, slot: Slot, outcome: Outcome) -> None:
    """Puts a file that was read on show. One that could not be leaves its message, and everything else as it was."""
    visit.touch()
    if outcome.upload is None:
        visit.refusals[slot.name] = outcome.refusal
    else:
        _hold(slot, outcome.upload)
        view = visit.scene.view if visit.scene.view in slot.views else slot.views[0]
        visit.go(replace(visit.scene.but(**slot.settings), view=view))
    if not _readings().waiting:  # it closes, and shows the result, unless it has a message or a question
        visit.files_open = bool(visit.refusals) or outcome.upload is None or outcome.upload.value is None


def _collect(visit: Visit, slots: Mapping[str, Slot]) -> None:
    """Takes in the files that have been read, and then runs the page again for them."""
    settled = False
    with streamlit_internals.uninterrupted():
        readings = _readings()
        while outcome := readings.advance(held(), FIRST_WAIT if readings.stalled else 0):
            _settle(visit, slots[outcome.slot], outcome)
            settled = True
    if settled:
        st.rerun()


@st.fragment(run_every=POLL_SECONDS)
def _progress() -> None:
    """Says what is being read, until there is something to collect."""
    readings = _readings()
    if readings.stalled and streamlit_internals.is_fragment_run():
        st.rerun()
    for at, (_, upload) in enumerate(readings.waiting.values()):
        doing = "Reading" if readings.started and not at else "Waiting for a turn to read"
        st.html(f'<p role="status">{doing} <code>{escape(quoted(upload.name).strip("`"))}</code>…</p>', width="content")


def _take_file(visit: Visit, slot: Slot, file: Any) -> None:
    if file is not None:
        _take(visit, slot, Upload(file.name, DataFile(file.getvalue())))
        streamlit_internals.forget_upload(file.file_id)


def _remove(visit: Visit, slot: Slot) -> None:
    with streamlit_internals.uninterrupted():
        visit.touch()
        _hold(slot, None)


def _answer(visit: Visit, slot: Slot, upload: Upload, name: str, answer: str) -> None:
    """Reads the file again with an answer. Later questions may depend on this answer, so they are put again."""
    asks = upload.asks[: [ask.name for ask in upload.asks].index(name) + 1]
    _take(visit, slot, Upload(upload.name, upload.content, {**upload.answers, name: answer}, asks))


def _first_rows(upload: Upload) -> None:
    """Shows how a table was split into names and cells."""
    if rows := first_rows(upload.content):
        style = "padding:0.1em 0.7em 0.1em 0;text-align:left;white-space:nowrap"
        html = "".join(
            "<tr>" + "".join(f'<{tag} style="{style}">{escape(cell[:24])}</{tag}>' for cell in row) + "</tr>"
            for row, tag in zip(rows, ["th"] + ["td"] * len(rows), strict=False)
        )
        box = 'role="region" aria-label="The first rows" tabindex="0" style="overflow-x:auto;font-size:0.85em"'
        st.html(f"<div {box}><table>{html}</table></div>")


def _paste_box(visit: Visit, slot: Slot) -> None:
    def take() -> None:
        with streamlit_internals.uninterrupted():
            _take(visit, slot, Upload(PASTED, DataFile(st.session_state[key].encode(errors="replace"))))

    key = f"paste-{slot.name}"
    st.text_area(slot.paste, key=key, height=80, persist_state="session", on_change=visit.touch)
    st.button("Use what is pasted", f"use-{key}", on_click=take)


def _slot(visit: Visit, slot: Slot) -> None:
    # Bound to None, so that an empty uploader takes the place of one that has delivered its file.
    st.file_uploader(slot.label, help=slot.help, **bound(f"upload-{slot.name}", None, partial(_take_file, visit, slot)))
    if slot.name in visit.refusals:
        st.error(visit.refusals[slot.name])
    if (upload := held().held.get(slot.name)) and slot.name not in _readings().waiting:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(quoted(upload.name))
            st.button("Remove", f"remove-{slot.name}", on_click=_remove, args=(visit, slot), size="small")
        for ask in upload.asks:
            answer = upload.answers.get(ask.name)
            binding = bound(f"ask-{slot.name}-{ask.name}", answer, partial(_answer, visit, slot, upload, ask.name))
            st.selectbox(ask.question, ask.choices, None if answer is None else ask.choices.index(answer), **binding)
        _first_rows(upload)
    if slot.paste:
        _paste_box(visit, slot)


def popover(visit: Visit, columns: Sequence[Sequence[Slot]]) -> None:
    if not held().allowed:
        st.button("Uploads are off", disabled=True, help="This server takes no files. The examples work.")
        return

    def toggled(opened: bool) -> None:
        visit.touch()
        visit.refusals, visit.files_open = {}, opened

    _collect(visit, {slot.name: slot for slots in columns for slot in slots})
    binding = bound("files", visit.files_open, toggled)
    if visit.files_open:
        st.session_state.setdefault(binding["key"], True)  # a popover takes no first value
    files = st.popover("Your files", type="primary", **binding)
    if files.open:
        with files:
            progress = st.container()
            for column, slots in zip(st.columns(len(columns), width=660), columns, strict=True):
                with column:
                    for slot in slots:
                        _slot(visit, slot)
            st.caption("Files stay in this tab's session on the server. A reload forgets them.")
    if _readings().waiting:
        with progress if files.open else st.container(width="content"):
            _progress()
