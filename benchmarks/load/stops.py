"""A slider's stops, fetched as static/stops.js fetches them. The boards are not unpacked."""

import asyncio
import json
from contextlib import closing
from urllib.parse import urlencode

from benchmarks.load.downloads import Connection

MOST_TRIES = 8


class Stops:
    def __init__(self, url: str, lesson: str, slider: str, query: str) -> None:
        self._url, self._path, self.query = url, f"_rnnviz/stops/{lesson}/{slider}?{query}", query
        self.thumb, self.state, self.received = "", "more", 0
        self._values: list[str] = []
        self._complete: dict[str, bool] = {}  # by the value of each board that has come

    async def fetch(self) -> None:
        tries = 0
        with closing(Connection(self._url)) as connection:
            while self.state == "more" and tries < MOST_TRIES:
                tries = 0 if await self._fetch_more(connection) else tries + 1
                if self.state == "busy":
                    self.state = "more"
                    return
                if tries and self.state == "more":
                    await asyncio.sleep(0.5 * tries)

    async def _fetch_more(self, connection: Connection) -> bool:
        """Whether any board came."""
        have = "".join(str(1 + self._complete[value]) if value in self._complete else "0" for value in self._values)
        progress, body = urlencode({"_thumb": self.thumb, "_have": have, "_received": self.received}), bytearray()
        if (code := await connection.get(f"{self._path}&{progress}", body.extend)) != 200:
            raise ConnectionError(f"HTTP {code}")
        head = json.loads(body[: body.index(b"\n")])
        self.state, self._values = head["state"], head["values"] or self._values
        self.received += len(body)
        self._complete |= {value: complete for value, complete, _ in head["boards"]}
        return bool(head["boards"])
