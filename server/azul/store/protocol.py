"""What a server needs of a database. tests/store/test_protocol.py holds both backends to it."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Protocol

from azul.store.rows import (
    Append,
    EventRow,
    FeedRow,
    Head,
    Listing,
    MatchRow,
    MatchSearch,
    Quiet,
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
        self,
        row: MatchRow,
        listing: Listing,
        tags: Collection[bytes],
        log: Sequence[EventRow],
        now: float,
    ) -> int | None:
        """Returns the new match's key, or None if its id or its request is stored already.

        The keys in `log` are ignored. `now` is the play time, here and below.
        """

    async def append(self, appends: Sequence[Append], now: float) -> set[int]:
        """Makes each append whole, or not at all. Returns the keys of those that were behind."""

    async def delete(self, key: int) -> None: ...

    async def forget_removed_data(self) -> None:
        """Takes what was erased or deleted off the disk, if the database does that on demand."""

    async def scrub(self) -> None:
        """Does so for certain, by rewriting the files. Writes wait for as long as that takes."""

    async def touch(self, keys: Collection[int], when: float) -> None:
        """Makes `quiet` pass over these matches, as if each had an event at that play time."""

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

    async def quiet(self, now: float, usual: float) -> list[Quiet]:
        """Some unfinished matches that have had no event for their `expire_seconds`, or for
        `usual` seconds if they have none of their own. Call it again for more."""

    async def connected(self, key: int) -> Collection[int]:
        """The `seated_at` of a match's seats that are connected through other living servers."""

    async def feed(self, after: int, count: int) -> list[FeedRow]: ...

    async def feed_end(self) -> int:
        """The last position in the feed, or 0."""

    async def next_in_feed(self, after: int, last: int) -> int | None:
        """The first such position whose row is a deletion, or names a match that still exists."""

    async def trim_feed(self, now: float, seconds: float) -> bool:
        """Frees some rows that are older than that. Returns whether there may be more to free.

        A row's age counts from the first call after it was added.
        """

    async def back_up(self, folder: Path) -> None:
        """Writes a new data folder, with all that is stored at one moment. Servers go on."""

    async def close(self) -> None: ...
