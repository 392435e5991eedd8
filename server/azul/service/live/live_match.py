"""A match in memory, with what the server adds to it: tokens, a stopwatch and listeners."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from azul.match import Match
from azul.service.access.keys import hash_of
from azul.service.errors import ApiError, not_found, wrong_token
from azul.service.live.draft import Draft, seat_taken_by
from azul.service.live.header import add_creators_facts, add_public_facts
from azul.service.live.invitations import invited_seat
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
        "__weakref__",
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
        seat = seat_taken_by(self.match, self._tokens.get(hash_of(token)))
        if seat is None:
            raise wrong_token()
        return seat

    def has_seated(self, token: str) -> bool:
        """Whether it is a seat's token, or once was."""
        return hash_of(token) in self._tokens

    def token_hashes(self) -> list[bytes | None]:
        """The hash of each seat's token; None for a seat that has none."""
        by_number = {number: token for token, number in self._tokens.items()}
        return [by_number.get(number) for number in self.match.seated_at]

    def knows(self, token: str) -> bool:
        """Whether it is a seat's token, an invitation or the creator's token."""
        hashed = hash_of(token)
        if hashed == self.row.creator or invited_seat(self.row, hashed) is not None:
            return True
        return seat_taken_by(self.match, self._tokens.get(hashed)) is not None

    @property
    def bot_to_move(self) -> str:
        joined = self.match.seats[self.match.game.to_move]
        return joined.bot if joined else ""

    def seconds_used(self, now: float) -> float:
        """What the seat to move has used since `match.opened`. A bot is timed in its worker."""
        return 0.0 if self.bot_to_move else self.stopwatch.elapsed(self.match.opened, now)

    def seconds_left(self, now: float) -> float | None:
        allowance = self.match.allowance
        return None if allowance is None else max(0.0, allowance - self.seconds_used(now))

    def snapshot(self, now: float, *, for_creator: bool = False) -> match_pb2.Match:
        message = snapshot_of(self.row, self.match, self.seconds_left(now))
        if for_creator:
            add_creators_facts(message, self.row)
        return message

    def draft(self) -> Draft:
        return Draft(self.row, self.match, self._tokens, self._requests, self.stopwatch.skipped)

    def adopt(self, draft: Draft) -> None:
        """Shows a draft that is stored, and wakes the streams that it concerns."""
        before, self.match, self.row = self.match, draft.match, draft.row
        self._tokens, self._requests = draft.tokens, draft.requests
        if before.seated_at is not self.match.seated_at:
            self._end_unseated_streams(before)
        news_for_all = status_of(self.match) != status_of(before)
        grew = self.last_event > len(before.log)
        for listener in self._listeners:
            if news_for_all or (grew and listener.seat is None):
                listener.wake()

    def _end_unseated_streams(self, before: Match) -> None:
        for listener in self._listeners:
            seat, token = listener.seat, listener.token
            unseated = seat is not None and before.seated_at[seat] != self.match.seated_at[seat]
            if unseated or (token and not self.knows(token)):
                listener.end(ApiError("WRONG_TOKEN", "this token's seat was left or reassigned"))

    def offer_turn(self, begins: float) -> None:
        """Starts the stopwatch, and wakes the streams of the seat to move."""
        self.stopwatch.start(self.match.opened, begins)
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
        in_use = (
            self._listeners or self.match.script or self.stopwatch.stopped or self.stopwatch.skipped
        )
        return not in_use and monotonic() - self._used_at > seconds

    @contextmanager
    def listening(
        self, seat: int | None = None, on_wake: Callable[[], None] | None = None, token: str = ""
    ) -> Iterator[Listener]:
        listener = Listener(seat, on_wake, token if token and self.knows(token) else "")
        self._listeners.append(listener)
        try:
            yield listener
        finally:
            self._listeners.remove(listener)
            self.mark_used()

    @property
    def open_streams(self) -> int:
        return sum(listener.error is None for listener in self._listeners)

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
    add_public_facts(message, row, match)
    return message
