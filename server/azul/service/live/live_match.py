"""A match in memory, with what the server adds to it: tokens, a stopwatch and listeners."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from azul.match import Dealt, Joined, Match
from azul.service.access.keys import HASH_BYTES, hash_of
from azul.service.errors import ApiError, not_found
from azul.service.live.draft import Draft
from azul.service.live.listener import Listener
from azul.service.live.timekeeping import Stopwatch
from azul.store import EventRow, MatchRow, Store
from azul.v1 import match_pb2
from azul.wire.matches import match_to_proto, summary_to_proto


class LiveMatch:
    """All that it shows is stored. To change it, give `Lobby.change` a function of a `Draft`.

    Each commit replaces `match`, so read that attribute again after an `await`.
    """

    __slots__ = (
        "_listeners",
        "_requests",
        "_store",
        "_tokens",
        "_used_at",
        "creator",
        "deleted",
        "key",
        "match",
        "offers",
        "row",
        "stopwatch",
    )

    def __init__(
        self, store: Store, key: int, row: MatchRow, match: Match, log: list[EventRow], creator: str
    ) -> None:
        self.key, self.row, self.match = key, row, match
        self.creator = creator  # the address that it was created from, if this process saw that
        self.deleted = False
        self.stopwatch = Stopwatch()
        self.offers = 0  # how often a turn was handed out
        self._store = store
        self._requests = {request: number for _, number, _, request, _ in log if request}
        self._tokens = {token: number for _, number, _, _, token in log if token}
        self._listeners: list[Listener] = []
        self._used_at = monotonic()

    @property
    def last_event(self) -> int:
        return len(self.match.log)

    async def events(self, after: int, count: int) -> list[bytes]:
        """Up to `count` serialized events that follow the one numbered `after`."""
        count = min(count, self.last_event - after)
        events = self._store.events(self.key, after, count)
        if len(events) < count:
            raise not_found()
        return events

    def seat_of(self, token: str) -> int:
        number = self._tokens.get(hash_of(token))
        if number is None:
            raise ApiError("WRONG_TOKEN", "this is not the token of a seat in this match")
        joined = self.match.log[number - 1]
        assert isinstance(joined, Joined)
        return joined.seat

    def invited_seat(self, invitation: str) -> int | None:
        hashes = self.row.invitations
        each = [hashes[at : at + HASH_BYTES] for at in range(0, len(hashes), HASH_BYTES)]
        return each.index(hash_of(invitation)) if hash_of(invitation) in each else None

    def knows(self, token: str) -> bool:
        """Whether it is a seat's token, an invitation or the creator's token."""
        hashed = hash_of(token)
        known = hashed in self._tokens or hashed == self.row.creator
        return known or self.invited_seat(token) is not None

    @property
    def bot_to_move(self) -> str:
        joined = self.match.seats[self.match.game.to_move]
        return joined.bot if joined else ""

    def seconds_left(self, now: float) -> float | None:
        allowance = self.match.allowance
        if allowance is None or self.bot_to_move:  # a hosted bot is timed in its worker
            return allowance
        return max(0.0, allowance - self.stopwatch.elapsed(self.match.turn, now))

    def snapshot(self, now: float) -> match_pb2.Match:
        return snapshot_of(self.row, self.match, self.seconds_left(now))

    def draft(self) -> Draft:
        return Draft(self.match, self._tokens, self._requests)

    def adopt(self, draft: Draft) -> None:
        """Shows a draft that is stored, and wakes the streams that it concerns."""
        news_for_all = status_of(draft.match) != status_of(self.match)
        grew = len(draft.match.log) > self.last_event
        self.match, self._tokens, self._requests = draft.match, draft.tokens, draft.requests
        for listener in self._listeners:
            if news_for_all or (grew and listener.seat is None):
                listener.wake()

    def offer_turn(self, begins: float) -> None:
        """Starts the stopwatch, and wakes the streams of the seat to move."""
        self.stopwatch.start(self.match.turn, begins)
        self.offers += 1
        to_move = self.match.game.to_move
        for listener in self._listeners:
            if listener.seat == to_move:
                listener.wake()

    def mark_deleted(self) -> None:
        self.deleted = True
        self.end_streams("MATCH_NOT_FOUND", "the match was deleted")

    def mark_used(self) -> None:
        self._used_at = monotonic()

    def is_idle(self, seconds: float) -> bool:
        """Whether nobody has used it for that long, and it holds nothing that is not stored."""
        in_use = self._listeners or self.match.script or self.stopwatch.stopped
        return not in_use and monotonic() - self._used_at > seconds

    @contextmanager
    def listening(
        self, seat: int | None = None, on_wake: Callable[[], None] | None = None
    ) -> Iterator[Listener]:
        listener = Listener(seat, on_wake)
        self._listeners.append(listener)
        try:
            yield listener
        finally:
            self._listeners.remove(listener)
            self.mark_used()

    def end_streams(self, reason: str, message: str) -> int:
        """Returns how many were open."""
        still_open = [listener for listener in self._listeners if listener.error is None]
        for listener in still_open:
            listener.end(ApiError(reason, message))
        return len(still_open)


def status_of(match: Match) -> int:
    if match.result is not None:
        return match_pb2.MATCH_STATUS_OVER
    return match_pb2.MATCH_STATUS_RUNNING if match.started else match_pb2.MATCH_STATUS_WAITING


def summary_of(row: MatchRow, match: Match) -> match_pb2.Match:
    """What a list shows."""
    return _described(row, match, summary_to_proto(match))


def snapshot_of(row: MatchRow, match: Match, seconds_left: float | None) -> match_pb2.Match:
    message = _described(row, match, match_to_proto(match))
    if message.status == match_pb2.MATCH_STATUS_RUNNING and seconds_left is not None:
        message.seconds_left = seconds_left
    return message


def _described(row: MatchRow, match: Match, message: match_pb2.Match) -> match_pb2.Match:
    """Adds what the server knows of a match to what the referee says of it."""
    header = match_pb2.Match.FromString(row.header)
    message.id, message.origin, message.private = row.id, header.origin, header.private
    message.seed_chosen = header.seed_chosen
    message.create_time.CopyFrom(header.create_time)
    message.deals_scripted = bool(match.script) or any(
        type(entry) is Dealt and entry.given for entry in match.log[row.opening :]
    )
    if match.result is not None:
        message.secret = row.secret.hex()
    return message
