"""Keeps pages of other sites away from the server, unless their origin is allowed."""

from collections.abc import Iterable
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from azul.service.transport.http.asgi import App, Receive, Scope, Send, header, refuse, respond

_DEFAULT_PORTS = {"http": 80, "https": 443}


def normal_origin(text: str) -> str:
    """An origin as a browser sends it. Raises ValueError if the text is none."""
    if text == "*":
        return text
    try:
        url = urlsplit(text.strip().lower())
        port = url.port
    except ValueError:
        url, port = urlsplit(""), None
    if not url.scheme or not url.hostname or url.path.strip("/") or url.query or url.username:
        raise ValueError(f"{text!r} is not an origin such as https://example.com:8080, or *")
    host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
    suffix = "" if port in (None, _DEFAULT_PORTS.get(url.scheme)) else f":{port}"
    return f"{url.scheme}://{host}{suffix}"


class OriginGuard:
    """Refuses such a page's request outright: CORS alone would only hide the answer from it."""

    def __init__(self, app: App, allowed: Iterable[str], loopback_only: bool) -> None:
        self._app = app
        self._allowed = {normal_origin(origin) for origin in allowed}
        self._allowed_hosts = {origin.partition("://")[2] for origin in self._allowed}
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        host, origin = header(scope, b"host").lower(), header(scope, b"origin")
        if self._loopback_only and not self._may_be_called(host):
            # A site can point its own name at 127.0.0.1, and then its pages are of this origin.
            message = f"this server is not {host}; behind a proxy, pass --allow-origin"
            await refuse(send, 403, "permission_denied", message)
        elif not origin or origin.lower() == f"{scope['scheme']}://{host}":
            await self._app(scope, receive, send)
        elif origin.lower() in self._allowed or "*" in self._allowed:
            await self._share(origin, scope, receive, send)
        else:
            message = f"the origin {origin} is not allowed; the server takes --allow-origin"
            await refuse(send, 403, "permission_denied", message)

    def _may_be_called(self, host: str) -> bool:
        if not host or host in self._allowed_hosts:
            return True
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name.rpartition(".")[2] == "localhost" or ip_address(name).is_loopback
        except ValueError:
            return False

    async def _share(self, origin: str, scope: Scope, receive: Receive, send: Send) -> None:
        shared = [(b"access-control-allow-origin", origin.encode("latin-1")), (b"vary", b"Origin")]
        if scope["method"] == "OPTIONS":
            asked = header(scope, b"access-control-request-headers").encode("latin-1")
            permits = [
                (b"access-control-allow-methods", b"POST"),
                (b"access-control-allow-headers", asked),
                (b"access-control-max-age", b"7200"),
            ]
            await respond(send, 204, shared + permits)
            return

        async def send_shared(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *shared]}
            await send(message)

        await self._app(scope, receive, send_shared)
