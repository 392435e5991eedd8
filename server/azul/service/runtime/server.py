"""Puts the server together, starts it, and drains it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from azul import __version__
from azul.service.calls.api import TESTING_SERVICE, Api, Extension
from azul.service.config import Config, ServingError
from azul.service.transport import ports
from azul.service.transport.grpc_listener import GrpcListener
from azul.service.transport.tls import Tls
from azul.service.upkeep.opening import Upkeep
from azul.store import StoreError

__all__ = ["Addresses", "Config", "Extension", "Server", "ServingError"]

Addresses = dict[str, str | None]  # of "grpc", "http" and "metrics"

_FINISH_SECONDS = 3  # for the calls that are under way when the ports close

_log = logging.getLogger("azul.service")


class Server:
    """`async with Server(config) as server` serves on this loop, or raises `ServingError`."""

    api: Api
    grpc_address: str

    def __init__(self, config: Config, extensions: Sequence[Extension] = ()) -> None:
        self.config, self._extensions = config, extensions
        self.http_address: str | None = None
        self.metrics_address: str | None = None
        self._stack = AsyncExitStack()
        self._port_closers: list[Callable[[float], Awaitable[None]]] = []
        self._stopping = False

    @property
    def addresses(self) -> Addresses:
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
                raise ServingError(str(error)) from None
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._stack:
            await self.drain()
        _log.info("stopped")

    async def drain(self) -> None:
        """Tells load balancers to send no more calls. Those that still come are served."""
        if not self._stopping:
            self._stopping = True
            _log.info("stopping")
            await self._health.enter_graceful_shutdown()

    async def _start(self) -> None:
        config, stack = self.config, self._stack
        config.check()
        # Before the data is opened, so that a taken port leaves no trace.
        for port in (None if config.unix else config.port, config.http_port, config.metrics_port):
            if port is not None:
                ports.free_address(config.host, port, config.shares_ports)
        tls = Tls(*config.tls) if config.tls else None
        upkeep = self._upkeep = await Upkeep.open(config)
        stack.push_async_callback(upkeep.close)
        await upkeep.start()
        lobby = self._lobby = upkeep.lobby
        self.api = Api(lobby, self._extensions)
        for extension in self._extensions:
            if extension.running is not None:
                await stack.enter_async_context(extension.running(lobby))

        stack.push_async_callback(self._close_ports)
        await self._serve_grpc()
        if config.http_port is not None:
            await self._serve_http(config.http_port, tls)
        if config.metrics_port is not None:
            self._serve_metrics(config.metrics_port)

        # This runs first at the end: streams must end before their servers can drain.
        stack.push_async_callback(upkeep.stop)
        about = {
            "version": __version__,
            "data": config.data_shown,
            "unfinished": lobby.quotas.matches.held,
        }
        _log.info("serving", extra={**self.addresses, **about})

    def _unready(self) -> str:
        """Why a load balancer should send no calls here now, or ""."""
        if self._stopping:
            return "the server is stopping"
        return "" if self._upkeep.reachable else "the database is out of reach"

    async def _serve_grpc(self) -> None:
        config, api = self.config, self.api
        listener = GrpcListener(config, api.handlers, api.admit_if_large)
        offered = [s for s in api.services if config.test_mode or s is not TESTING_SERVICE]
        names = [service.full_name for service in offered]
        self._health = await _add_health_and_reflection(listener.server, names)
        self.grpc_address = await listener.start()
        self._port_closers.append(listener.stop)

    async def _serve_http(self, port: int, tls: Tls | None) -> None:
        from azul.service.transport.http import HttpListener, Router

        config = self.config
        try:
            router = Router(self.api, config, self._unready)
        except ValueError as error:
            raise ServingError(str(error)) from None
        listener = HttpListener(router, tls.context if tls else None)
        bound = ports.bind(config.host, port, config.shares_ports)
        self.http_address = ports.joined(*bound.getsockname()[:2])
        try:
            await listener.start(bound)
        except OSError as error:
            raise ServingError(f"cannot listen on {self.http_address}: {error.strerror}") from None
        self._port_closers.append(listener.stop)

    def _serve_metrics(self, port: int) -> None:
        from azul.service.runtime.prometheus import metrics_of, serve_metrics

        # The process that runs several servers gathers their metrics, and serves them itself.
        host = "127.0.0.1" if self.config.shares_ports else self.config.host
        host, _ = ports.free_address(host, port)
        port, stop = serve_metrics(metrics_of(self._lobby), host, port)
        self._stack.callback(stop)
        self.metrics_address = ports.joined(host, port)

    async def _close_ports(self) -> None:
        await asyncio.gather(*(close(_FINISH_SECONDS) for close in self._port_closers))


async def _add_health_and_reflection(server: grpc.aio.Server, services: list[str]) -> Any:
    """Returns the health servicer. Neither asks for a key: they tell nothing about any match."""
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    for service in services:
        await checks.set(service, health_pb2.HealthCheckResponse.SERVING)
    names = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(names, server)
    return checks
