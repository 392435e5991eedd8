"""One HTTP/1.1 connection: httptools parses its requests, and they are answered in order.

A browser's move is four small requests. An ASGI server or aiohttp spends four times as much CPU
on each as this does, which is more than the move itself costs.
"""

import asyncio
import logging
from collections import deque
from typing import cast
from urllib.parse import unquote

import httptools

from azul.service.config import MAX_MESSAGE_BYTES
from azul.service.transport.http.exchange import Exchange, Handler

TICK_SECONDS = 5.0
_TICKS_TO_HEARTBEAT = 4  # proxies commonly give up on a stream after 60 silent seconds
# How long a connection may be idle, a request may take to arrive, or a reply may lie unread. It is
# longer than a proxy keeps an idle connection, so that the proxy is the one that closes it.
_TICKS_TO_CLOSE = 16

_MOST_HEAD_BYTES = 64 * 1024
_MOST_BODY_BYTES = 2 * MAX_MESSAGE_BYTES  # leaves room for an envelope, and for base64
# A longer body is read and dropped up to here, since most clients read no answer while they send.
_MOST_DROPPED_BYTES = 32 * MAX_MESSAGE_BYTES

_log = logging.getLogger("azul.service")


class HttpConnection(asyncio.Protocol):
    """It is in `connections` while it is open. The handler is cancelled if the client leaves."""

    def __init__(self, handler: Handler, connections: "set[HttpConnection]") -> None:
        self._handler, self._connections = handler, connections
        self._loop = asyncio.get_running_loop()
        self._parser = httptools.HttpRequestParser(self)
        self.closing = False

        # The request that is arriving.
        self._url = b""
        self._headers: dict[bytes, bytes] = {}
        self._body = bytearray()
        self._in_body = False
        self._bytes_read = 0

        # Requests that have arrived, each with whether another may follow it.
        self._waiting: deque[tuple[Exchange, bool]] = deque()
        self._answering: Exchange | None = None
        self._arrival: asyncio.Future[None] | None = None
        self._room: asyncio.Future[None] | None = None  # set while the client reads too slowly
        self._silent_ticks = 0
        self._unsent = 0

    def write(self, data: bytes) -> None:
        self._silent_ticks = 0
        if not self._transport.is_closing():
            self._transport.write(data)

    async def drained(self) -> None:
        if self._room is not None:
            await asyncio.shield(self._room)

    def close_when_idle(self) -> None:
        self.closing = True
        if self._is_idle:
            self._transport.close()

    def abort(self) -> None:
        self._transport.abort()

    @property
    def _is_idle(self) -> bool:
        return self._answering is None and not self._waiting

    async def _answer_in_order(self) -> None:
        try:
            while True:
                if self._waiting:
                    await asyncio.sleep(0)  # a client that sends many at once must not go first
                else:
                    self._transport.resume_reading()
                    self._arrival = self._loop.create_future()
                    await self._arrival
                self._answering, keep_alive = self._waiting.popleft()
                self.closing |= not keep_alive
                await self._handler(self._answering)
                self._answering = None
                if self.closing:
                    return
                await self.drained()
        except Exception:
            _log.exception("internal error")
        finally:
            self._answering = None
            self._transport.close()

    def _tick(self) -> None:
        self._timer = self._loop.call_later(TICK_SECONDS, self._tick)
        unsent = self._transport.get_write_buffer_size()
        self._silent_ticks = self._silent_ticks + 1 if unsent == self._unsent else 0
        self._unsent = unsent
        if self._answering is None:
            if self._silent_ticks >= _TICKS_TO_CLOSE:
                self._transport.abort()
        elif self._silent_ticks >= _TICKS_TO_HEARTBEAT and not unsent:
            self._answering.beat()

    def _give_up(self, status: int, code: str, message: str) -> None:
        """Ends a connection on which no further request can be read."""
        self.closing = True
        if self._is_idle:
            Exchange(self, b"", "", {}, None, False).refuse(status, code, message)
            self._transport.close()
        else:
            self._transport.pause_reading()

    def _head_without_upgrade(self) -> bytes:
        """The request's head to parse again, since httptools skips the body after `Upgrade`.

        Java's client and `curl --http2` offer HTTP/2 with that header, which a server may ignore.
        """
        del self._headers[b"upgrade"]
        lines = [b"%b %b HTTP/1.1" % (self._parser.get_method(), self._url)]
        lines += [b"%b: %b" % header for header in self._headers.items()]
        return b"\r\n".join(lines) + b"\r\n\r\n"

    # Called by the event loop.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.address: str = (transport.get_extra_info("peername") or ("",))[0]
        self.scheme = b"https" if transport.get_extra_info("sslcontext") else b"http"
        self._connections.add(self)
        self._timer = self._loop.call_later(TICK_SECONDS, self._tick)
        self._task = self._loop.create_task(self._answer_in_order())

    def connection_lost(self, error: Exception | None) -> None:
        self._connections.discard(self)
        self._timer.cancel()
        self._task.cancel()
        del self._parser  # it refers to this object, which would wait for the garbage collector

    def data_received(self, data: bytes) -> None:
        self._bytes_read += len(data)
        while data:
            try:
                self._parser.feed_data(data)
                break
            except httptools.HttpParserUpgrade as upgrade:
                if b"upgrade" not in self._headers:
                    return self._give_up(405, "unimplemented", "this server is no proxy")
                data = self._head_without_upgrade() + data[upgrade.args[0] :]
                self._parser = httptools.HttpRequestParser(self)
            except httptools.HttpParserError:
                message = "this is not an HTTP/1.1 request; gRPC has a port of its own"
                return self._give_up(400, "invalid_argument", message)
        if not self._in_body and self._bytes_read > _MOST_HEAD_BYTES:
            self._give_up(431, "resource_exhausted", "the headers are too long")
        elif self._bytes_read > _MOST_DROPPED_BYTES:
            self._give_up(429, "resource_exhausted", "the body is too long")

    def pause_writing(self) -> None:
        self._room = self._loop.create_future()

    def resume_writing(self) -> None:
        if self._room is not None:
            self._room.set_result(None)
            self._room = None

    # Called by the parser.

    def on_message_begin(self) -> None:
        self._url, self._headers = b"", {}
        self._silent_ticks = 0

    def on_url(self, url: bytes) -> None:
        self._url += url

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self._in_body:  # trailers are ignored
            self._headers[name.lower()] = value.rstrip()

    def on_headers_complete(self) -> None:
        self._in_body = True
        if b"expect" in self._headers and self._is_idle and not self._parser.should_upgrade():
            self.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    def on_body(self, data: bytes) -> None:
        if len(self._body) <= _MOST_BODY_BYTES:
            self._body += data

    def on_message_complete(self) -> None:
        parser = self._parser
        body = bytes(self._body) if len(self._body) <= _MOST_BODY_BYTES else None
        self._body.clear()
        self._in_body, self._bytes_read = False, 0
        if parser.should_upgrade():
            return
        path = unquote((httptools.parse_url(self._url).path or b"/").decode("latin-1"))
        modern = parser.get_http_version() == "1.1"
        exchange = Exchange(self, parser.get_method(), path, self._headers, body, modern)
        self._waiting.append((exchange, modern and parser.should_keep_alive()))
        if self._arrival is not None and not self._arrival.done():
            self._arrival.set_result(None)
        elif len(self._waiting) > 1:
            self._transport.pause_reading()
