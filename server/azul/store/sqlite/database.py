"""The store on SQLite. Its statements are short, so they run on the event loop itself."""

import asyncio
import json
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Sequence
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any

from azul.store.protocol import StoreError
from azul.store.queries import ROW_COLUMNS, Queries
from azul.store.rows import Append, EventRow, Listing, MatchRow, Span, StoredMatch, Version
from azul.store.sqlite import files
from azul.store.sqlite.spare_room import SpareRoom

_LOCK_SECONDS = 3.0  # how long a write waits for another program's lock
_VERSIONS = """
    SELECT key, coalesce((SELECT max(number) FROM events WHERE match = matches.key), 0), revision
    FROM matches WHERE key IN (SELECT value FROM json_each(?))
"""
_LAST = 2**31 - 1

# `sqlite3` looks for an adapter for each value of these types, and not finding one is slow.
sqlite3.register_adapter(bytes, bytes)
sqlite3.register_adapter(type(None), lambda _: None)


class SqliteStore(Queries):
    """One connection, for one thread. No transaction stays open across an `await`."""

    shared = False

    def __init__(
        self,
        connection: sqlite3.Connection,
        release: Callable[[], None] = lambda: None,
        spare_room: SpareRoom | None = None,
    ) -> None:
        self._connection, self._release, self._spare_room = connection, release, spare_room
        self._has_removed_data = False
        self.identity: str = self._run("SELECT identity FROM clock")[0][0]

    @staticmethod
    def serve(folder: Path | None, sync: str = "normal") -> "SqliteStore":
        """The one writer of a folder, or of a temporary database if there is no folder."""
        if folder is None:
            return SqliteStore(files.open_temporary())
        with ExitStack() as undo:
            release = undo.callback(files.claim(folder))
            connection = undo.enter_context(closing(files.open_for_serving(folder, sync)))
            store = SqliteStore(connection, release, SpareRoom(folder))
            undo.pop_all()
        return store

    @staticmethod
    def read(folder: Path, *, alone: bool = False) -> "SqliteStore":
        """With `alone`, no server may be using the folder, and none can until this is closed."""
        with ExitStack() as undo:
            connection = undo.enter_context(closing(files.open_for_reading(folder)))
            store = (
                SqliteStore(connection, files.claim(folder)) if alone else SqliteStore(connection)
            )
            undo.pop_all()
        return store

    async def close(self) -> None:
        self._connection.close()
        if self._spare_room is not None:
            self._spare_room.give_up()
        self._release()

    async def add(
        self, row: MatchRow, listing: Listing, tags: Collection[bytes], log: Sequence[EventRow]
    ) -> int | None:
        columns, values = ", ".join(Listing._fields), (*row, *listing, time.time())
        sql = f"""
            INSERT INTO matches ({ROW_COLUMNS}, {columns}, touched)
            VALUES ({", ".join("?" * len(values))}) ON CONFLICT DO NOTHING
        """
        async with self._transaction():
            inserted = self._connection.execute(sql, values)
            if not inserted.rowcount:
                return None
            key = inserted.lastrowid
            assert key is not None
            self._add_events((key, *event[1:]) for event in log)
            self._add_tags(key, tags)
            if log:
                self._add_to_feed([(key, 0, len(log))])
        return key

    async def append(self, appends: Sequence[Append]) -> set[int]:
        async with self._transaction():
            current = set(self._run(_VERSIONS, json.dumps([append.key for append in appends])))
            behind, spans = set(), []
            events: list[EventRow] = []
            for key, after, revision, new, listing, new_tags, old_tags, edit in appends:
                if (key, after, revision) not in current:
                    behind.add(key)
                    continue
                events += new
                spans.append((key, after, after + len(new)))
                if listing is not None:
                    self._list(key, listing)
                for tag in old_tags:
                    self._run("DELETE FROM tags WHERE tag = ? AND match = ?", tag, key)
                if new_tags:
                    self._add_tags(key, new_tags)
                if edit is not None:
                    self._edit(key, *edit)
            self._add_events(events)
            if spans:
                self._add_to_feed(spans)
        return behind

    async def delete(self, key: int) -> None:
        try:
            await self._delete(key)
        except StoreError:
            if self._spare_room is None:
                raise
            with self._spare_room.lent():  # even a deletion needs room on the disk
                await self._delete(key)
                self.forget_removed_data()

    async def touch(self, key: int, when: float) -> None:
        async with self._transaction():
            self._run("UPDATE matches SET touched = ? WHERE key = ?", when, key)

    async def load(self, match_id: str) -> StoredMatch | None:
        self._run("BEGIN")  # a reader in another process must see one moment
        try:
            found = self._run(
                f"SELECT key, revision, {ROW_COLUMNS} FROM matches WHERE id = ?", match_id
            )
            if not found:
                return None
            key, revision, *columns = found[0]
            row = MatchRow(*columns)
            row = row._replace(private=bool(row.private))  # SQLite has no booleans
            return StoredMatch(key, revision, row, self._events(key, 0, _LAST))
        finally:
            self._connection.rollback()

    async def catch_up(self, versions: Sequence[Version]) -> dict[int, list[EventRow] | None]:
        keys = json.dumps([key for key, _, _ in versions])
        stored = {key: (last, revision) for key, last, revision in self._run(_VERSIONS, keys)}
        lacking: dict[int, list[EventRow] | None] = {}
        for key, last, revision in versions:
            if key not in stored or stored[key][1] != revision:
                lacking[key] = None
            elif stored[key][0] != last:
                lacking[key] = self._events(key, last, _LAST)
        return lacking

    async def events(self, spans: Sequence[Span]) -> list[EventRow]:
        return [event for span in spans for event in self._events(*span)]

    def driven(self) -> list[str]:
        """The running matches that have a clock or a hosted bot."""
        sql = "SELECT id FROM matches WHERE private IN (false, true) AND status = 2 AND driven"
        return [match_id for (match_id,) in self._run(sql)]

    def play_time(self) -> float:
        """The last play time that was kept."""
        return float(self._run("SELECT play FROM clock")[0][0])

    async def keep_play_time(self, seconds: float) -> None:
        async with self._transaction():
            self._run("UPDATE clock SET play = ?", seconds)

    def forget_removed_data(self) -> None:
        """Empties the write-ahead log, which still holds what was erased or deleted.

        It does nothing while another program reads the database. Call it again later.
        """
        if self._has_removed_data:
            with suppress(StoreError):
                is_busy, _, _ = self._run("PRAGMA wal_checkpoint(TRUNCATE)")[0]
                self._has_removed_data = bool(is_busy)

    @asynccontextmanager
    async def _transaction(self) -> AsyncIterator[None]:
        """Waits for another program's write lock without holding up the event loop."""
        connection, give_up_at = self._connection, time.monotonic() + _LOCK_SECONDS
        try:
            while not self._try_to_begin():
                if time.monotonic() > give_up_at:
                    raise StoreError("another program holds the database's write lock")
                await asyncio.sleep(0.01)
            with connection:  # commits, or rolls back
                yield
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error

    def _try_to_begin(self) -> bool:
        try:
            self._connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
            return False
        return True

    async def _delete(self, key: int) -> None:
        async with self._transaction():
            for (match_id,) in self._run("SELECT id FROM matches WHERE key = ?", key):
                self._run("DELETE FROM events WHERE match = ?", key)
                self._run("DELETE FROM tags WHERE match = ?", key)
                self._run("DELETE FROM matches WHERE key = ?", key)
                self._add_to_feed([(key, 0, 0)], match_id)
        self._has_removed_data = True

    def _list(self, key: int, listing: Listing) -> None:
        columns = ", ".join(f"{name} = ?" for name in Listing._fields)
        self._run(f"UPDATE matches SET {columns} WHERE key = ?", *listing, key)

    def _edit(
        self, key: int, header: bytes, invitations: bytes, events: Iterable[tuple[int, bytes]]
    ) -> None:
        sql = (
            "UPDATE matches SET header = ?, invitations = ?, revision = revision + 1 WHERE key = ?"
        )
        self._run(sql, header, invitations, key)
        for number, event in events:
            self._run(
                "UPDATE events SET event = ? WHERE match = ? AND number = ?", event, key, number
            )
        self._has_removed_data = True

    def _add_events(self, events: Iterable[tuple[object, ...]]) -> None:
        self._connection.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", events)

    def _add_tags(self, key: int, tags: Iterable[bytes]) -> None:
        sql = "INSERT OR IGNORE INTO tags VALUES (?, ?)"
        self._connection.executemany(sql, [(tag, key) for tag in tags])

    def _add_to_feed(self, spans: list[Span], deleted: str | None = None) -> None:
        text = json.dumps(spans).replace(" ", "")
        self._run("INSERT INTO feed (spans, deleted) VALUES (?, ?)", text, deleted)

    def _events(self, key: int, after: int, last: int) -> list[EventRow]:
        sql = "SELECT * FROM events WHERE match = ? AND number > ? AND number <= ? ORDER BY number"
        return self._run(sql, key, after, last)

    async def _rows(self, sql: str, *values: object) -> list[Any]:
        return self._run(sql.replace("$", "?"), *values)

    async def _heads_of(self, query: str, keys: Collection[int]) -> list[Any]:
        sql = query.format(keys="SELECT value AS key FROM json_each(?)")
        return self._run(sql, json.dumps(list(keys)))

    def _run(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error
