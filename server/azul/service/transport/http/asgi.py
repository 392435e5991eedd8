"""The little of ASGI that the guard and the file server share."""

import json
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

Scope = dict[str, Any]
Receive = Callable[[], Awaitable[dict[str, Any]]]
Send = Callable[[dict[str, Any]], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]
Headers = Iterable[tuple[bytes, bytes]]


def header(scope: Scope, name: bytes) -> str:
    return next((str(v, "latin-1") for k, v in scope["headers"] if k == name), "")


async def respond(send: Send, status: int, headers: Headers = (), body: bytes = b"") -> None:
    length = [] if status in (204, 304) else [(b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": [*headers, *length]})
    await send({"type": "http.response.body", "body": body})


async def refuse(send: Send, status: int, code: str, message: str) -> None:
    """Answers in the shape of a Connect error."""
    body = json.dumps({"code": code, "message": message}).encode()
    await respond(send, status, [(b"content-type", b"application/json")], body)
