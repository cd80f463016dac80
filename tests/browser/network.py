"""A poor network between a browser and a test's own server: a TCP proxy on loopback that delays, and can be cut."""

import queue
import random
import re
import socket
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

# Streamlit's page names the session that it wants back as the third of its WebSocket's protocols.
SESSION = re.compile(rb"(?i)(sec-websocket-protocol: [^,\r]+,[^,\r]+),[^\r]+")


class Network:
    def __init__(self, url):
        self.lead_to(url)
        self.delay = (0, 0)  # the least and most seconds, each way
        self.last_traffic = 0.0
        self._up, self._forgetful, self._sockets, self._dice = True, False, [], random.Random(0)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        _start(self._accept)

    def lead_to(self, url):
        self._port = urlsplit(url).port

    def cut(self):
        """What is on its way is lost."""
        self._up = False
        while self._sockets:
            _end(self._sockets.pop())

    def mend(self, new_session=False):
        """With `new_session` the server does not know the tab, as after a restart."""
        self._forgetful, self._up = new_session, True

    def close(self):
        self.cut()
        _end(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                if not self._up:
                    _end(near)
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._sockets += [near, far]
                for source, sink in ((near, far), (far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    line = queue.SimpleQueue()
                    _start(self._read, source, line)
                    _start(self._write, sink, line)

    def _read(self, source, line):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                due = time.monotonic() + self._dice.uniform(*self.delay)
                self.last_traffic = max(self.last_traffic, due)
                line.put((due, SESSION.sub(rb"\1", data) if self._forgetful else data))
        line.put(None)

    def _write(self, sink, line):
        with suppress(OSError):
            for due, data in iter(line.get, None):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)
        _end(sink)


def _start(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _end(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
