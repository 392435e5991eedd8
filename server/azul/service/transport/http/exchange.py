"""One HTTP request or WebSocket as ASGI gives it, and the ways to answer it."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

Headers = Sequence[tuple[bytes, bytes]]
Event = dict[str, Any]

JSON_TYPE = ((b"content-type", b"application/json"),)
HEARTBEAT_SECONDS = 20.0  # proxies commonly give up on a stream after 60 silent seconds


class Exchange:
    """Answer once: with `respond` or `refuse`, or by sending ASGI's events."""

    __slots__ = ("headers", "method", "path", "receive", "scope", "send", "shared_headers")

    def __init__(
        self,
        scope: Event,
        receive: Callable[[], Awaitable[Event]],
        send: Callable[[Event], Awaitable[None]],
    ) -> None:
        self.scope, self.receive, self.send = scope, receive, send
        self.method: str = scope.get("method", "WEBSOCKET")
        self.path: str = scope["path"]
        self.shared_headers: Headers = ()  # for whichever response follows
        # By their names in lower case. A repeated one is joined with commas, as HTTP defines.
        self.headers: dict[str, str] = {}
        for raw_name, raw_value in scope["headers"]:
            name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
            self.headers[name] = f"{self.headers[name]}, {value}" if name in self.headers else value

    @property
    def address(self) -> str:
        return str((self.scope["client"] or ("",))[0])

    async def begin(self, status: int, headers: Headers) -> None:
        headers = [*self.shared_headers, *headers]
        await self.send({"type": self._kind("start"), "status": status, "headers": headers})

    async def write(self, body: bytes, last: bool = False) -> None:
        """Waits while the reader is behind."""
        await self.send({"type": self._kind("body"), "body": body, "more_body": not last})

    async def respond(self, status: int, headers: Headers = (), body: bytes = b"") -> None:
        if status not in (204, 304):
            headers = [*headers, (b"content-length", b"%d" % len(body))]
        await self.begin(status, headers)
        await self.write(body, last=True)

    async def refuse(self, status: int, code: str, message: str, headers: Headers = ()) -> None:
        """Answers in the shape of a Connect error."""
        body = json.dumps({"code": code, "message": message}).encode()
        await self.respond(status, [*JSON_TYPE, *headers], body)

    async def cut_short_on_leaving(self, limit: asyncio.Timeout) -> None:
        """Ignores whatever else the caller sends, and once it has left, lets the limit pass."""
        while not (await self.receive())["type"].endswith("disconnect"):
            pass
        cut_short(limit)

    def _kind(self, part: str) -> str:
        return f"{'websocket.' if self.method == 'WEBSOCKET' else ''}http.response.{part}"


def cut_short(limit: asyncio.Timeout) -> None:
    if not limit.expired():
        limit.reschedule(0)


@contextmanager
def meanwhile(*jobs: Any) -> Iterator[None]:
    """Runs the coroutines until the block ends."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()


class Heartbeat:
    """Sends an empty message on a stream that has long been silent. Set `spoke` on each other."""

    def __init__(self, send_empty: Callable[[], Awaitable[None]]) -> None:
        self.spoke = False
        self._send_empty = send_empty

    async def run(self) -> None:
        with suppress(OSError, RuntimeError):  # the connection has closed, and the stream will end
            while True:
                self.spoke = False
                await asyncio.sleep(HEARTBEAT_SECONDS)
                if not self.spoke:
                    await self._send_empty()
