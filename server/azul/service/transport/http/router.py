"""Sends each HTTP request to a call, a health check, the API's description or a file."""

import json
from collections.abc import Callable
from functools import cached_property
from importlib.resources import files

from azul.service.calls.api import Api, path_of
from azul.service.transport.http.endpoint import Endpoint
from azul.service.transport.http.exchange import JSON_TYPE, Exchange
from azul.service.transport.http.json_codec import JsonCodecs
from azul.service.transport.http.origins import OriginGuard
from azul.service.transport.http.static_files import TableFiles

_CHECK_HEADERS = b"content-type: text/plain; charset=utf-8\r\ncache-control: no-store\r\n"


class Router:
    """Built from the API's own tables, so that a new RPC needs no code here.

    `unready` says why the server should get no calls now, or returns "".
    """

    def __init__(
        self, api: Api, guard: OriginGuard, table: TableFiles | None, unready: Callable[[], str]
    ) -> None:
        self._guard, self._table, self._unready = guard, table, unready
        codecs = JsonCodecs(method.containing_service.file for method in api.methods)
        self._endpoints = {
            path_of(method): Endpoint(api, method, codecs)
            for method in api.methods
            if not method.client_streaming
        }
        self._two_way = [method.name for method in api.methods if method.client_streaming]

    async def route(self, exchange: Exchange) -> None:
        path = exchange.path
        if path in ("/healthz", "/readyz"):
            # These come before the guard, since a load balancer may call the server by any name.
            problem = self._unready() if path == "/readyz" else ""
            exchange.respond(
                503 if problem else 200, _CHECK_HEADERS, f"{problem or 'ok'}\n".encode()
            )
        elif not self._guard.lets_pass(exchange):
            return
        elif endpoint := self._endpoints.get(path):
            await endpoint.serve(exchange)
        elif path == "/openapi.json" and exchange.method in (b"GET", b"HEAD"):
            exchange.respond(200, JSON_TYPE, self._openapi)
        elif self._table and exchange.method in (b"GET", b"HEAD"):
            self._table.serve(exchange)
        else:
            exchange.refuse(404, "unimplemented", self._no_such_call(path))

    @cached_property
    def _openapi(self) -> bytes:
        """The description that `make generate` wrote, with only the calls that this server has."""
        description = json.loads(files("azul.v1").joinpath("openapi.json").read_bytes())
        paths = description["paths"]
        description["paths"] = {path: paths[path] for path in paths if path in self._endpoints}
        return json.dumps(description).encode()

    def _no_such_call(self, path: str) -> str:
        name = path.rstrip("/").rpartition("/")[2].lower()
        for known in self._two_way:
            if known.lower() == name:
                return f"{known} is not served over HTTP: use PollEvents and SubmitMove"
        for known in self._endpoints:
            if known.lower().endswith(f"/{name}"):
                return f"there is no such call; did you mean {known}?"
        return "there is no such call; a call is a POST to /azul.v1.SERVICE/METHOD"
