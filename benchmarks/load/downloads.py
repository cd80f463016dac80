"""A browser's plain HTTP requests. Bodies are read and thrown away.

This shares its cores with the server that it measures, so it does as little as it can.
"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

from httptools import HttpResponseParser

CONNECTIONS = 6  # a browser opens this many to one host


async def _over_one_connection(base: str, paths: Iterator[str]) -> list[int]:
    server, codes = urlsplit(base), []
    parser = HttpResponseParser(SimpleNamespace(on_message_complete=lambda: codes.append(parser.get_status_code())))
    headers = f"Host: {server.netloc}\r\nAccept-Encoding: gzip\r\n\r\n"
    reader, writer = await asyncio.open_connection(server.hostname, server.port, limit=2**20)
    with closing(writer):
        for answered, path in enumerate(paths):
            writer.write(f"GET {server.path}/{path} HTTP/1.1\r\n{headers}".encode())
            while len(codes) == answered:
                if not (data := await reader.read(2**20)):
                    raise ConnectionError(f"No answer for {path}")
                parser.feed_data(data)
    return codes


async def download(base: str, paths: Sequence[str]) -> set[int]:
    """The status codes that came back."""
    left = iter(paths)
    each = await asyncio.gather(*(_over_one_connection(base, left) for _ in paths[:CONNECTIONS]))
    return {code for codes in each for code in codes}
