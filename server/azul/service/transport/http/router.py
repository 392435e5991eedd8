"""Sends each HTTP request to a call, a health check, the API's description or a file."""

import json
from collections.abc import Callable
from functools import cached_property
from importlib.resources import files
from typing import Any

from azul.service.calls.api import Api, path_of
from azul.service.config import Config
from azul.service.errors import ApiError
from azul.service.transport.callers import caller_of
from azul.service.transport.http.dialects import UNARY_DIALECTS
from azul.service.transport.http.endpoint import Endpoint
from azul.service.transport.http.exchange import JSON_TYPE, Exchange
from azul.service.transport.http.json_codec import JsonCodecs
from azul.service.transport.http.origins import OriginGuard, forwarded_by_plain_nginx
from azul.service.transport.http.static_files import WHEELS, TableFiles, serve_wheels
from azul.service.transport.http.websocket import WebSocketEndpoint

_CHECK_HEADERS = ((b"content-type", b"text/plain; charset=utf-8"), (b"cache-control", b"no-store"))


class Router:
    """The ASGI application. It is built from the API's own tables, so a new RPC needs no code here.

    `unready` says why the server should get no calls now, or returns "".
    """

    def __init__(self, api: Api, config: Config, unready: Callable[[], str]) -> None:
        self._config, self._unready = config, unready
        self._guard = OriginGuard(config.allowed_origins, config.local_only)
        self._table = TableFiles(config.front_page) if config.table else None
        codecs = JsonCodecs((each.containing_service.file for each in api.methods), api.long_work)
        self._posts = {
            path_of(method): Endpoint(api, method, codecs)
            for method in api.methods
            if not method.client_streaming
        }
        self._sockets = {
            path_of(method): WebSocketEndpoint(api, method, codecs)
            for method in api.methods
            if method.server_streaming
        }

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        exchange = Exchange(scope, receive, send)
        path, method = exchange.path, exchange.method
        if path in ("/healthz", "/readyz"):
            # These come before the guard, since a load balancer may call the server by any name.
            problem = self._unready() if path == "/readyz" else ""
            text = f"{problem or 'ok'}\n".encode()
            return await exchange.respond(503 if problem else 200, _CHECK_HEADERS, text)
        try:
            proxied = forwarded_by_plain_nginx(exchange)
            caller = caller_of(exchange.headers, exchange.address, self._config, proxied)
        except ApiError as error:
            return await UNARY_DIALECTS["application/json"].fail(exchange, error)
        if not await self._guard.lets_pass(exchange):
            return
        if endpoint := (self._sockets if method == "WEBSOCKET" else self._posts).get(path):
            await endpoint.serve(exchange, caller)
        elif method not in ("GET", "HEAD"):
            await exchange.refuse(404, "unimplemented", self._no_such_call(exchange))
        elif path == "/openapi.json":
            await exchange.respond(200, JSON_TYPE, self._openapi)
        elif self._config.wheels is not None and path.startswith(WHEELS):
            await serve_wheels(exchange, self._config.wheels)
        elif self._table:
            await self._table.serve(exchange)
        else:
            await exchange.refuse(404, "not_found", "there is no such page")

    @cached_property
    def _openapi(self) -> bytes:
        """The description that `make generate` wrote, with only the calls that this server has."""
        description = json.loads(files("azul.v1").joinpath("openapi.json").read_bytes())
        paths = description["paths"]
        description["paths"] = {path: paths[path] for path in paths if path in self._posts}
        return json.dumps(description).encode()

    def _no_such_call(self, exchange: Exchange) -> str:
        path = exchange.path
        if path in self._sockets:
            return "this call takes a WebSocket; in a POST, use SubmitMove with waitSeconds"
        if path in self._posts:
            return "this call is no stream, so it takes a POST and no WebSocket"
        name = path.rstrip("/").rpartition("/")[2].lower()
        for known in (*self._posts, *self._sockets):
            if known.lower().endswith(f"/{name}"):
                return f"there is no such call; did you mean {known}?"
        return "there is no such call; a call is a POST to /azul.v1.SERVICE/METHOD"
