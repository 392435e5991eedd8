"""One HTTP request, and the ways to answer it."""

import json
import time
from collections.abc import Awaitable, Callable
from email.utils import formatdate
from functools import lru_cache
from http import HTTPStatus
from typing import Protocol

JSON_TYPE = b"content-type: application/json\r\n"

_MOST_COPIED_BYTES = 100_000  # up to here, copying a body costs less than a second write
_PROXY_HEADERS = (b"via", b"forwarded", b"x-forwarded-for")
_STATUS_LINES = {s.value: f"HTTP/1.1 {s.value} {s.phrase}\r\n".encode() for s in HTTPStatus}


class Peer(Protocol):
    """What an exchange needs of its connection."""

    address: str
    scheme: bytes
    closing: bool  # true if no request will be read after this one

    def write(self, data: bytes) -> None: ...

    async def drained(self) -> None: ...


class Exchange:
    """Answer once: with `respond` or `refuse`, or with `begin`, any `send`s and `finish`.

    A response's headers are given as whole lines, each ending in CR LF.
    """

    __slots__ = (
        "_chunked",
        "_heartbeat",
        "_shared",
        "body",
        "headers",
        "method",
        "path",
        "peer",
    )

    def __init__(
        self,
        peer: Peer,
        method: bytes,
        path: str,
        headers: dict[bytes, bytes],
        body: bytes | None,
        chunked: bool,
    ) -> None:
        self.peer = peer
        self.method = method
        self.path = path
        self.headers = headers  # by their names in lower case
        self.body = body  # None if it was too long to keep
        self._chunked = chunked  # HTTP/1.0 has no chunks: its stream ends with the connection
        self._shared = b""
        self._heartbeat = b""

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")

    def add_headers(self, lines: bytes) -> None:
        """For whichever response follows."""
        self._shared += lines

    def respond(self, status: int, headers: bytes = b"", body: bytes = b"") -> None:
        if status not in (204, 304):
            headers += b"content-length: %d\r\n" % len(body)
        head = self._head(status, headers)
        if self.method == b"HEAD":
            self.peer.write(head)
        elif len(body) < _MOST_COPIED_BYTES:
            self.peer.write(head + body)
        else:
            self.peer.write(head)
            self.peer.write(body)

    def refuse(self, status: int, code: str, message: str, headers: bytes = b"") -> None:
        """Answers in the shape of a Connect error."""
        body = json.dumps({"code": code, "message": message}).encode()
        self.respond(status, JSON_TYPE + headers, body)

    def begin(self, headers: bytes, heartbeat: bytes) -> None:
        """Starts a stream. `heartbeat` is sent to a proxy when the stream has long been silent.

        A proxy would end such a stream. Other callers get no heartbeat, because the protocols have
        none but an empty message, and an older program may expect an event in every message.
        """
        # By default nginx adds no header, but it speaks HTTP/1.0.
        if not self._chunked or any(name in self.headers for name in _PROXY_HEADERS):
            self._heartbeat = heartbeat
        headers += b"x-accel-buffering: no\r\n"  # or nginx holds messages back to fill a buffer
        if self._chunked:
            headers += b"transfer-encoding: chunked\r\n"
        self.peer.write(self._head(200, headers))

    async def send(self, data: bytes) -> None:
        """Waits while the reader is behind."""
        self.peer.write(self._chunk(data))
        await self.peer.drained()

    def beat(self) -> None:
        if self._heartbeat:
            self.peer.write(self._chunk(self._heartbeat))

    def finish(self, data: bytes) -> None:
        self._heartbeat = b""
        self.peer.write(self._chunk(data) + self._chunk(b""))

    def _chunk(self, data: bytes) -> bytes:
        return b"%x\r\n%b\r\n" % (len(data), data) if self._chunked else data

    def _head(self, status: int, headers: bytes) -> bytes:
        end = b"connection: close\r\n\r\n" if self.peer.closing else b"\r\n"
        date = _date_line(int(time.time()))
        return b"".join((_STATUS_LINES[status], date, self._shared, headers, end))


Handler = Callable[[Exchange], Awaitable[None]]


@lru_cache(maxsize=1)
def _date_line(second: int) -> bytes:
    return f"date: {formatdate(second, usegmt=True)}\r\n".encode()
