"""What a server needs of a database. tests/store/test_protocol.py holds both backends to it."""

from collections.abc import Collection, Sequence
from typing import Protocol

from azul.store.rows import (
    Append,
    EventRow,
    FeedRow,
    Head,
    Listing,
    MatchRow,
    MatchSearch,
    Span,
    StoredMatch,
    Version,
)


class StoreError(Exception):
    """The database can't be opened, read or written. The text is a sentence for its operator."""


class StoreUnavailable(StoreError):
    """The database is out of reach. A write that raises this may have been made, or not."""


class MatchDamaged(StoreError):
    """A match's rows can be read, but are no game that could have been played."""


class Store(Protocol):
    """Every method can raise `StoreError`. A write is one transaction and one row of the feed."""

    shared: bool  # whether other servers write to it too
    identity: str  # made with the database, so that a cursor of another one is noticed

    async def add(
        self, row: MatchRow, listing: Listing, tags: Collection[bytes], log: Sequence[EventRow]
    ) -> int | None:
        """Returns the new match's key, or None if its id or its request is stored already.

        The keys in `log` are ignored.
        """

    async def append(self, appends: Sequence[Append]) -> set[int]:
        """Makes each append whole, or not at all. Returns the keys of those that were behind."""

    async def delete(self, key: int) -> None: ...

    def forget_removed_data(self) -> None:
        """Takes what was erased or deleted off the disk, if the database does that on demand."""

    async def touch(self, key: int, when: float) -> None:
        """Notes the time of a match's last event, so that `untouched` passes over it."""

    async def load(self, match_id: str) -> StoredMatch | None: ...

    async def catch_up(self, versions: Sequence[Version]) -> dict[int, list[EventRow] | None]:
        """The events that each lacks, by key, or None if it was edited or deleted.

        Those that are up to date are left out.
        """

    async def events(self, spans: Sequence[Span]) -> list[EventRow]:
        """The events of each span in turn. A deleted match has none."""

    async def created_by(self, request: bytes) -> str | None:
        """The id of the match that a request created."""

    async def search(self, search: MatchSearch, before: int | None, count: int) -> list[Head]:
        """Matches with keys below `before`, newest first."""

    async def heads(self, keys: Collection[int]) -> list[Head]: ...

    async def ids(self, after: int, count: int) -> list[tuple[int, str]]:
        """The key and id of every match with a key above `after`, oldest first."""

    async def count_unfinished(self) -> int: ...

    async def untouched(self, now: float, usual: float, longest: float) -> list[str]:
        """Unfinished matches that may have expired. `usual` is the expiry of those with none of
        their own, and those with an expiry above `longest` are left out."""

    async def feed(self, after: int, count: int) -> list[FeedRow]: ...

    async def feed_end(self) -> int:
        """The last position in the feed, or 0."""

    async def close(self) -> None: ...
