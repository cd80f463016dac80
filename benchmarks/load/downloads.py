"""A browser's plain HTTP requests. Bodies are read and, unless they are asked for, thrown away.

This shares its cores with the server that it measures, so it does as little as it can.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from types import SimpleNamespace
from urllib.parse import urlsplit

from httptools import HttpResponseParser

CONNECTIONS = 6  # a browser opens this many to one host


class Connection:
    """One connection, opened when it is first needed and kept, until the server closes it."""

    def __init__(self, base: str) -> None:
        self._server = urlsplit(base)
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def get(self, path: str, take: Callable[[bytes], object] | None = None) -> int:
        """The status code. `take` is given the pieces of the body."""
        if self._streams:
            with suppress(ConnectionError):  # as a browser does, if the server has closed it meanwhile
                return await self._ask(path, take)
        self._streams = await asyncio.open_connection(self._server.hostname, self._server.port, limit=2**20)
        return await self._ask(path, take)

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None

    async def _ask(self, path: str, take: Callable[[bytes], object] | None) -> int:
        assert self._streams
        (reader, writer), codes = self._streams, []
        handlers = SimpleNamespace(on_body=take, on_message_complete=lambda: codes.append(parser.get_status_code()))
        parser, server = HttpResponseParser(handlers), self._server
        try:
            writer.write(
                f"GET {server.path}/{path} HTTP/1.1\r\nHost: {server.netloc}\r\nAccept-Encoding: gzip\r\n\r\n".encode()
            )
            while not codes:
                if not (data := await reader.read(2**20)):
                    raise ConnectionError(f"No answer for {path}")
                parser.feed_data(data)
        finally:
            if not codes:
                self.close()
        return codes[0]


async def _over_one_connection(base: str, paths: Iterator[str]) -> list[int]:
    with closing(Connection(base)) as connection:
        return [await connection.get(path) for path in paths]


async def download(base: str, paths: Sequence[str]) -> set[int]:
    """The status codes that came back."""
    left = iter(paths)
    each = await asyncio.gather(*(_over_one_connection(base, left) for _ in paths[:CONNECTIONS]))
    return {code for codes in each for code in codes}
