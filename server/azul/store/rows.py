"""What goes into a store and comes out of it. `sqlite/schema.py` explains each column."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class EventRow(NamedTuple):
    key: int  # of its match
    number: int
    event: bytes  # an azul.v1.Event
    request: bytes | None  # the hash of the token and request id that caused it
    token: bytes | None  # for a join, the hash of the seat's token
    turn: bytes  # the packed `OpenTurn` after it


class Span(NamedTuple):
    """Some of a match's events."""

    key: int
    after: int  # the number before the first of them
    last: int


class Version(NamedTuple):
    """What a server holds of a match."""

    key: int
    last_event: int
    revision: int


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
    summary: bytes
    last_event: int | None  # None before the first
    turn: bytes | None


class Quiet(NamedTuple):
    """An unfinished match in which nothing has happened for too long."""

    key: int
    id: str
    last_event: int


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
    salt: int | None  # random, except in rows from before it was kept
