"""Runs the HTTP port on the server's own event loop."""

import asyncio
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import cast

import uvicorn

from azul.service.calls.api import Api
from azul.service.transport.http.asgi import App, Receive, Scope, Send, header, refuse
from azul.service.transport.http.connect import ConnectApp
from azul.service.transport.http.origins import OriginGuard
from azul.service.transport.http.static_files import TableFiles

_CALL_TYPES = ("application/json", "application/proto")
_STREAM_TYPES = ("application/connect+json", "application/connect+proto")


class _Router:
    def __init__(self, api: ConnectApp, table: TableFiles | None) -> None:
        self._api = api
        self._table = table

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in self._api.paths:
            content_type = header(scope, b"content-type").partition(";")[0].strip().lower()
            stream = scope["path"] in self._api.stream_paths
            types = _STREAM_TYPES if stream else _CALL_TYPES
            if scope["method"] != "POST":
                await refuse(send, 405, "unimplemented", "a call is a POST")
            elif content_type not in types:
                message = f"send Content-Type: {', or '.join(types)}"
                if stream:
                    message += "; this is a Connect stream, so for a plain POST use PollEvents"
                await refuse(send, 415, "invalid_argument", message)
            else:
                await cast("App", self._api)(scope, receive, send)
        elif self._table and scope["method"] in ("GET", "HEAD"):
            await self._table(scope, receive, send)
        else:
            await refuse(send, 404, "unimplemented", self._no_such_call(scope["path"]))

    def _no_such_call(self, path: str) -> str:
        name = path.rstrip("/").rpartition("/")[2].lower()
        if name == "play":
            return "Play is not served over HTTP: use PollEvents and SubmitMove"
        for known in self._api.paths:
            if known.lower().endswith(f"/{name}"):
                return f"there is no such call; did you mean {known}?"
        return "there is no such call; a call is a POST to /azul.v1.SERVICE/METHOD"


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # SIGTERM belongs to the whole server


class HttpListener:
    def __init__(self, server: uvicorn.Server, listener: socket.socket) -> None:
        host, port = listener.getsockname()[:2]
        self.address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self._server = server
        self._serving = asyncio.create_task(server.serve([listener]))

    async def close(self) -> None:
        self._server.should_exit = True
        await self._serving


async def start_http(
    api: Api,
    *,
    host: str,
    port: int,
    allowed_origins: Iterable[str] = (),
    table: bool = True,
    loopback_only: bool = True,
    tls: tuple[str | PathLike[str], str | PathLike[str]] | None = None,
) -> HttpListener:
    """Raises OSError if the port is taken, and ValueError for a malformed origin."""
    calls = ConnectApp(api)
    app = OriginGuard(
        _Router(calls, TableFiles() if table else None), allowed_origins, loopback_only
    )
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
        ssl_certfile=tls[0] if tls else None,
        ssl_keyfile=tls[1] if tls else None,
    )
    config.load()  # so that a bad certificate fails here, and not in the background
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    return HttpListener(_Uvicorn(config), listener)
