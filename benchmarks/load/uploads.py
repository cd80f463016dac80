"""A tab that opens a file on the workbench, as Streamlit's uploader does."""

import asyncio
import io

import numpy as np
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import FileURLs
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.load.tab import Tab


def large_csv() -> bytes:
    """24 MB, and near the limits on both rows and cells."""
    values = np.random.default_rng(0).uniform(1, 9, (199_000, 10))
    header = ",".join(f"x{column}" for column in range(10))
    np.savetxt(file := io.BytesIO(), values, "%.9f", ",", header=header, comments="")
    return file.getvalue()


class UploadingTab(Tab):
    def __init__(self, url: str) -> None:
        super().__init__(url, "workbench")
        self._session = ""
        self._widgets: dict[str, str] = {}  # the latest id, by the start of its key
        self._file_urls: asyncio.Queue[FileURLs] = asyncio.Queue()

    async def open_files(self) -> None:
        await self._set(WidgetState(id=await self._widget("files"), bool_value=True))
        await self._widget("upload-data")

    async def upload(self, name: str, content: bytes) -> None:
        """Returns when the page asks for the column."""
        assert self._socket
        request = BackMsg(file_urls_request={"request_id": name, "file_names": [name], "session_id": self._session})
        await self._socket.send(request.SerializeToString())
        urls = await self._file_urls.get()
        await asyncio.to_thread(self._put, urls.upload_url, name, content)
        state = WidgetState(id=await self._widget("upload-data"))
        files = state.file_uploader_state_value.uploaded_file_info
        files.add(name=name, size=len(content), file_id=urls.file_id, file_urls=urls)
        await self._set(state)
        await self._widget("ask-data-column")
        self._stop_timer()

    async def train_on(self, column: str) -> None:
        """Returns when the training is done."""
        await self._set(WidgetState(id=await self._widget("ask-data-column"), string_value=column))
        while "held-out" not in self.board["sentence"] or self.message["status"]["state"] != "done":
            await asyncio.sleep(0.1)
        self._stop_timer()

    def _stop_timer(self) -> None:
        """It asks for news while a file is being read."""
        if timer := self._tasks.get("timer"):
            timer.cancel()

    def _put(self, path: str, name: str, content: bytes) -> None:
        with requests.Session() as http:
            http.trust_env = False  # straight to loopback, whatever proxy the machine has
            token = http.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"]
            http.put(
                self.url + path, files={"file": (name, content)}, headers={"X-Xsrftoken": token}
            ).raise_for_status()

    async def _widget(self, key: str) -> str:
        while key not in self._widgets:
            await asyncio.sleep(0.05)
        return self._widgets[key]

    async def _set(self, state: WidgetState) -> None:
        self._states[(hash(state.id),)] = state
        await self._rerun()

    async def _rerun_fragment(self, fragment: str, interval: float) -> None:
        while True:
            await asyncio.sleep(interval)
            await self._rerun(fragment=fragment)

    def _take_message(self, message: ForwardMsg) -> None:
        super()._take_message(message)
        match message.WhichOneof("type"):
            case "new_session":
                self._session = message.new_session.initialize.session_id
            case "auto_rerun":
                self._start("timer", self._rerun_fragment(message.auto_rerun.fragment_id, message.auto_rerun.interval))
            case "file_urls_response":
                self._file_urls.put_nowait(message.file_urls_response.file_urls[0])
            case "delta":
                element = message.delta.new_element
                for widget in (message.delta.add_block.popover, element.file_uploader, element.selectbox):
                    if widget.id:  # $$ID-hash-key, and the key may end in a number
                        self._widgets[widget.id.split("-", 2)[2].rstrip("-0123456789")] = widget.id
