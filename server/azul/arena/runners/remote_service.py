"""The calls of a tournament's server. None creates a match, shows one, or analyzes."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, NoReturn

import grpc

from azul.arena.runners.remote_seat import Guest, RemoteSeat
from azul.service.errors import ApiError
from azul.service.transport.grpc_binding import trailers_of
from azul.v1 import match_service_pb2, play_pb2, tournament_pb2

_POLL_SECONDS = 20
_ATTACH_SECONDS = 10
_CALLS_AN_ENTRANT = 16
_Context = grpc.aio.ServicerContext[Any, Any]


def token_hash(token: str) -> bytes:
    return hashlib.sha256(token.strip().encode()).digest()


class Service:
    def __init__(self, guests: dict[bytes, Guest], secret_hash: str) -> None:
        self.over = False
        self._guests = guests
        self._secret_hash = secret_hash

    def handlers(self) -> list[grpc.GenericRpcHandler]:
        unary, stream = grpc.unary_unary_rpc_method_handler, grpc.stream_stream_rpc_method_handler
        matches = {
            "Play": stream(self._play, play_pb2.PlayRequest.FromString, _serialize),
            "ListMatches": unary(self._list_matches, None, _serialize),
        }
        tournament = {
            "NextMatch": unary(
                self._next_match, tournament_pb2.NextMatchRequest.FromString, _serialize
            )
        }
        return [
            grpc.method_handlers_generic_handler("azul.v1.MatchService", matches),
            grpc.method_handlers_generic_handler("azul.v1.TournamentService", tournament),
        ]

    async def _list_matches(self, request: bytes, context: _Context) -> object:
        """Clients call this to learn that a server is back."""
        return match_service_pb2.ListMatchesResponse()

    async def _next_match(
        self, request: tournament_pb2.NextMatchRequest, context: _Context
    ) -> tournament_pb2.NextMatchResponse:
        async with self._admitted(request.token, context) as guest:
            guest.arrived.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await guest.until(lambda: guest.current or self.over)
            seat = guest.current
            if self.over:
                guest.left.set()
            return tournament_pb2.NextMatchResponse(
                match_id=seat.match_id if seat and not self.over else "",
                over=self.over,
                entrant=guest.name,
                secret_hash=self._secret_hash,
            )

    async def _play(self, requests: AsyncIterator[play_pb2.PlayRequest], context: _Context) -> None:
        first = None
        with suppress(TimeoutError):
            async with asyncio.timeout(_ATTACH_SECONDS):
                first = await anext(requests, None)
        if first is None or not first.HasField("attach"):
            message = "the first message must be `attach`"
            await _fail(context, grpc.StatusCode.INVALID_ARGUMENT, "INVALID_FIELD", message)
        async with self._admitted(first.attach.token, context) as guest:
            if (seat := guest.seats.get(first.attach.match_id)) is None:
                message = "this entrant has no such match: call NextMatch"
                await _fail(context, grpc.StatusCode.NOT_FOUND, "MATCH_NOT_FOUND", message)
            await context.write(seat.opening)
            seat.attached.set()
            writing = asyncio.Lock()
            listener = asyncio.create_task(_listen(seat, requests, context, writing))
            try:
                await _tell(guest, seat, context, writing)
            finally:
                listener.cancel()

    @asynccontextmanager
    async def _admitted(self, token: str, context: _Context) -> AsyncIterator[Guest]:
        if (guest := self._guests.get(token_hash(token))) is None:
            message = "no entrant of this tournament has that token"
            await _fail(context, grpc.StatusCode.PERMISSION_DENIED, "WRONG_TOKEN", message)
        if guest.calls >= _CALLS_AN_ENTRANT:
            message = f"an entrant may have {_CALLS_AN_ENTRANT} calls open"
            await _fail(context, grpc.StatusCode.RESOURCE_EXHAUSTED, "TOO_MANY_STREAMS", message)
        guest.calls += 1
        try:
            yield guest
        finally:
            guest.calls -= 1


async def _tell(guest: Guest, seat: RemoteSeat, context: _Context, writing: asyncio.Lock) -> None:
    told = None
    while True:
        await guest.until(lambda: seat.closing or seat.turn not in (None, told))  # noqa: B023
        closing, turn = seat.closing, seat.turn
        async with writing:
            if closing:
                await context.write(closing)
                return
            if turn and turn.answer is None:
                await context.write(turn.message())
        told = turn


async def _listen(
    seat: RemoteSeat,
    requests: AsyncIterator[play_pb2.PlayRequest],
    context: _Context,
    writing: asyncio.Lock,
) -> None:
    # A stream that breaks, or carries what is no message, is only deaf from then on.
    with suppress(Exception):
        async for request in requests:
            if request.HasField("answer") and (refused := seat.take(request.answer)):
                async with writing:
                    await context.write(play_pb2.PlayResponse(refused=refused))


def _serialize(message: Any) -> bytes:
    return bytes(message.SerializeToString())


async def _fail(context: _Context, code: grpc.StatusCode, reason: str, message: str) -> NoReturn:
    await context.abort(code, message, trailers_of(ApiError(reason, message, code)))
