"""A browser's plain HTTP requests. Bodies are read and thrown away."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import closing
from urllib.parse import urlsplit

import h11

CONNECTIONS = 6  # a browser opens this many to one host


async def _over_one_connection(base: str, paths: Iterator[str]) -> list[int]:
    server, client, codes = urlsplit(base), h11.Connection(h11.CLIENT), []
    headers = [("Host", server.netloc), ("Accept-Encoding", "gzip")]
    reader, writer = await asyncio.open_connection(server.hostname, server.port, limit=2**20)
    with closing(writer):
        for path in paths:
            request = h11.Request(method="GET", target=f"{server.path}/{path}", headers=headers)
            writer.write(client.send(request) + client.send(h11.EndOfMessage()))
            while not isinstance(event := client.next_event(), h11.EndOfMessage):
                if event is h11.NEED_DATA:
                    if not (data := await reader.read(2**20)):
                        raise ConnectionError(f"No answer for {path}")
                    client.receive_data(data)
                elif isinstance(event, h11.Response):
                    codes.append(event.status_code)
            client.start_next_cycle()
    return codes


async def download(base: str, paths: Sequence[str]) -> set[int]:
    """The status codes that came back."""
    left = iter(paths)
    each = await asyncio.gather(*(_over_one_connection(base, left) for _ in paths[:CONNECTIONS]))
    return {code for codes in each for code in codes}
