"""Runs the HTTP port on the server's own event loop."""

import asyncio
import socket
import ssl
import sys
from contextlib import suppress

from azul.service.transport.http.connection import HttpConnection
from azul.service.transport.http.exchange import Handler

_BACKLOG = 4096
_PROBE_SECONDS = 45


class HttpListener:
    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self._connections: set[HttpConnection] = set()

    async def start(self, bound: socket.socket, tls: ssl.SSLContext | None = None) -> None:
        # Connections inherit these. TCP then notices a watcher that vanished from an idle stream.
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        if sys.platform == "linux":
            bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _PROBE_SECONDS)
        self._server = await asyncio.get_running_loop().create_server(
            lambda: HttpConnection(self._handler, self._connections),
            sock=bound,
            ssl=tls,
            backlog=_BACKLOG,
        )

    async def stop(self, seconds: float) -> None:
        """Waits up to that long for the answers to the requests that have arrived."""
        self._server.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._connections:
                    for connection in list(self._connections):
                        connection.close_when_idle()
                    await asyncio.sleep(0.02)
        for connection in list(self._connections):
            connection.abort()
