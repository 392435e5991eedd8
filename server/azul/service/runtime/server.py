"""Puts the server together, starts it, and drains it."""

import asyncio
import logging
from contextlib import AsyncExitStack
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from azul.service.calls.api import MATCH_SERVICE, SERVICES, TESTING_SERVICE, Api, path_of
from azul.service.config import Config, ServerError
from azul.service.live.lobby import Lobby
from azul.service.live.upkeep import keep_up
from azul.service.transport import grpc_listener as listening
from azul.service.transport.grpc_binding import add_service
from azul.store import Store, StoreError

__all__ = ["Config", "Server", "ServerError"]

_DRAIN_SECONDS = 3

_log = logging.getLogger("azul.service")


class Server:
    """`async with Server(config) as server` serves on the running loop, or raises `ServerError`."""

    api: Api
    grpc_address: str

    def __init__(self, config: Config) -> None:
        self.config = config
        self.http_address: str | None = None
        self.metrics_address: str | None = None
        self._stack = AsyncExitStack()

    @property
    def addresses(self) -> dict[str, str | None]:
        return {
            "grpc": self.grpc_address,
            "http": self.http_address,
            "metrics": self.metrics_address,
        }

    async def __aenter__(self) -> "Server":
        try:
            await self._start()
        except BaseException as error:
            await self._stack.aclose()
            if isinstance(error, StoreError):
                raise ServerError(str(error)) from None
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        _log.info("stopping")
        await self._stack.aclose()
        _log.info("stopped")

    async def _start(self) -> None:
        config, stack = self.config, self._stack
        config.check()
        # Before the data is opened, so that a taken port leaves no trace.
        for port in (None if config.unix else config.port, config.http_port, config.metrics_port):
            if port is not None:
                listening.free_address(config.host, port)
        store = Store.serve(config.data, config.sync)
        stack.callback(store.close)
        lobby = Lobby(config, store)
        stack.push_async_callback(lobby.hosting.close)
        self.api = Api(lobby)

        checks = await self._serve_grpc()
        if config.http_port is not None:
            await self._serve_http(config.http_port)
        if config.metrics_port is not None:
            self._serve_metrics(lobby, config.metrics_port)

        # These run first at the end: streams must end before their servers can drain.
        stack.callback(lobby.stop_play)
        stack.callback(asyncio.create_task(keep_up(lobby)).cancel)
        stack.push_async_callback(checks.enter_graceful_shutdown)
        about = {"data": config.data, "unfinished": lobby.quotas.matches.held}
        _log.info("serving", extra={**self.addresses, **about})
        if config.exposed and config.api_key and not config.tls:
            _log.warning("keys and tokens travel unencrypted: add --tls-cert and --tls-key")

    async def _serve_grpc(self) -> Any:
        config, api = self.config, self.api
        server = listening.new_server()
        handlers = {**api.unary, **api.streams}
        handlers[path_of(MATCH_SERVICE.methods_by_name["Play"])] = api.play  # type: ignore[assignment]
        for service in SERVICES:
            add_service(server, service, handlers, api.admit_if_large)
        offered = [s.full_name for s in SERVICES if config.test_mode or s is not TESTING_SERVICE]
        checks = await _add_health_and_reflection(server, offered)
        if config.unix is not None:
            self.grpc_address = listening.listen_unix(server, config.unix, config.tls)
        else:
            self.grpc_address = listening.listen(server, config.host, config.port, config.tls)
        await server.start()
        self._stack.push_async_callback(server.stop, _DRAIN_SECONDS)
        return checks

    async def _serve_http(self, port: int) -> None:
        from azul.service.transport.http import start_http

        config = self.config
        try:
            http = await start_http(
                self.api,
                host=listening.free_address(config.host, port),
                port=port,
                allowed_origins=config.allowed_origins,
                table=config.table,
                loopback_only=not config.exposed,
                tls=config.tls,
            )
        except OSError as error:
            raise ServerError(f"cannot listen on {config.host}:{port}: {error}") from None
        except ValueError as error:
            raise ServerError(str(error)) from None
        self._stack.push_async_callback(http.close)
        self.http_address = http.address

    def _serve_metrics(self, lobby: Lobby, port: int) -> None:
        from azul.service.runtime.prometheus import serve_metrics

        host = listening.free_address(self.config.host, port)
        port, stop = serve_metrics(lobby, host, port)
        self._stack.callback(stop)
        self.metrics_address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


async def _add_health_and_reflection(server: grpc.aio.Server, services: list[str]) -> Any:
    """Returns the health servicer. Neither asks for a key: they tell nothing about any match."""
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    for service in services:
        await checks.set(service, health_pb2.HealthCheckResponse.SERVING)
    names = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(names, server)
    return checks
