"""The calls of a tournament's server. None creates a match, shows one, or analyzes."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from azul.arena.runners.remote_seat import AskedTurn, RemoteEntrant, RemoteSeat
from azul.service.access.keys import Caller
from azul.service.calls import conversation
from azul.service.errors import ApiError
from azul.v1 import match_service_pb2, play_pb2, tournament_pb2

_POLL_SECONDS = 20


def token_hash(token: str) -> bytes:
    return hashlib.sha256(token.strip().encode()).digest()


class RemoteEntrantService:
    """It is the `Host` of every `Play` stream, since the token alone says who calls."""

    def __init__(self, entrants: dict[bytes, RemoteEntrant], secret_hash: str) -> None:
        self.over = False
        self._entrants = entrants
        self._secret_hash = secret_hash

    def handlers(self) -> dict[str, Any]:
        return {
            "/azul.v1.MatchService/Play": self._play,
            "/azul.v1.MatchService/ListMatches": self._list_matches,
            "/azul.v1.TournamentService/NextMatch": self._next_match,
        }

    async def attach(self, attach: play_pb2.Attach, on_news: Callable[[], None]) -> "_StreamSeat":
        with ExitStack() as held:
            entrant = held.enter_context(self._admitted(attach.token))
            if (seat := entrant.seats.get(attach.match_id)) is None:
                raise ApiError("MATCH_NOT_FOUND", "this entrant has no such match: call NextMatch")
            held.enter_context(entrant.listening(on_news))
            seat.attached.set()
            return _StreamSeat(seat, held.pop_all())

    def admit(self) -> None:
        """A tournament limits an entrant's open calls, and not its requests."""

    async def _play(self, read: conversation.Read, write: conversation.Write, _: Caller) -> None:
        await conversation.play(self, read, write)

    async def _list_matches(self, *_: object) -> match_service_pb2.ListMatchesResponse:
        """Clients call this to learn that a server is back."""
        return match_service_pb2.ListMatchesResponse()

    async def _next_match(
        self, request: tournament_pb2.NextMatchRequest, _: Caller
    ) -> tournament_pb2.NextMatchResponse:
        with self._admitted(request.token) as entrant, suppress(TimeoutError):
            entrant.arrived.set()
            async with asyncio.timeout(_POLL_SECONDS):
                await entrant.until(lambda: entrant.current or self.over)
        seat = entrant.current
        if self.over:
            entrant.left.set()
        return tournament_pb2.NextMatchResponse(
            match_id=seat.match_id if seat and not self.over else "",
            over=self.over,
            entrant=entrant.name,
            secret_hash=self._secret_hash,
        )

    @contextmanager
    def _admitted(self, token: str) -> Iterator[RemoteEntrant]:
        if (entrant := self._entrants.get(token_hash(token))) is None:
            raise ApiError("WRONG_TOKEN", "no entrant of this tournament has that token")
        with entrant.calling():
            yield entrant


class _StreamSeat:
    """A `RemoteSeat` as one `Play` stream sees it."""

    def __init__(self, seat: RemoteSeat, held: ExitStack) -> None:
        self._seat, self._held = seat, held
        self._told: AskedTurn | None = None

    def start(self) -> play_pb2.PlayResponse:
        return self._seat.opening

    def over(self) -> play_pb2.PlayResponse | None:
        return self._seat.closing

    def new_turn(self) -> bytes | None:
        turn = self._seat.turn
        if turn is None or turn is self._told or turn.answer is not None:
            return None
        self._told = turn
        return turn.message(self._seat.match_id)

    def answer(self, answer: play_pb2.Answer) -> None:
        self._seat.take(answer)

    def leave(self) -> None:
        self._held.close()
