"""What rnnviz uses of Streamlit beyond its public API is in one module, and is still there."""

import ast
import asyncio
import inspect
import re
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from streamlit import net_util
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import Runtime, RuntimeConfig
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.testing.v1 import AppTest
from streamlit.web.server import server_util

from rnnviz.ui import streamlit_internals
from tests.servers import ROOT

PUBLIC = {"streamlit", "streamlit.delta_generator", "streamlit.web.cli"}  # a type, and the `streamlit` command
SOURCES = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "rnnviz").rglob("*.py")]


def uses_of_internals(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    imported = [f"{node.module}" for node in nodes if isinstance(node, ast.ImportFrom)]
    imported += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    if not (imported := {name for name in imported if name.partition(".")[0] == "streamlit"}):
        return set()
    attributes = [ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute)]
    private = {each for each in attributes if re.search(r"(?<!^self)\._(?!(replace|exit)\b)[a-z]|^st\.runtime", each)}
    return (imported - PUBLIC) | private


def test_one_module_alone_uses_streamlits_internals():
    assert [path.name for path in SOURCES if uses_of_internals(path)] == ["streamlit_internals.py"]


def page():
    import streamlit as st

    from rnnviz.ui import streamlit_internals as internals

    st.session_state.keys_before = internals.keys_in_browser()
    st.text_input("Box", key="box")
    st.session_state.value = internals.widget_value("box", None)
    st.session_state.run = internals.session_id(), internals.is_fragment_run(), internals.is_history_run()
    internals.forget_upload("none")

    checks = []
    object.__setattr__(internals._run().session_state, "_yield_callback", lambda: checks.append(1))
    with internals.uninterrupted():
        st.session_state.get("box")
    within = len(checks)
    st.session_state.get("box")
    st.session_state.checks = within, bool(checks)


def test_what_a_run_of_a_page_uses():
    app = AppTest.from_function(page, default_timeout=120).run()
    state = app.text_input[0].set_value("typed").run().session_state
    assert not app.exception
    assert (state.keys_before, state.value) == (["box"], "typed")
    assert state.run[0] and state.run[1:] == (False, False)
    assert state.checks == (0, True)


def test_what_the_server_uses(monkeypatch):
    async def check():
        files = MemoryMediaFileStorage("/media"), MemoryUploadedFileManager("/upload")
        runtime = Runtime(
            RuntimeConfig(script_path=str(ROOT / "app.py"), media_file_storage=files[0], uploaded_file_manager=files[1])
        )
        await runtime.start()
        assert streamlit_internals.current_runtime() is runtime
        streamlit_internals.keep_disconnected_sessions(200, 1000)
        names = [runtime.connect_session(Mock(), {}) for _ in range(130)]  # Streamlit's own store holds 128
        session = runtime._session_mgr.get_session_info(names[0]).session
        session.session_state["file"] = b"mine"
        assert streamlit_internals.is_connected(names[0])
        for name in names:
            runtime.disconnect_session(name)
        assert not streamlit_internals.is_connected(names[0])
        assert streamlit_internals.state_of(names[0]) == {"file": b"mine"}
        streamlit_internals.drop_stale_messages_on_reconnection()
        session._browser_queue.enqueue(ForwardMsg(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY))
        assert runtime.connect_session(Mock(), {}, existing_session_id=names[0]) == names[0]
        assert session.flush_browser_queue() == [] and session.session_state["file"] == b"mine"
        streamlit_internals.close_session(names[0])
        assert streamlit_internals.state_of(names[0]) == session.session_state.filtered_state == {}
        for name in names[1:]:
            streamlit_internals.close_session(name)
        runtime.stop()
        await runtime.stopped

    monkeypatch.setattr(Runtime, "_instance", None)
    with ThreadPoolExecutor(1) as thread:  # Playwright may hold the main thread's loop
        thread.submit(asyncio.run, check()).result()


@pytest.mark.parametrize("name", ["get_internal_ip", "get_external_ip"])
def test_the_origin_check_finds_its_own_address_where_rnnviz_replaces_the_search(name):
    assert callable(getattr(net_util, name)) and f"net_util.{name}" in inspect.getsource(server_util)
    assert name in inspect.getsource(streamlit_internals.never_look_up_own_address)
