"""Every call by its path, with keys, limits and errors applied, for any transport to carry."""

import re
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import Any

from google.protobuf.descriptor import MethodDescriptor

from azul.service.access.keys import Caller
from azul.service.calls import bots, changes, creation, play, reads, watching
from azul.service.calls.conversation import Read, Write
from azul.service.calls.testing import Testing
from azul.service.errors import ApiError, as_api_error, shutting_down
from azul.service.live.lobby import Lobby
from azul.v1 import bot_service_pb2, match_service_pb2, testing_service_pb2

Unary = Callable[[Any, Caller], Awaitable[Any]]
Stream = Callable[[Any, Caller], AsyncGenerator[Any]]

MATCH_SERVICE = match_service_pb2.DESCRIPTOR.services_by_name["MatchService"]
BOT_SERVICE = bot_service_pb2.DESCRIPTOR.services_by_name["BotService"]
TESTING_SERVICE = testing_service_pb2.DESCRIPTOR.services_by_name["TestingService"]
SERVICES = (MATCH_SERVICE, BOT_SERVICE, TESTING_SERVICE)

_LARGE_BYTES = 2048  # past this, reading a request can cost more than answering it
_BYTES_A_REQUEST = 256

_UNARY: dict[str, Callable[[Lobby, Any, Caller], Awaitable[Any]]] = {
    "CreateMatch": creation.create_match,
    "GetMatch": reads.get_match,
    "ListMatches": reads.list_matches,
    "JoinMatch": changes.join_match,
    "SubmitMove": changes.submit_move,
    "PreviewMove": reads.preview_move,
    "Resign": changes.resign,
    "AbortMatch": changes.abort_match,
    "DeleteMatch": changes.delete_match,
    "PollEvents": watching.poll_events,
    "GetRecord": reads.get_record,
    "Replay": reads.replay,
    "ListBots": bots.list_bots,
    "Analyze": bots.analyze,
}


def path_of(method: MethodDescriptor) -> str:
    return f"/{method.containing_service.full_name}/{method.name}"


class Api:
    """`unary`, `streams`, `play` and `admit_if_large` raise only `ApiError`."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._testing = Testing(lobby)
        self.unary: dict[str, Unary] = {
            path_of(method): self._guarded(method)
            for service in SERVICES
            for method in service.methods
            if not method.server_streaming
        }
        self.streams: dict[str, Stream] = {
            path_of(MATCH_SERVICE.methods_by_name["WatchMatch"]): self._watch_match
        }

    async def play(self, read: Read, write: Write, caller: Caller) -> None:
        try:
            self._admit("Play", caller)
            await play.play(self._lobby, read, write, caller)
        except Exception as error:
            raise self._refusal("Play", error) from None

    def admit_if_large(self, method: str, caller: Caller, size: int) -> None:
        """Call this before parsing a request, so that a refused caller costs little."""
        if size <= _LARGE_BYTES:
            return
        try:
            self._admit(method, caller)
        except ApiError as error:
            raise self._refusal(method, error) from None
        caller.admitted = True
        self._lobby.quotas.rate.charge(caller.peer, size / _BYTES_A_REQUEST)

    async def _watch_match(self, request: Any, caller: Caller) -> AsyncGenerator[Any]:
        try:
            self._admit("WatchMatch", caller)
            async with aclosing(watching.watch_match(self._lobby, request, caller)) as responses:
                async for response in responses:
                    yield response
        except Exception as error:
            raise self._refusal("WatchMatch", error) from None

    def _guarded(self, method: MethodDescriptor) -> Unary:
        name, test_mode = method.name, self._lobby.config.test_mode
        handler: Unary
        if method.containing_service is not TESTING_SERVICE:
            handler = partial(_UNARY[name], self._lobby)
        elif test_mode:
            handler = getattr(self._testing, re.sub(r"\B(?=[A-Z])", "_", name).lower())
        else:
            handler = _test_mode_off
        may_lose_reply = test_mode and method.containing_service is MATCH_SERVICE

        async def call(request: Any, caller: Caller) -> Any:
            try:
                self._admit(name, caller)
                response = await handler(request, caller)
                if may_lose_reply:
                    self._testing.lose_reply(name, request)
            except Exception as error:
                raise self._refusal(name, error) from None
            return response

        return call

    def _admit(self, method: str, caller: Caller) -> None:
        if caller.admitted:
            return
        lobby = self._lobby
        lobby.counts.calls[method] += 1
        if lobby.closing:
            raise shutting_down()
        lobby.quotas.rate.admit(caller.peer)  # first, so that it also slows the guessing of keys
        lobby.keys.admit(caller)

    def _refusal(self, method: str, error: Exception) -> ApiError:
        refusal = as_api_error(error)
        self._lobby.counts.refusals[method, refusal.reason] += 1
        return refusal


async def _test_mode_off(request: Any, caller: Caller) -> Any:
    raise ApiError("TEST_MODE_OFF", "the server is not in test mode: start it with --test-mode")
