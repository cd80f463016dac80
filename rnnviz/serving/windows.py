"""Keep a server on Windows listening when a client drops while it is being accepted.

asyncio's loop there closes the listening socket after any error in `accept` (python/cpython#93821). Its other loop,
on `select`, is no way out: that one fails past 512 sockets.
"""

import asyncio
import socket
from typing import Any

# ERROR_NETNAME_DELETED, ERROR_CONNECTION_ABORTED, WSAECONNABORTED and WSAECONNRESET
CLIENT_LEFT = (64, 1236, 10053, 10054)


def keep_accepting(proactor_class: Any) -> None:
    """Make this class's `accept` wait for the next client when one has left."""
    accept_once = proactor_class.accept

    async def accept(proactor: Any, listener: socket.socket) -> Any:
        while True:
            try:
                return await accept_once(proactor, listener)
            except OSError as error:
                if getattr(error, "winerror", None) not in CLIENT_LEFT:
                    raise

    proactor_class.accept = lambda proactor, listener: asyncio.create_task(accept(proactor, listener))
