"""All that rnnviz uses of Streamlit beyond its public API. tests/ui/test_streamlit_internals.py checks each piece."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from typing import Any

import streamlit as st
from streamlit import config, net_util, runtime
from streamlit.runtime import app_session, websocket_session_manager
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.scriptrunner import ScriptRunner, get_script_run_ctx
from streamlit.runtime.session_manager import SessionClientDisconnectedError
from streamlit.runtime.state import SessionState
from streamlit.runtime.state.common import user_key_from_element_id
from streamlit.runtime.uploaded_file_manager import DeletedFile

from rnnviz.serving.logs import log_failure

GATHERING_SECONDS = 0.02  # the longest that an element waits for the rest of its run


def _run() -> Any:
    return get_script_run_ctx()


def _sessions() -> Any:
    return runtime.get_instance()._session_mgr


def session_id() -> str:
    return _run().session_id if _run() else ""


def page_hash() -> str:
    """Which page the browser has asked for. A callback can know this before st.navigation does."""
    return str(_run().page_script_hash)


def as_the_page() -> Any:
    """Within this, a widget that a callback makes gets the identity that it has when its page makes it."""
    return _run().run_with_active_hash(page_hash())


def is_fragment_run() -> bool:
    """Whether only a fragment of the page is being run."""
    return bool(_run().fragment_ids_this_run)


def is_history_run() -> bool:
    """Whether the browser's Back or Forward button asked for this run."""
    return bool(_run().is_history_navigation)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Lets a callback finish. Any use of st.session_state would otherwise end it, once a newer message waits."""
    state = _run().session_state
    check = state._yield_callback
    object.__setattr__(state, "_yield_callback", lambda: None)
    try:
        yield
    finally:
        object.__setattr__(state, "_yield_callback", check)


def keys_in_browser() -> list[str]:
    """The keys of the widgets that the browser has reported, whether this session made them or not."""
    return [
        key for widget in _run().session_state._state._new_widget_state if (key := user_key_from_element_id(widget))
    ]


def widget_value(key: str, default: Any) -> Any:
    """A widget's value. A file that the server no longer has counts as None."""
    value = st.session_state.get(key, default)
    return None if isinstance(value, DeletedFile) else value


def forget_upload(file_id: str) -> None:
    """Frees Streamlit's copy of an uploaded file, which it would keep until the tab closes."""
    _run().uploaded_file_mgr.remove_file(_run().session_id, file_id)


def current_runtime() -> object:
    """What components are registered with. Each AppTest has its own."""
    return runtime.exists() and runtime.get_instance()


def is_connected(session: str) -> bool:
    return not runtime.exists() or runtime.get_instance().is_active_session(session)


def state_of(session: str) -> Mapping[str, Any]:
    """The st.session_state of a session that is not running."""
    info = _sessions().get_session_info(session)
    return info.session.session_state.filtered_state if info else {}


def keep_disconnected_sessions(most: int, seconds: int) -> None:
    """Replaces Streamlit's store of them, which has room for 128 whatever they hold."""
    _sessions()._session_storage = MemorySessionStorage(most, seconds)


class _Events:
    """What the threads of pages have for the network's thread. It is woken once for many, and not for each element."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiting: deque[Callable[[], None]] = deque()
        self._due = False

    def post(self, event: Callable[[], None]) -> None:
        self._waiting.append(event)
        if not self._due:
            self._due = True
            self.handle_after(GATHERING_SECONDS)

    def handle_after(self, seconds: float) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._loop.call_later, seconds, self.handle)

    def handle(self) -> None:
        self._due = False
        for _ in range(len(self._waiting)):
            try:
                self._waiting.popleft()()
            except Exception as error:
                log_failure("Sending a page", error)


def run_pages_in_turn(turn: Callable[[bool], AbstractContextManager[None]]) -> None:
    """Runs each page within `turn(is the session's first run)`, and sends its messages as they come.

    Streamlit queues them, and sends one message in each round of the event loop, for all visitors together. A page has
    some forty, and a round of a busy server takes 10 ms. So a crowd's pages would be made, and not sent for a minute.
    """
    events, sessions = _Events(), _sessions()
    connect = sessions.connect_session

    class Runner(ScriptRunner):
        def _run_script(self, rerun_data: Any) -> None:
            with turn(not self._pages_manager.current_page_script_hash):
                try:
                    super()._run_script(rerun_data)
                finally:
                    events.handle_after(0)

    class Session(AppSession):
        def _call_soon_on_event_loop(self, callback: Callable[[], None]) -> None:
            events.post(callback)

        def _create_scriptrunner(self, initial_rerun_data: Any) -> None:
            events.handle()  # Streamlit ignores what is left of a run once the next has begun
            super()._create_scriptrunner(initial_rerun_data)

        def _enqueue_forward_msg(self, msg: Any) -> None:
            if info := sessions.get_active_session_info(self.id):
                try:
                    runtime.get_instance()._send_message(info, msg)
                except SessionClientDisconnectedError:
                    runtime.get_instance().disconnect_session(self.id, client=info.client)

    def connect_afresh(*arguments: Any, **options: Any) -> Any:
        # A browser that is back must not get the end of a run whose start was lost: Streamlit's page crashes on an
        # element whose container never came. It asks for a new run.
        events.handle()
        return connect(*arguments, **options)

    vars(app_session)["ScriptRunner"], vars(websocket_session_manager)["AppSession"] = Runner, Session
    sessions.connect_session = connect_afresh


def read_theme_once() -> None:
    """Streamlit would search all its options six times for each run of a page, on the network's thread."""
    vars(config)["get_options_for_section"] = cache(config.get_options_for_section)


def close_session(session: str) -> None:
    """Closes a session and empties it, since Streamlit's sending loop holds on to the last one that it served."""
    info = _sessions().get_session_info(session)
    runtime.get_instance().close_session(session)
    if info:
        info.session._session_state = SessionState()
        info.session._fragment_storage.clear()


def never_look_up_own_address() -> None:
    """Stops Streamlit from asking two other hosts for it when a page of another site connects. No option does."""
    for name in ("get_internal_ip", "get_external_ip"):
        setattr(net_util, name, lambda: None)
