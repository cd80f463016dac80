"""What rnnviz uses of Streamlit beyond its public API is in one module, and is still there."""

import ast
import asyncio
import inspect
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from unittest.mock import Mock

import pytest
from streamlit import config, net_util
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import Runtime, RuntimeConfig, app_session, websocket_session_manager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.session_manager import SessionClientDisconnectedError
from streamlit.testing.v1 import AppTest
from streamlit.web.server import server_util

from rnnviz.ui import streamlit_internals
from tests.servers import ROOT

PUBLIC = {"streamlit", "streamlit.delta_generator", "streamlit.web.cli"}  # a type, and the `streamlit` command
ELEMENTS = 40
PAGE = [str(at) for at in range(ELEMENTS)]
SOURCES = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "rnnviz").rglob("*.py")]


def uses_of_internals(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    imported = [f"{node.module}" for node in nodes if isinstance(node, ast.ImportFrom)]
    imported += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    if not (imported := {name for name in imported if name.partition(".")[0] == "streamlit"}):
        return set()
    attributes = [ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute)]
    private = {
        each for each in attributes if re.search(r"(?<!^self)\._(?!(replace|asdict|exit)\b)[a-z]|^st\.runtime", each)
    }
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


@pytest.fixture
def with_runtime(monkeypatch, tmp_path):
    """Runs `check(runtime)` on a Streamlit runtime with no network, whose page has ELEMENTS texts."""
    script = tmp_path / "page.py"
    script.write_text(f"import streamlit as st\nfor at in range({ELEMENTS}): st.text(at)")
    monkeypatch.setattr(Runtime, "_instance", None)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr(app_session, "ScriptRunner", app_session.ScriptRunner)
    monkeypatch.setattr(websocket_session_manager, "AppSession", websocket_session_manager.AppSession)

    async def run(check):
        files = {"media_file_storage": MemoryMediaFileStorage("/media")}
        files["uploaded_file_manager"] = MemoryUploadedFileManager("/upload")
        runtime = Runtime(RuntimeConfig(script_path=str(script), **files))
        await runtime.start()
        try:
            await check(runtime)
        finally:
            runtime.stop()
            await runtime.stopped

    with ThreadPoolExecutor(1) as thread:  # Playwright may hold the main thread's loop
        yield lambda check: thread.submit(asyncio.run, run(check)).result()


def run_page(runtime, name):
    """Runs a session's page to its end, while the event loop stands still."""
    session = runtime._session_mgr.get_session_info(name).session
    session.request_rerun(None)
    session._scriptrunner._script_thread.join()


def texts_sent(client):
    messages = [call.args[0] for call in client.write_forward_msg.call_args_list]
    return [each.delta.new_element.text.body for each in messages if each.HasField("delta")]


async def rounds(count):
    for _ in range(count):
        await asyncio.sleep(0)


@pytest.mark.parametrize("mended", [True, False])
def test_a_crowds_pages_are_all_sent_within_a_few_rounds_of_the_event_loop(with_runtime, mended):
    """Streamlit alone needs a round for each message, which stalls a server whose rounds are slow."""

    async def check(runtime):
        if mended:
            streamlit_internals.run_pages_in_turn(lambda opening: nullcontext())
        clients = [Mock() for _ in range(5)]
        for client in clients:
            run_page(runtime, runtime.connect_session(client, {}))
        await rounds(10)
        assert ([texts_sent(client) for client in clients] == [PAGE] * len(clients)) == mended

    with_runtime(check)


def test_each_run_takes_a_turn_and_the_next_run_loses_none_of_its_messages(with_runtime):
    async def check(runtime):
        client, openings = Mock(), []
        streamlit_internals.run_pages_in_turn(lambda opening: nullcontext(openings.append(opening)))
        name = runtime.connect_session(client, {})
        run_page(runtime, name)
        run_page(runtime, name)
        await rounds(10)
        assert (openings, texts_sent(client)) == ([True, False], PAGE * 2)

    with_runtime(check)


def test_a_browser_that_is_back_gets_nothing_of_an_earlier_run_and_one_that_is_gone_is_let_go(with_runtime):
    async def check(runtime):
        streamlit_internals.run_pages_in_turn(lambda opening: nullcontext())
        name, back = runtime.connect_session(Mock(), {}), Mock()
        run_page(runtime, name)
        runtime.disconnect_session(name)
        assert runtime.connect_session(back, {}, existing_session_id=name) == name
        await rounds(10)
        assert texts_sent(back) == []
        back.write_forward_msg.side_effect = SessionClientDisconnectedError
        run_page(runtime, name)
        await rounds(10)
        assert not streamlit_internals.is_connected(name)

    with_runtime(check)


def test_the_theme_is_read_once(monkeypatch):
    monkeypatch.setattr(config, "get_options_for_section", Mock(wraps=config.get_options_for_section))
    reading = config.get_options_for_section
    streamlit_internals.read_theme_once()
    for _ in range(2):
        app_session._populate_theme_msg(ForwardMsg().new_session.custom_theme)
    assert reading.call_count == 1


def test_what_the_server_uses(with_runtime):
    async def check(runtime):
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
        streamlit_internals.close_session(names[0])
        assert streamlit_internals.state_of(names[0]) == session.session_state.filtered_state == {}
        for name in names[1:]:
            streamlit_internals.close_session(name)

    with_runtime(check)


@pytest.mark.parametrize("name", ["get_internal_ip", "get_external_ip"])
def test_the_origin_check_finds_its_own_address_where_rnnviz_replaces_the_search(name):
    assert callable(getattr(net_util, name)) and f"net_util.{name}" in inspect.getsource(server_util)
    assert name in inspect.getsource(streamlit_internals.never_look_up_own_address)
