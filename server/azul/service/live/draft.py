"""A private copy of a match, on which changes are made before they are stored."""

from azul.match import Ended, Match
from azul.store import EventRow, MatchRow
from azul.v1.event_pb2 import Event
from azul.wire.events import event_bytes, event_to_proto


class Draft:
    """Once it is stored, it becomes the match that everyone sees. Otherwise it is thrown away.

    `tokens` and `requests` give, for the hash of a token or of a request, the number of the event
    that it caused.
    """

    __slots__ = ("_notes", "_skipped", "before", "match", "requests", "rewritten", "row", "tokens")

    def __init__(
        self,
        row: MatchRow,
        match: Match,
        tokens: dict[bytes, int],
        requests: dict[bytes, int],
        skipped: float = 0.0,
    ) -> None:
        self.row, self.match = row, match.copy()
        self.tokens, self.requests = tokens, requests
        self.before = match
        self._skipped = skipped  # the seconds by which a test has moved the match's clock
        self.rewritten: dict[int, bytes] = {}
        self._notes: dict[int, tuple[bytes | None, bytes | None]] = {}

    @staticmethod
    def of_new(row: MatchRow, match: Match) -> "Draft":
        """The draft of a match that is not stored yet, so that its whole log is new."""
        draft = Draft(row, Match(match.settings), {}, {})
        draft.match = match
        return draft

    def seat_of(self, token: bytes) -> int | None:
        """The seat that a token's hash holds now."""
        return seat_taken_by(self.match, self.tokens.get(token))

    def replace_row(self, row: MatchRow) -> None:
        """Changes the row. It is stored only together with a new event."""
        self.row = row

    def rewrite(self, number: int, event: bytes) -> None:
        """Replaces a stored event, as an erasure does. It is stored only with a new event."""
        self.rewritten[number] = event

    def note(self, number: int, request: bytes | None, token: bytes | None = None) -> None:
        """Stores the hashes of a request and a token with one of this draft's events."""
        self._notes[number] = (request, token)
        if request:
            self.requests = self.requests | {request: number}
        if token:
            self.tokens = self.tokens | {token: number}

    def new_events(self, key: int, time: bytes) -> list[EventRow]:
        """`time` is a serialized event that holds only a time, to merge into each."""
        if self._skipped:
            stamp = Event.FromString(time)
            stamp.time.FromNanoseconds(stamp.time.ToNanoseconds() + round(self._skipped * 1e9))
            time = stamp.SerializeToString()
        entries = self.match.log[len(self.before.log) :]
        told = self.before.copy() if len(entries) > 1 else self.before
        rows: list[EventRow] = []
        for entry in entries:
            number = len(told.log) + 1
            if isinstance(entry, Ended):
                last = event_to_proto(told, entry)
                last.ended.secret = told.settings.secret.hex()
                event = last.SerializeToString()
            else:
                event = event_bytes(told, entry)
            rows.append((key, number, event + time, *self._notes.get(number, (None, None))))
            if len(entries) > 1:
                told.apply(entry)
        return rows


def seat_taken_by(match: Match, number: int | None) -> int | None:
    """The seat that the event with this number gave, unless it has changed hands since."""
    return match.seated_at.index(number) if number and number in match.seated_at else None
