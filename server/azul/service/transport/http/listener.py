"""Runs uvicorn on the server's own event loop."""

import asyncio
import socket
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn

from azul.service.config import MAX_MESSAGE_BYTES
from azul.service.transport.http import connection


class HttpListener(uvicorn.Server):
    """Serves an ASGI application."""

    def __init__(self, application: Any, tls: ssl.SSLContext | None = None) -> None:
        config = uvicorn.Config(
            application,
            interface="asgi3",
            lifespan="off",
            workers=1,
            backlog=4096,
            http=connection.HttpConnection,
            timeout_keep_alive=connection.PATIENCE_SECONDS,
            ws=connection.WebSocketConnection,
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,  # it would compress each frame anew for each watcher
            ssl_context_factory=(lambda *_: tls) if tls else None,
            proxy_headers=False,  # `caller_of` reads them, for gRPC too
            server_header=False,
            log_config=None,
            log_level="error",  # or anyone could fill the log with malformed requests
            access_log=False,
        )
        super().__init__(config)
        self._listening = asyncio.Event()

    async def start(self, bound: socket.socket) -> None:
        """Raises `OSError`."""
        if sys.platform == "linux":  # connections inherit this: it ends one that takes no more data
            milliseconds = int(connection.PATIENCE_SECONDS * 1000)
            bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)
        self._serving = asyncio.create_task(self.serve([bound]))
        self._serving.add_done_callback(lambda _: self._listening.set())
        await self._listening.wait()
        if self._serving.done():
            self._serving.result()

    async def stop(self, seconds: float) -> None:
        """Waits up to that long for the answers to the requests that have arrived."""
        self.config.timeout_graceful_shutdown = round(seconds)
        self.should_exit = True
        await self._serving

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._listening.set()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leaves them to the server, which drains before it closes any port."""
        yield
