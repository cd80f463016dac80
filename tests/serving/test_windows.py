"""What the server does for Windows, tried on asyncio's own loop for Windows with a stand-in for the system's calls."""

import asyncio
import socket
from asyncio.proactor_events import BaseProactorEventLoop
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from rnnviz.serving.process import switch_interval
from rnnviz.serving.windows import keep_accepting


def windows_error(code):
    error = OSError()
    error.winerror = code
    return error


def served(arrivals):
    """The clients that the loop takes in, and whether it then still listens."""

    class Proactor(Mock):
        def accept(self, listener):
            future = loop.create_future()
            if arrivals:
                arrival = arrivals.pop(0)
                future.set_exception(arrival) if isinstance(arrival, OSError) else future.set_result((arrival, None))
            return future

        def select(self, timeout):
            return []

        def recv(self, *_):
            return loop.create_future()

        def _get_child_mock(self, **options):
            return Mock(**options)

    async def serve(listener):
        loop._start_serving(asyncio.Protocol, listener)
        for _ in range(50):
            await asyncio.sleep(0)
        listening = listener.fileno() != -1
        loop._stop_accept_futures()
        await asyncio.sleep(0)
        return clients, listening

    keep_accepting(Proactor)
    loop, clients = BaseProactorEventLoop(Proactor()), []
    loop._make_socket_transport = lambda client, *_, **__: clients.append(client)
    loop.set_exception_handler(lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(loop.run_until_complete, serve(listener)).result()  # Playwright may hold this thread
        finally:
            loop.close()


@pytest.mark.parametrize("code", [64, 10054])
def test_a_client_that_drops_in_mid_accept_does_not_end_the_listening(code):
    assert served(["first", windows_error(code), "second"]) == (["first", "second"], True)


def test_any_other_error_is_left_to_asyncio():
    assert served(["first", windows_error(10038), "second"]) == (["first"], False)


def test_a_thread_on_windows_waits_at_least_one_whole_millisecond():
    assert int(1000 * switch_interval("win32")) == 1
