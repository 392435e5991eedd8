"""Every call by its path, with keys, limits and errors applied, for any transport to carry."""

import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, aclosing
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

from azul.service.access.keys import Caller
from azul.service.calls.info import get_info
from azul.service.calls.table import HANDLERS, SEAT_CALLS
from azul.service.calls.testing import Testing
from azul.service.counts import Latencies
from azul.service.errors import ApiError, as_api_error, shutting_down
from azul.service.live.lobby import Lobby
from azul.service.tracing import current_trace
from azul.v1 import (
    bot_service_pb2,
    match_service_pb2,
    rules_service_pb2,
    server_service_pb2,
    testing_service_pb2,
)

MATCH_SERVICE = match_service_pb2.DESCRIPTOR.services_by_name["MatchService"]
RULES_SERVICE = rules_service_pb2.DESCRIPTOR.services_by_name["RulesService"]
BOT_SERVICE = bot_service_pb2.DESCRIPTOR.services_by_name["BotService"]
TESTING_SERVICE = testing_service_pb2.DESCRIPTOR.services_by_name["TestingService"]
SERVER_SERVICE = server_service_pb2.DESCRIPTOR.services_by_name["ServerService"]
SERVICES = (MATCH_SERVICE, RULES_SERVICE, BOT_SERVICE, SERVER_SERVICE, TESTING_SERVICE)

LARGE_BYTES = 2048  # past this, reading a request can cost more than answering it
_BYTES_A_REQUEST = 256


@dataclass(frozen=True)
class Extension:
    """One more service for a server to offer."""

    service: Any  # its descriptor
    handlers: Mapping[str, Callable[..., Any]]  # by method name; they take the lobby first
    # Entered once the store is open and before any call, and left after the last call.
    running: Callable[[Lobby], AbstractAsyncContextManager[object]] | None = None
    # Is given the name of every call to the server, and may raise `ApiError` to refuse it.
    guard: Callable[[str, Caller], None] | None = None


def path_of(method: Any) -> str:
    return f"/{method.containing_service.full_name}/{method.name}"


class Api:
    """`handlers` has one for each of `methods`, by its path. They raise only `ApiError`."""

    def __init__(self, lobby: Lobby, extensions: Sequence[Extension] = ()) -> None:
        self._lobby = lobby
        self._testing = Testing(lobby)
        self._guards = [extension.guard for extension in extensions if extension.guard]
        self.long_work = lobby.long_work
        self.services = [*SERVICES, *(extension.service for extension in extensions)]
        self.methods: list[Any] = []
        self.handlers: dict[str, Callable[..., Any]] = {}
        for service in SERVICES:
            for method in service.methods:
                if service is TESTING_SERVICE:
                    self._add(method, self._testing_handler(method.name))
                elif service is SERVER_SERVICE:
                    self._add(method, get_info)
                elif method.name in HANDLERS:
                    self._add(method, partial(HANDLERS[method.name], lobby))
        for extension in extensions:
            for name, handler in extension.handlers.items():
                self._add(extension.service.methods_by_name[name], partial(handler, lobby))

    def admit_if_large(self, method: str, caller: Caller, size: int) -> None:
        """Call this before parsing a request, so that a refused caller costs little."""
        if size <= LARGE_BYTES:
            return
        try:
            self._admit(method, caller)
            if method not in ("Play", "PlayMany"):
                self._lobby.keys.admit(caller)  # what a seat asks is never large
        except ApiError as error:
            raise self._refusal(method, error) from None
        caller.admitted = True
        self._lobby.quotas.rate.charge(caller.peer, size / _BYTES_A_REQUEST)

    def _add(self, method: Any, handler: Callable[..., Any]) -> None:
        self.methods.append(method)
        self._lobby.counts.calls[method.name] = 0
        if method.client_streaming:
            handler = partial(self._converse, method.name, handler)
        elif method.server_streaming:
            handler = partial(self._stream, method.name, handler)
        else:
            handler = self._unary(method, handler)
        if self._lobby.config.test_mode and method.containing_service is not TESTING_SERVICE:
            handler = self._testing.interceptor.around(method, handler)
        self.handlers[path_of(method)] = handler

    def _testing_handler(self, name: str) -> Any:
        if not self._lobby.config.test_mode:
            return _test_mode_off
        return getattr(self._testing, re.sub(r"\B(?=[A-Z])", "_", name).lower())

    def _unary(self, method: Any, handler: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
        name, lobby = method.name, self._lobby
        latencies = lobby.counts.latencies[name] = Latencies()

        async def call(request: Any, caller: Caller) -> Any:
            began = perf_counter()
            try:
                self._admit(name, caller)
                return await handler(request, caller)
            except Exception as error:
                raise self._refusal(name, error) from None
            finally:
                latencies.add(perf_counter() - began)

        return call

    async def _stream(
        self, name: str, handler: Callable[..., Any], request: Any, caller: Caller
    ) -> AsyncGenerator[Any]:
        try:
            self._admit(name, caller)
            async with aclosing(handler(request, caller)) as replies:
                async for reply in replies:
                    yield reply
        except Exception as error:
            raise self._refusal(name, error) from None

    async def _converse(
        self, name: str, handler: Callable[..., Any], read: Any, write: Any, caller: Caller
    ) -> None:
        try:
            self._admit(name, caller)
            await handler(read, write, caller)
        except Exception as error:
            raise self._refusal(name, error) from None

    def _admit(self, method: str, caller: Caller) -> None:
        current_trace.set(caller.trace)
        if caller.admitted:
            return
        lobby = self._lobby
        lobby.counts.calls[method] += 1
        if lobby.closing:
            raise shutting_down()
        lobby.quotas.rate.admit(caller.peer)  # first, so that it also slows the guessing of keys
        if method == "GetInfo":  # which is for anyone
            return
        if method not in SEAT_CALLS:
            lobby.keys.admit(caller)
        for guard in self._guards:
            guard(method, caller)

    def _refusal(self, method: str, error: Exception) -> ApiError:
        refusal = as_api_error(error)
        self._lobby.counts.refusals[method, refusal.reason] += 1
        return refusal


async def _test_mode_off(request: Any, caller: Caller) -> Any:
    raise ApiError("TEST_MODE_OFF", "the server is not in test mode: start it with --test-mode")
