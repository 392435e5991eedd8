"""Runs the HTTP port on the server's own event loop."""

import asyncio
import socket
import ssl
from contextlib import suppress

from azul.service.transport.http.connection import HttpConnection
from azul.service.transport.http.exchange import Handler

_BACKLOG = 4096


class HttpListener:
    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self._connections: set[HttpConnection] = set()

    async def start(self, bound: socket.socket, tls: ssl.SSLContext | None = None) -> None:
        self._server = await asyncio.get_running_loop().create_server(
            lambda: HttpConnection(self._handler, self._connections),
            sock=bound,
            ssl=tls,
            backlog=_BACKLOG,
        )

    async def stop(self, seconds: float) -> None:
        """Gives the requests that have arrived so long to be answered."""
        self._server.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._connections:
                    for connection in list(self._connections):
                        connection.close_when_idle()
                    await asyncio.sleep(0.02)
        for connection in list(self._connections):
            connection.abort()
