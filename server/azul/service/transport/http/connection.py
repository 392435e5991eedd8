"""uvicorn's connections, with the limits that it leaves to a proxy, and quicker ways to write.

This leans on the fields of uvicorn's classes, so pyproject.toml bounds its version.
tests/service/transport/test_connections.py holds each behavior.
"""

import asyncio
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets import Frame, Opcode, Request, State

from azul.service.transport.http.exchange import Headers

CONNECTION = "azul.connection"  # among the extensions of a request's scope

# How long a connection may be idle, a request may take to arrive, or a reply may lie unread. It is
# longer than a proxy keeps an idle connection, so that the proxy is the one that closes it.
PATIENCE_SECONDS = 80
_MOST_HEAD_BYTES = 64 * 1024
# A body that is too long is read and dropped up to here: most clients hear nothing while they send.
_MOST_DROPPED_BYTES = 32 * 2**20
# Java's client and `curl --http2` offer HTTP/2, and httptools then skips the request's body.
_OFFER_OF_HTTP2 = re.compile(rb"\r\nupgrade: *h2c(?=\r\n)", re.IGNORECASE)
_OK = STATUS_LINE[200] + b"%bcontent-length: %d\r\n\r\n%b"


class HttpConnection(HttpToolsProtocol):
    _bytes_read = 0  # of the request that is arriving
    _in_body = False
    _arrived = _answered = 0
    _heard_all = False
    _on_leaving: Callable[[], None] | None = None

    def on_leaving(self, callback: Callable[[], None] | None) -> None:
        """Calls it if the connection is lost, until it is replaced by None."""
        self._on_leaving = callback
        self.flow.resume_reading()  # or nothing would notice

    def respond_at_once(self, headers: Headers, body: bytes) -> bool:
        """Answers 200 in one packet, where ASGI sends two. Returns False if ASGI must do it."""
        cycle = self._running
        if self.flow.write_paused or not cycle.keep_alive or self.transport.is_closing():
            return False
        lines = b"".join([b"%b: %b\r\n" % each for each in (*cycle.default_headers, *headers)])
        self.transport.write(_OK % (lines, len(body), body))
        cycle.response_started = cycle.response_complete = True
        cycle.on_response()
        return True

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._end_if_stuck(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)
        if self._on_leaving is not None:
            self._on_leaving()

    def handle_websocket_upgrade(self) -> None:
        self._timer.cancel()  # from here on, pings tell whether the caller is there
        super().handle_websocket_upgrade()

    def data_received(self, data: bytes) -> None:
        self._bytes_read += len(data)
        if not self._in_body and b"h2c" in data:
            data = _OFFER_OF_HTTP2.sub(b"", data)
        super().data_received(data)
        most = _MOST_DROPPED_BYTES if self._in_body else _MOST_HEAD_BYTES
        if self._bytes_read > most and not self.transport.is_closing():
            self.send_400_response("The request is too long.")

    def eof_received(self) -> bool:  # type: ignore[override]
        """A caller that shuts only its sending side still gets its answer. TLS has no such half."""
        owed = self._arrived > self._answered and not self.cycle.response_started
        self._heard_all = owed and self.scheme == "http"
        return self._heard_all

    def on_headers_complete(self) -> None:
        self._in_body = True
        self.expect_100_continue &= self.parser.get_http_version() == "1.1"
        super().on_headers_complete()
        if not self.parser.should_upgrade():
            self.headers = []  # or trailers would join the request's headers

    def on_message_complete(self) -> None:
        self._bytes_read, self._in_body = 0, False
        self._arrived += 1
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._answered += 1
        if self._heard_all and self._answered >= self._arrived:
            self.transport.close()
        super().on_response_complete()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._running = cycle  # `self.cycle` is the last to arrive, which may be a later one
        cycle.scope["extensions"] = {CONNECTION: self}  # type: ignore[dict-item]
        super()._start_asgi_task(cycle, app)

    def _end_if_stuck(self, before: tuple[int, int, int] | None) -> None:
        unsent = self.transport.get_write_buffer_size()
        now = (self._arrived, self._answered, unsent)
        self._timer = self.loop.call_later(PATIENCE_SECONDS, self._end_if_stuck, now)
        if now == before and (unsent or self._arrived <= self._answered):
            self.transport.abort()


class WebSocketConnection(WebSocketsSansIOProtocol):
    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        if self.response.status_code == 101:
            self.scope["extensions"][CONNECTION] = self  # type: ignore[assignment]

    def send_receive_event_to_app(self) -> None:
        """Stops reading only once a second message waits. uvicorn would stop at every one."""
        was_paused = self.read_paused
        if is_first := self.queue.empty():
            self.read_paused = True
        super().send_receive_event_to_app()
        if is_first:
            self.read_paused = was_paused

    def write_at_once(self, text: bytes) -> bool:
        """Goes around ASGI's `send`, which costs more than all the rest of a spectator's frame.

        Returns False if the reader is behind or gone. Then `send` must wait, or say so.
        """
        can = self.writable.is_set() and self.conn.state is State.OPEN
        if not can or self.transport.is_closing():
            return False
        self.transport.write(_frame_head(len(text)) + text)
        return True


@lru_cache(maxsize=8192)
def _frame_head(length: int) -> bytes:
    return Frame(Opcode.TEXT, bytes(length)).serialize(mask=False)[:-length]
