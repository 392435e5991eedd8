"""A private copy of a match, on which changes are made before they are stored."""

from collections.abc import Mapping
from typing import NamedTuple

from azul.match import Dealt, Ended, Entry, Match, Moved
from azul.service.errors import wrong_token
from azul.service.live.describing import ToMoveTags, listing_of, open_turn_of, tags_of
from azul.service.live.timekeeping import FairClock
from azul.store import Append, Edit, EventRow, MatchRow, OpenTurn, Version
from azul.v1 import event_pb2
from azul.wire.events import event_bytes, event_to_proto

_STAMP = event_pb2.Event()  # filled in for each transaction, which is quicker than making one
_STAMP_TIME = _STAMP.time


class Moment(NamedTuple):
    """When a transaction is made."""

    stamp: bytes  # a serialized event that holds only a time, to merge into each event
    play: float
    forgiven: float

    @staticmethod
    def now(clock: FairClock) -> "Moment":
        _STAMP_TIME.seconds, _STAMP_TIME.nanos = divmod(clock.unix_nanoseconds(), 10**9)
        return Moment(_STAMP.SerializeToString(), clock.now(), clock.forgiven)

    def later(self, seconds: float) -> "Moment":
        """As a match sees it whose clock a test has moved forward."""
        stamp = event_pb2.Event.FromString(self.stamp)
        stamp.time.FromNanoseconds(stamp.time.ToNanoseconds() + round(seconds * 1e9))
        return Moment(stamp.SerializeToString(), self.play, self.forgiven + seconds)


class Draft:
    """Once it is stored, it becomes the match that everyone sees. Otherwise it is thrown away.

    `tokens` and `requests` give, for the hash of a token or of a request, the number of the event
    that it caused.
    """

    __slots__ = ("_notes", "_old_row", "_rewritten", "before", "match", "requests", "row", "tokens")

    def __init__(
        self, row: MatchRow, match: Match, tokens: dict[bytes, int], requests: dict[bytes, int]
    ) -> None:
        self.row = self._old_row = row
        self.match, self.before = match.copy(), match
        self.tokens, self.requests = tokens, requests
        self._notes: dict[int, tuple[bytes | None, bytes | None]] = {}
        self._rewritten: tuple[tuple[int, bytes], ...] = ()

    @staticmethod
    def of_new(row: MatchRow, match: Match, tokens: Mapping[bytes, int]) -> "Draft":
        """The draft of a match that is not stored yet, so that its whole log is new."""
        draft = Draft(row, Match(match.settings), {}, {})
        draft.match = match
        for token, number in tokens.items():
            draft.note(number, None, token)
        return draft

    @property
    def has_events(self) -> bool:
        return len(self.match.log) > len(self.before.log)

    def seat_of(self, token: bytes) -> int | None:
        """The seat that a token's hash holds now."""
        return seat_taken_by(self.match, self.tokens.get(token))

    def require_seat(self, token: bytes) -> int:
        seat = self.seat_of(token)
        if seat is None:
            raise wrong_token()
        return seat

    def note(self, number: int, request: bytes | None, token: bytes | None = None) -> None:
        """Stores the hashes of a request and a token with one of this draft's events."""
        self._notes[number] = (request, token)
        if request:
            self.requests = self.requests | {request: number}
        if token:
            self.tokens = self.tokens | {token: number}

    def replace_row(self, row: MatchRow) -> None:
        """Stores another header and other invitations. The draft must add an event too."""
        self.row = row

    def rewrite(self, number: int, event: bytes) -> None:
        """Replaces an event that is stored already. The draft must add an event too."""
        self._rewritten += ((number, event),)

    def to_append(
        self, version: Version, began: float, to_move: ToMoveTags, moment: Moment
    ) -> Append:
        """`began` is the play time at which the turn that was open before this draft began."""
        events, match = self.new_events(version.key, began, moment), self.match
        edited = self.row != self._old_row or self._rewritten
        if not edited and all(map(_is_play, match.log[version.last_event :])):  # as most are
            if not to_move:
                return Append(*version, events)
            was, now = to_move.get(self.before.awaited, ()), to_move.get(match.awaited, ())
            return (
                Append(*version, events) if was == now else Append(*version, events, None, now, was)
            )
        old, new = tags_of(self._old_row, self.before), tags_of(self.row, match)
        edit = Edit(self.row.header, self.row.invitations, self._rewritten) if edited else None
        return Append(*version, events, listing_of(self.row, match), new - old, old - new, edit)

    def new_events(self, key: int, began: float, moment: Moment) -> list[EventRow]:
        stored, log = len(self.before.log), self.match.log
        told = self.before if len(log) == stored + 1 else self.before.copy()
        rows: list[EventRow] = []
        for number, entry in enumerate(log[stored:], stored + 1):
            if isinstance(entry, Ended):
                last = event_to_proto(told, entry)
                last.ended.secret = told.settings.secret.hex()
                event = last.SerializeToString()
            else:
                event = event_bytes(told, entry)
            if number == len(log):
                told = self.match
            else:
                told.apply(entry)
            if told.has_clock:
                since = moment.play if told.opened > stored else began
                turn = open_turn_of(told, since, moment.forgiven).pack()
            else:
                turn = OpenTurn.pack_untimed(told.turn, told.moves, told.awaited)
            request, token = self._notes.get(number, (None, None))
            rows.append(EventRow(key, number, event + moment.stamp, request, token, turn))
        return rows


def _is_play(entry: Entry) -> bool:
    """Whether it leaves as it is all that a list stores of its match."""
    return type(entry) is Moved or (type(entry) is Dealt and not entry.given)


def seat_taken_by(match: Match, number: int | None) -> int | None:
    """The seat that the event with this number gave, unless it has changed hands since."""
    return match.seated_at.index(number) if number and number in match.seated_at else None
