"""All that rnnviz uses of Streamlit beyond its public API. tests/ui/test_streamlit_internals.py checks each piece."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit import net_util, runtime
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
from streamlit.runtime.state.common import user_key_from_element_id
from streamlit.runtime.uploaded_file_manager import DeletedFile


def _run() -> Any:
    return get_script_run_ctx()


def _sessions() -> Any:
    return runtime.get_instance()._session_mgr


def session_id() -> str:
    return _run().session_id if _run() else ""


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


def drop_stale_messages_on_reconnection() -> None:
    """Empties a session's queue when its browser is back. It may hold the end of a run whose start was lost on the
    way, and Streamlit's page crashes on an element whose container never came. The browser asks for a new run."""
    sessions = _sessions()
    connect = sessions.connect_session

    def connect_afresh(*arguments: Any, **options: Any) -> Any:
        session = connect(*arguments, **options)
        sessions.get_session_info(session).session._browser_queue.clear()
        return session

    sessions.connect_session = connect_afresh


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
