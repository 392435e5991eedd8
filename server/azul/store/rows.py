"""What goes into a store and comes out of it. `sqlite/schema.py` explains each column."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

# The match's key, the event's number, the event, the hashes of a request and of a token, and the
# packed `OpenTurn` after the event. A plain tuple, since a server makes one for every move.
EventRow = tuple[int, int, bytes, bytes | None, bytes | None, bytes | None]

# Some of a match's events: its key, the number before the first of them, and that of the last.
Span = tuple[int, int, int]

# What a server holds of a match: its key, the number of its last event, and its revision.
Version = tuple[int, int, int]


class MatchRow(NamedTuple):
    """The terms of a match. Only an `Edit` changes them."""

    id: str
    header: bytes
    position: str | None
    secret: bytes
    private: bool
    creator: bytes
    invitations: bytes
    request: bytes | None
    fingerprint: bytes
    opening: int

    def __repr__(self) -> str:
        return f"MatchRow({self.id!r})"


class Listing(NamedTuple):
    """What lists and the upkeep need of a match. An ordinary move changes none of it."""

    status: int
    driven: bool
    expire_seconds: float | None
    summary: bytes


class Edit(NamedTuple):
    """Replaces stored data, as an erasure does. It raises the match's revision by one."""

    header: bytes
    invitations: bytes
    events: Sequence[tuple[int, bytes]]  # by number


class Append(NamedTuple):
    """A change to one match, made only if `after` and `revision` are still the stored ones."""

    key: int
    after: int  # the number of the last event that it builds on
    revision: int
    events: Sequence[EventRow]  # at least one
    listing: Listing | None = None
    new_tags: Collection[bytes] = ()
    old_tags: Collection[bytes] = ()
    edit: Edit | None = None


class StoredMatch(NamedTuple):
    key: int
    revision: int
    row: MatchRow
    log: list[EventRow]


class Head(NamedTuple):
    """A match without its log."""

    key: int
    id: str
    header: bytes
    summary: bytes | None  # None for an unfinished match of the first schema, until it changes
    last_event: int | None  # None before the first
    turn: bytes | None


class MatchSearch(NamedTuple):
    """Which matches to list: those that pass all of these."""

    status: int = 0  # 0 for any
    public_only: bool = True
    creator: bytes | None = None  # the hash of the creator's token
    tags: Collection[bytes] = ()


class FeedRow(NamedTuple):
    """One transaction. Positions rise in the order of commits, though not always by one."""

    position: int
    spans: list[Span]
    deleted: str | None  # the id of the match that it deleted, which has an empty span
