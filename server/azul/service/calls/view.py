"""A match as one caller may see it."""

import asyncio
from collections.abc import Callable

from azul.match import Match, Moved, Offered
from azul.service.calls.json_replies import LackingGame
from azul.service.errors import ApiError, invalid, not_found, wrong_token
from azul.service.live.describing import game_of, rematch_offer, standing_of
from azul.service.live.header import add_creators_facts, shows_secret
from azul.service.live.listener import Listener
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.service.live.presence import Presence
from azul.service.live.timekeeping import SeatKey
from azul.v1 import match_pb2
from azul.v1.event_pb2 import Event

_LONGEST_WAIT = 60.0


class View:
    """`seat` is the one that `token` holds. The last `lag` moves are hidden until the end."""

    __slots__ = ("_is_manager", "_lag", "_lobby", "_seating", "_token", "live", "seat")

    def __init__(
        self,
        lobby: Lobby,
        live: LiveMatch,
        token: str,
        seat: int | None,
        is_manager: bool = False,
        lag: int = 0,
    ) -> None:
        self._lobby, self.live, self._token, self.seat = lobby, live, token, seat
        self._is_manager, self._lag = is_manager, lag
        self._seating: list[int] | None = None  # `seated_at` when the token was last checked

    @property
    def holds_seat(self) -> bool:
        """Whether the token still does."""
        seating = self.live.match.seated_at
        if seating is not self._seating and self.live.seat_held_by(self._token) != self.seat:
            return False
        self._seating = seating
        return True

    @property
    def last_event(self) -> int:
        match = self.live.match
        if not self._lag or match.result is not None:
            return len(match.log)
        before_moves = [index for index, entry in enumerate(match.log) if isinstance(entry, Moved)]
        return before_moves[-self._lag :][0] if before_moves else len(match.log)

    @property
    def match(self) -> Match:
        match, last = self.live.match, self.last_event
        return match if last == len(match.log) else Match(match.settings, match.log[:last])

    @property
    def shows_secret(self) -> bool:
        is_over = self.live.match.result is not None
        return is_over and shows_secret(self.live.header, to_manager=self._is_manager)

    async def events(self, after: int, count: int) -> list[bytes]:
        """Up to `count` serialized events that follow the one numbered `after`."""
        events = await self.live.events(after, min(count, self.last_event - after))
        ended = self.live.ended
        if ended and 0 < ended.number - after <= len(events) and not self.shows_secret:
            event = Event.FromString(events[ended.number - after - 1])
            event.ended.ClearField("secret")
            events[ended.number - after - 1] = event.SerializeToString()
        return events

    async def describe(self, in_json: bool = False) -> tuple[bytes, Match]:
        """The serialized `Match` message, and the match that it tells of.

        With `in_json`, the reply that holds the message must go through `finished`.
        """
        connected = await self._lobby.presence.connected(self.live)
        rematch_id = self.live.match.rematch_id
        rematch = await find_rematch(self._lobby, rematch_id) if rematch_id else None
        live, match = self.live, self.match
        if match is live.match:
            message = live.standing(self._lobby.clock.now())
        else:
            message = standing_of(live.row, live.header, match)  # with no clock, as it is not live
        for seat, is_connected in zip(message.seats, connected, strict=True):
            seat.connected = is_connected
        if rematch_id:
            _add_rematch(message, rematch)
        if self.shows_secret:
            message.secret = live.row.secret.hex()
        if self._is_manager:
            add_creators_facts(message, live.header)
        game = b"" if _leaves_game(match, in_json) else game_of(match)
        return live.terms + message.SerializeToString() + game, match

    async def message(self) -> match_pb2.Match:
        described, _ = await self.describe()
        return match_pb2.Match.FromString(described)

    def listening(self, *, for_turns: bool = False) -> "_Listening":
        """Hears of each event, or only of the seat's turns. Meanwhile the seat is connected."""
        live = self.live
        self._lobby.require_open()
        if live.deleted:  # this and the next may have happened since the caller was let in
            raise not_found()
        if self.seat is not None and not self.holds_seat:
            raise wrong_token()
        listener = (
            live.add_listener(self.seat, None)
            if for_turns
            else live.add_listener(None, None, self._token)
        )
        key = None if self.seat is None else live.seat_key(self.seat)
        return _Listening(live, listener, self._lobby.presence, key)

    async def wait(
        self, has_come: Callable[[], bool], seconds: float, *, for_turns: bool = False
    ) -> None:
        """Until `has_come`, but no longer than that. The caller counts it as an open stream."""
        key = None if self.seat is None else self.live.seat_key(self.seat)
        if seconds and not has_come():
            with self.listening(for_turns=for_turns) as listener:
                timer = asyncio.get_running_loop().call_later(seconds, listener.give_up)
                try:
                    while not (listener.has_given_up or has_come()):
                        await listener.wait()
                finally:
                    timer.cancel()
                listener.check()
        if key is not None:
            self._lobby.presence.linger(key)

    async def wait_for_turn(self, seconds: float) -> None:
        await self.wait(self._turn_has_come, seconds, for_turns=True)

    def _turn_has_come(self) -> bool:
        match = self.live.match
        return match.result is not None or match.awaited == self.seat


class _Listening:
    def __init__(
        self, live: LiveMatch, listener: Listener, presence: Presence, key: SeatKey | None
    ) -> None:
        self._live, self._listener, self._presence, self._key = live, listener, presence, key

    def __enter__(self) -> Listener:
        if self._key is not None:
            self._presence.arrive(self._key)
        return self._listener

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._live.remove_listener(self._listener)
        if self._key is not None:
            self._presence.leave(self._key)


def finished(reply: bytes, match: Match, in_json: bool) -> bytes:
    return LackingGame(reply, match.game) if _leaves_game(match, in_json) else reply


def _leaves_game(match: Match, in_json: bool) -> bool:
    return in_json and match.started and match.result is None


async def find_rematch(lobby: Lobby, rematch_id: str) -> LiveMatch | None:
    """None if there is none, or it was deleted."""
    try:
        return await lobby.find(rematch_id) if rematch_id else None
    except ApiError as error:
        if error.reason != "MATCH_NOT_FOUND":
            raise
        return None


def seconds_to_wait(asked: float) -> float:
    if not asked >= 0:
        raise invalid("`wait_seconds` must be 0 or more")
    return min(asked, _LONGEST_WAIT)


def _add_rematch(message: match_pb2.Match, rematch: LiveMatch | None) -> None:
    if rematch is None or rematch.is_called_off:
        message.ClearField("rematch_id")
    elif not rematch.match.started:
        message.offers.append(rematch_offer(rematch.header, rematch.match))
    if rematch is not None and not rematch.match.started:
        message.rematch_declined = any(isinstance(entry, Offered) for entry in rematch.match.log)
