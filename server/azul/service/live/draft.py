"""A private copy of a match, on which changes are made before they are stored."""

from azul.match import Ended, Match
from azul.store import EventRow
from azul.wire.events import event_bytes, event_to_proto


class Draft:
    """Once it is stored, it becomes the match that everyone sees. Otherwise it is thrown away.

    `tokens` and `requests` give, for the hash of a token or of a request, the number of the event
    that it caused.
    """

    __slots__ = ("_notes", "before", "match", "requests", "tokens")

    def __init__(self, match: Match, tokens: dict[bytes, int], requests: dict[bytes, int]) -> None:
        self.match = match.copy()
        self.tokens, self.requests = tokens, requests
        self.before = match
        self._notes: dict[int, tuple[bytes | None, bytes | None]] = {}

    @staticmethod
    def of_new(match: Match) -> "Draft":
        """The draft of a match that is not stored yet, so that its whole log is new."""
        draft = Draft(Match(match.settings), {}, {})
        draft.match = match
        return draft

    def note(self, number: int, request: bytes | None, token: bytes | None = None) -> None:
        """Stores the hashes of a request and a token with one of this draft's events."""
        self._notes[number] = (request, token)
        if request:
            self.requests = self.requests | {request: number}
        if token:
            self.tokens = self.tokens | {token: number}

    def new_events(self, key: int, time: bytes) -> list[EventRow]:
        """`time` is a serialized event that holds only a time, to merge into each."""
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
