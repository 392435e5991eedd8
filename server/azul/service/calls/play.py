"""`Play` and `PlayMany` on this server: a live match's seats, as the conversation needs them."""

import asyncio
from collections.abc import Callable

from azul.service.access.keys import Caller, key_required
from azul.service.calls import conversation, many_seats
from azul.service.calls.authority import require_understood, seat_in
from azul.service.calls.conversation import ATTACH_SECONDS, Read, Write
from azul.service.calls.json_replies import InJson
from azul.service.calls.moving import make_move
from azul.service.errors import shutting_down
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1.play_pb2 import Answer, Attach, PlayResponse
from azul.wire.conversation import over_message, start_message
from azul.wire.moves import given_move
from azul.wire.views import turn_bytes, turn_json


async def play(lobby: Lobby, read: Read, write: Write, caller: Caller) -> None:
    with lobby.quotas.streams.holding(caller.peer):
        await conversation.play(_LobbyHost(lobby, caller, caller.in_json), read, write)


async def play_many(lobby: Lobby, read: Read, write: Write, caller: Caller) -> None:
    """A caller without the API key keeps the stream only by soon attaching a seat."""
    trial = asyncio.timeout(None if lobby.keys.lets_in(caller) else ATTACH_SECONDS)
    with lobby.quotas.streams.holding(caller.peer):
        try:
            async with trial:
                await many_seats.play_many(_CountingHost(lobby, caller, trial), read, write)
        except TimeoutError:
            raise key_required(caller) from None


class _LobbyHost:
    def __init__(self, lobby: Lobby, caller: Caller, in_json: bool = False) -> None:
        self._lobby, self._caller, self._in_json = lobby, caller, in_json

    async def attach(self, attach: Attach, on_news: Callable[[], None]) -> "_LiveSeat":
        live, seat = await seat_in(self._lobby, attach.match_id, attach.token, self._caller)
        require_understood(live.match.game.rules, self._caller)
        return _LiveSeat(self._lobby, live, seat, on_news, self._in_json)

    def admit(self) -> None:
        self._lobby.quotas.rate.admit(self._caller.peer)


class _CountingHost(_LobbyHost):
    """Counts each seat toward the caller's limits, as if it had a `Play` stream of its own."""

    def __init__(self, lobby: Lobby, caller: Caller, trial: asyncio.Timeout) -> None:
        super().__init__(lobby, caller)
        self._trial = trial

    async def attach(self, attach: Attach, on_news: Callable[[], None]) -> "_LiveSeat":
        self.admit()
        with self._lobby.quotas.streams.holding(self._caller.peer):
            seat = await super().attach(attach, on_news)
        seat.count_as_stream(self._caller.peer)
        if self._trial.when() is not None and not self._trial.expired():
            self._trial.reschedule(None)
        return seat


class _LiveSeat:
    def __init__(
        self, lobby: Lobby, live: LiveMatch, seat: int, on_news: Callable[[], None], in_json: bool
    ) -> None:
        self._lobby, self._live, self._seat, self._in_json = lobby, live, seat, in_json
        self._handouts = 0  # the match's count of them when this stream last heard a turn
        self._counted_for: str | None = None
        self._key = live.seat_key(seat)
        lobby.presence.arrive(self._key)
        self._listener = live.add_listener(seat, on_news)

    def count_as_stream(self, peer: str) -> None:
        self._lobby.quotas.streams.take(peer)
        self._counted_for = peer

    def start(self) -> PlayResponse | None:
        match = self._live.match
        return start_message(match, self._seat, self._live.row.id) if match.started else None

    def over(self) -> PlayResponse | None:
        self._listener.check()
        match = self._live.match
        return None if match.result is None else over_message(match)

    def new_turn(self) -> bytes | None:
        live, match = self._live, self._live.match
        if self._handouts == live.handouts or match.awaited != self._seat:
            return None
        self._handouts = live.handouts
        seconds = live.seconds_left(self._lobby.clock.now()) if match.has_clock else None
        if self._in_json:
            return InJson(turn_json(match.game, match.turn, seconds, live.row.id))
        return turn_bytes(match.game, match.turn, seconds, live.row.id)

    def answer(self, answer: Answer) -> "asyncio.Future[int]":
        if self._lobby.closing:
            raise shutting_down()
        self._listener.check()
        move = given_move(answer)
        return make_move(self._lobby, self._live, self._seat, answer.turn, move)

    def leave(self) -> None:
        self._live.remove_listener(self._listener)
        self._lobby.presence.leave(self._key)
        if self._counted_for is not None:
            self._lobby.quotas.streams.give_back(self._counted_for)
