"""A match in memory, with what the server adds to it: tokens, a stopwatch and listeners."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from azul.match import Dealt, Ended, Joined, Match
from azul.service.access.keys import HASH_BYTES, hash_of
from azul.service.errors import ApiError
from azul.service.live.timekeeping import Stopwatch
from azul.store import EventRow, MatchRow
from azul.v1 import match_pb2
from azul.wire.events import event_bytes, event_to_proto
from azul.wire.matches import match_to_proto, summary_to_proto


class Listener:
    """An open stream's place at a table. It holds no event: the stream reads them from the log."""

    __slots__ = ("_waiter", "error", "seat")

    def __init__(self, seat: int | None) -> None:
        self.seat = seat  # a seat's stream sleeps through the turns of the others
        self.error: ApiError | None = None
        self._waiter: asyncio.Future[None] | None = None

    def wait(self) -> "asyncio.Future[None]":
        """Until the next `wake`. Look at the table first, with no `await` in between."""
        self.check()
        self._waiter = asyncio.get_running_loop().create_future()
        return self._waiter

    def wake(self) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)

    def end(self, error: ApiError) -> None:
        self.error = self.error or error
        self.wake()

    def check(self) -> None:
        if self.error is not None:
            raise self.error


class Table:
    """Change `match` only through the `Committer`. Then all that others see of it is stored."""

    __slots__ = (
        "_narrator",
        "_notes",
        "alarm",
        "creator",
        "deleted",
        "key",
        "listeners",
        "match",
        "offers",
        "requests",
        "row",
        "status",
        "stopwatch",
        "stored",
        "thinking",
        "tokens",
        "used_at",
    )

    def __init__(self, row: MatchRow, match: Match) -> None:
        self.key = 0  # until it is stored
        self.row = row
        self.match = match
        self.stored = 0  # how many entries of the log are stored
        self.status: int = match_pb2.MATCH_STATUS_WAITING  # as stored
        self.deleted = False
        self.creator = ""  # the address that it was created from, if this process saw that
        self.tokens: dict[bytes, int] = {}  # a token's hash, and the number of its `joined` event
        self.requests: dict[bytes, int] = {}  # a request's hash, and the number of its event
        self.listeners: list[Listener] = []
        self.stopwatch = Stopwatch()
        self.offers = 0  # how often a turn was handed out
        self.alarm: asyncio.TimerHandle | None = None
        self.thinking: asyncio.Task[None] | None = None
        self.used_at = monotonic()
        self._narrator: Match | None = None
        self._notes: dict[int, tuple[bytes | None, bytes | None]] = {}

    @staticmethod
    def restored(key: int, row: MatchRow, match: Match, log: list[EventRow]) -> "Table":
        table = Table(row, match)
        table.key, table.stored, table.status = key, len(log), status_of(match)
        table.requests = {request: number for _, number, _, request, _ in log if request}
        table.tokens = {token: number for _, number, _, _, token in log if token}
        return table

    def seat_of(self, token: str) -> int:
        number = self.tokens.get(hash_of(token))
        if number is None:
            raise ApiError("WRONG_TOKEN", "this is not the token of a seat in this match")
        return self.joined(number).seat

    def joined(self, number: int) -> Joined:
        entry = self.match.log[number - 1]
        assert isinstance(entry, Joined)
        return entry

    def invited_seat(self, invitation: str) -> int | None:
        hashes = self.row.invitations
        each = [hashes[at : at + HASH_BYTES] for at in range(0, len(hashes), HASH_BYTES)]
        return each.index(hash_of(invitation)) if hash_of(invitation) in each else None

    def knows(self, token: str) -> bool:
        """Whether it is a seat's token, an invitation or the creator's token."""
        hashed = hash_of(token)
        known = hashed in self.tokens or hashed == self.row.creator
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
        message = described(self.row, self.match, match_to_proto(self.match))
        if self.status == match_pb2.MATCH_STATUS_RUNNING:
            seconds = self.seconds_left(now)
            if seconds is not None:
                message.seconds_left = seconds
        return message

    def summary(self) -> match_pb2.Match:
        return described(self.row, self.match, summary_to_proto(self.match))

    @contextmanager
    def listening(self, seat: int | None = None) -> Iterator[Listener]:
        listener = Listener(seat)
        self.listeners.append(listener)
        try:
            yield listener
        finally:
            self.listeners.remove(listener)
            self.used_at = monotonic()

    def end_streams(self, reason: str, message: str) -> int:
        """Returns how many were open."""
        still_open = [listener for listener in self.listeners if listener.error is None]
        for listener in still_open:
            listener.end(ApiError(reason, message))
        return len(still_open)

    def note(self, number: int, request: bytes | None, token: bytes | None = None) -> None:
        """Stores the hashes of a request and a token with an event that is not stored yet."""
        self._notes[number] = (request, token)
        if request:
            self.requests[request] = number
        if token:
            self.tokens[token] = number

    def unstored_events(self, time: bytes) -> list[EventRow]:
        """`time` is a serialized event that holds only a time, to merge into each."""
        log, told = self.match.log, self._narrator
        if told is None:
            told = self._narrator = Match(self.match.settings, log[: self.stored])
        rows: list[EventRow] = []
        for entry in log[self.stored :]:
            if isinstance(entry, Ended):
                last = event_to_proto(told, entry)
                last.ended.secret = self.row.secret.hex()
                event = last.SerializeToString() + time
            else:
                event = event_bytes(told, entry) + time
            told.apply(entry)
            request, token = self._notes.pop(len(told.log), (None, None))
            rows.append((self.key, len(told.log), event, request, token))
        return rows

    def revert(self, length: int) -> None:
        """Forgets all but the first entries of the log."""
        old = self.match
        self.match = Match(old.settings, old.log[:length])
        undealt = [e.factories for e in old.log[length:] if isinstance(e, Dealt) and e.given]
        self.match.script = undealt + old.script
        self.tokens = {token: n for token, n in self.tokens.items() if n <= length}
        self.requests = {request: n for request, n in self.requests.items() if n <= length}
        self._notes = {n: note for n, note in self._notes.items() if n <= length}
        self._narrator = None


def status_of(match: Match) -> int:
    if match.result is not None:
        return match_pb2.MATCH_STATUS_OVER
    return match_pb2.MATCH_STATUS_RUNNING if match.started else match_pb2.MATCH_STATUS_WAITING


def described(row: MatchRow, match: Match, message: match_pb2.Match) -> match_pb2.Match:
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
