"""A match in memory, with what the server adds to it: tokens, a stopwatch and listeners."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from mypy_extensions import mypyc_attr

from azul.match import Match
from azul.match.offers import open_offers
from azul.service.access.keys import hash_of
from azul.service.errors import ApiError, not_found, wrong_token
from azul.service.live.describing import (
    open_turn_of,
    rematch_lapses,
    rematch_offer,
    set_deadline,
    standing_of,
    terms_of,
    to_move_tags,
)
from azul.service.live.draft import Draft, Moment, seat_taken_by
from azul.service.live.header import header_of
from azul.service.live.invitations import invited_seat
from azul.service.live.listener import Listener, wake_in_slices
from azul.service.live.timekeeping import FairClock, SeatKey, Stopwatch
from azul.store import Append, EventRow, MatchRow, OpenTurn, Span, Store, StoredMatch, Version
from azul.store.matches import apply_events, stored_match
from azul.v1 import match_pb2
from azul.v1.event_pb2 import Event
from azul.wire.events import offer_to_proto

_RECENT_EVENTS = 8  # watchers that are no further behind are served from memory


@mypyc_attr(weakrefs=True)
class LiveMatch:
    """All that it shows is stored. To change it, give `Lobby.change` a function of a `Draft`.

    Each commit replaces `match`, so read that attribute again after an `await`.
    """

    __slots__ = (
        "__weakref__",
        "_clock",
        "_listeners",
        "_recent",
        "_store",
        "_terms",
        "_to_move_tags",
        "_tokens",
        "_turn",
        "_turn_began",
        "_used_at",
        "creator",
        "deleted",
        "ended",
        "handouts",
        "header",
        "key",
        "match",
        "requests",
        "revision",
        "row",
        "stopwatch",
    )

    def __init__(
        self, store: Store, clock: FairClock, stored: StoredMatch, match: Match, creator: str
    ) -> None:
        self.key = stored.key
        self.creator = creator  # the address that it was created from, if this process saw that
        self.deleted = False
        self.stopwatch = Stopwatch()
        self.handouts = 0  # how often a turn was handed out
        self._store, self._clock = store, clock
        self._listeners: list[Listener] = []
        self._used_at = monotonic()
        self.match = match
        self._recent: list[bytes] = []  # the last few events
        self._turn: bytes | None = None  # the packed `OpenTurn` after them
        self._tokens: dict[bytes, int] = {}
        self.requests: dict[bytes, int] = {}
        self._turn_began: float | None = None  # read from that when it is first needed
        self._terms = b""
        self.ended: Event | None = None  # the event that ended it
        self._restore(stored, match)

    @property
    def last_event(self) -> int:
        return len(self.match.log)

    @property
    def version(self) -> Version:
        return Version(self.key, len(self.match.log), self.revision)

    @property
    def create_time(self) -> float:
        return self.header.create_time.ToNanoseconds() / 1e9

    async def events(self, after: int, count: int) -> list[bytes]:
        """Up to `count` serialized events that follow the one numbered `after`."""
        behind = self.last_event - after
        if behind <= len(self._recent):
            return self._recent[len(self._recent) - behind :][:count]
        count = min(count, behind)
        rows = await self._store.events([Span(self.key, after, after + count)])
        if len(rows) < count:
            raise not_found()
        return [row.event for row in rows]

    async def event(self, number: int) -> Event:
        return Event.FromString((await self.events(number - 1, 1))[0])

    def seat_of(self, token: str) -> int:
        seat = self.seat_held_by(token)
        if seat is None:
            raise wrong_token()
        return seat

    def seat_held_by(self, token: str) -> int | None:
        return seat_taken_by(self.match, self._tokens.get(hash_of(token)))

    def seat_key(self, seat: int) -> SeatKey:
        return self.key, self.match.seated_at[seat]

    def has_seated(self, token: str) -> bool:
        """Whether it is a seat's token, or once was."""
        return hash_of(token) in self._tokens

    def token_hashes(self) -> list[bytes | None]:
        """The hash of each seat's token; None for a seat that has none."""
        by_number = {number: token for token, number in self._tokens.items()}
        return [by_number.get(number) for number in self.match.seated_at]

    def knows(self, token: str) -> bool:
        """Whether it is a seat's token, an invitation or the creator's token."""
        if self.seat_held_by(token) is not None or self.invited_seat(token) is not None:
            return True
        return hash_of(token) == self.row.creator

    def invited_seat(self, token: str) -> int | None:
        return invited_seat(self.row, hash_of(token))

    @property
    def bot_to_move(self) -> str:
        joined = self.match.seats[self.match.game.to_move]
        return joined.bot if joined else ""

    @property
    def turn_began(self) -> float:
        """The play time at which the open turn was stored. The first schema kept none, and play
        time starts from 0 when that is migrated."""
        if self._turn_began is None:
            self._turn_began = OpenTurn.unpack(self._turn).began if self._turn else 0.0
        return self._turn_began

    def seconds_used(self, now: float) -> float:
        """What the seat to move has used of its allowance, by that play time."""
        if self.bot_to_move:  # it is timed in its worker
            return 0.0
        watch = self.stopwatch
        if not self.match.has_clock:
            return watch.elapsed(now)
        excused = self._clock.excused(self.seat_key(self.match.game.to_move), watch.began, now)
        return max(0.0, watch.elapsed(now) - excused)

    def seconds_left(self, now: float) -> float | None:
        allowance = self.match.allowance
        return None if allowance is None else max(0.0, allowance - self.seconds_used(now))

    def deadline(self, now: float) -> float:
        """In Unix time, and the same on every server. Infinite if the open turn has none."""
        match, watch = self.match, self.stopwatch
        if not match.has_clock:
            return math.inf
        began = now if watch.stopped else self.turn_began
        began += self._clock.excused(self.seat_key(match.game.to_move), began, now) - watch.added
        return open_turn_of(match, began, self._clock.forgiven + watch.skipped).deadline

    @property
    def terms(self) -> bytes:
        """What anyone may know that never changes, as a serialized `Match`."""
        if not self._terms:
            self._terms = terms_of(self.row, self.header, self.match)
        return self._terms

    def standing(self, now: float) -> match_pb2.Match:
        """What anyone may know of how it stands at that play time, apart from the game."""
        match = self.match
        message = standing_of(self.row, self.header, match)
        if self.ended is not None:
            message.end_time.CopyFrom(self.ended.time)
        elif not match.started:
            if self.header.rematch_of and not self.is_called_off:
                message.offers.append(rematch_offer(self.header, match))
        elif match.has_clock and (seconds_left := self.seconds_left(now)) is not None:
            message.seconds_left = seconds_left
            message.held_seconds = self._clock.held_for() + max(0.0, self.stopwatch.began - now)
            set_deadline(message, self.deadline(now))
        if match.offers:
            message.offers.extend(map(offer_to_proto, open_offers(match, self.unix_time())))
        return message

    def unix_time(self) -> float:
        """The time of day as this match has it, which a test may have moved forward."""
        return self._clock.unix_nanoseconds() / 1e9 + self.stopwatch.skipped

    @property
    def is_called_off(self) -> bool:
        """Whether it ended with no result, or is a rematch that has lapsed and will end so."""
        if self.match.result is not None:
            return self.match.result.is_called_off
        return rematch_lapses(self.header, self.match) <= self.unix_time()

    def draft(self) -> Draft:
        return Draft(self.row, self.match, self._tokens, self.requests)

    def append_of(self, draft: Draft, moment: Moment) -> Append:
        began = self.turn_began if self.match.has_clock else 0.0
        if self.stopwatch.skipped:
            moment = moment.later(self.stopwatch.skipped)
        return draft.to_append(self.version, began, self._to_move_tags, moment)

    def adopt(self, draft: Draft, append: Append | None) -> None:
        """Shows a draft of this server's. `append` is what was stored of it, if anything was."""
        self._tokens, self.requests = draft.tokens, draft.requests
        if append is not None and append.edit is not None:
            self._take_row(draft.row, self.revision + 1)
            self._recent = []
        self._show(draft.match, append.events if append else ())

    def follow(self, events: Sequence[EventRow]) -> None:
        """Shows the events that other servers have added."""
        match = self.match.copy()
        apply_events(match, self.row.id, events)
        self._note_hashes(events)
        self._show(match, events)

    def reload(self, stored: StoredMatch) -> None:
        """Shows a match that another server has edited."""
        match = stored_match(stored.row, stored.log)
        self._restore(stored, match)
        self._recent = []
        self._show(match, stored.log)

    def offer_turn(self, began: float) -> None:
        """Wakes the streams of the seat to move, and starts the stopwatch if the turn is new."""
        if self.stopwatch.opened != self.match.opened:
            self.stopwatch.start(self.match.opened, began)
        self.handouts += 1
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
        scripted = self.match.script or self.stopwatch.stopped or self.stopwatch.skipped
        return not (self._listeners or scripted) and monotonic() - self._used_at > seconds

    def add_listener(
        self, seat: int | None, on_wake: Callable[[], None] | None, token: str = ""
    ) -> Listener:
        listener = Listener(seat, on_wake, token if token and self.knows(token) else "")
        self._listeners.append(listener)
        return listener

    def remove_listener(self, listener: Listener) -> None:
        self._listeners.remove(listener)
        self.mark_used()

    @contextmanager
    def listening(
        self, seat: int | None = None, on_wake: Callable[[], None] | None = None, token: str = ""
    ) -> Iterator[Listener]:
        listener = self.add_listener(seat, on_wake, token)
        try:
            yield listener
        finally:
            self.remove_listener(listener)

    @property
    def open_streams(self) -> int:
        return sum(listener.error is None for listener in self._listeners)

    def end_streams(self, reason: str, message: str) -> int:
        """Returns how many were open."""
        still_open = [listener for listener in self._listeners if listener.error is None]
        for listener in still_open:
            listener.end(ApiError(reason, message))
        return len(still_open)

    def _restore(self, stored: StoredMatch, match: Match) -> None:
        self._take_row(stored.row, stored.revision)
        self._recent = [row.event for row in stored.log[-_RECENT_EVENTS:]]
        self._turn = stored.log[-1].turn if stored.log else None
        self._note_hashes(stored.log)
        if match.result is not None:
            self._note_end(stored.log)

    def _take_row(self, row: MatchRow, revision: int) -> None:
        self.row, self.revision = row, revision
        self.header = header_of(row)  # only to be read
        self._to_move_tags = to_move_tags(self.header)

    def _note_end(self, events: Sequence[EventRow]) -> None:
        for row in reversed(events):
            if self.ended is None and (event := Event.FromString(row.event)).HasField("ended"):
                self.ended = event

    def _note_hashes(self, events: Sequence[EventRow]) -> None:
        for row in events:
            if row.request:
                self.requests[row.request] = row.number
            if row.token:
                self._tokens[row.token] = row.number

    def _show(self, match: Match, events: Sequence[EventRow]) -> None:
        before, self.match = self.match, match
        if not events:
            return
        self._turn, self._turn_began = events[-1].turn, None
        if match.result is not None:
            self._note_end(events)
        for row in events:
            self._recent.append(row.event)
        del self._recent[:-_RECENT_EVENTS]
        if match.seated_at != before.seated_at:
            self._end_unseated_streams(before)
        news_for_all = match.started != before.started or match.result is not before.result
        watchers = []
        for listener in self._listeners:
            if listener.seat is None:
                watchers.append(listener)
            elif news_for_all:
                listener.wake()
        if watchers:
            watchers.sort(key=lambda each: not each.token)  # players before spectators
            wake_in_slices(watchers)

    def _end_unseated_streams(self, before: Match) -> None:
        for listener in self._listeners:
            seat, token = listener.seat, listener.token
            unseated = seat is not None and before.seated_at[seat] != self.match.seated_at[seat]
            if unseated or (token and not self.knows(token)):
                listener.end(ApiError("WRONG_TOKEN", "this token has lost its seat"))
