"""The matches in SQLite, for one server."""

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from azul.store.kinds import Kind, marking, require_kind
from azul.store.protocol import StoreError
from azul.store.queries import ROW_COLUMNS, Queries
from azul.store.rows import Append, EventRow, Listing, MatchRow, Span, StoredMatch, Version
from azul.store.sqlite import files, writes
from azul.store.sqlite.database import SqliteDatabase
from azul.store.sqlite.folder import FILE_NAME, SpareRoom, claim, make_private
from azul.store.sqlite.schema import SCHEMA

_LAST = 2**31 - 1
_EVENTS = """
    SELECT match, number, event, request, token, turn FROM events
    WHERE match = ? AND number > ? AND number <= ? ORDER BY number
"""
# A cast reads the number that a text begins with. For a row of one span, that spares parsing JSON.
_NEXT_IN_FEED = """
    SELECT position FROM feed WHERE position > ? AND position <= ? AND CASE
        WHEN deleted IS NOT NULL THEN true
        WHEN instr(spans, '],') = 0
        THEN CAST(substr(spans, 3) AS INTEGER) IN (SELECT key FROM matches)
        ELSE EXISTS (
            SELECT 1 FROM json_each(spans) AS span
            CROSS JOIN matches ON matches.key = CAST(substr(span.value, 2) AS INTEGER)
        )
    END ORDER BY position LIMIT 1
"""


class SqliteStore(Queries):
    shared = False
    database: SqliteDatabase

    def __init__(self, database: SqliteDatabase) -> None:
        self.database = database
        self._held = ExitStack()  # what is let go of at the end
        self._spare_room: SpareRoom | None = None
        self._has_removed_data = False
        self._left: writes.Versions = {}
        self.identity: str = database.read("SELECT identity FROM clock")[0][0]

    @staticmethod
    def serve(folder: Path | None, kind: Kind = "app", sync: str = "full") -> "SqliteStore":
        """The one writer of a folder, or of a temporary database if there is no folder."""
        if folder is None:
            return SqliteStore(SqliteDatabase(files.open_temporary(SCHEMA)))
        with ExitStack() as held:
            held.callback(claim(folder))
            schema, admit = marking(SCHEMA, kind), partial(_admit, folder, kind)
            store = SqliteStore(SqliteDatabase.open(folder / FILE_NAME, schema, sync, admit))
            store._spare_room = SpareRoom(folder)
            held.callback(store._spare_room.give_up)
            store._held = held.pop_all()
        return store

    @staticmethod
    def read(folder: Path, *, alone: bool = False) -> "SqliteStore":
        """With `alone`, no server may be using the folder, and none can until this is closed."""
        if not (folder / FILE_NAME).is_file():
            raise StoreError(f"{folder} holds no matches: it has no {FILE_NAME}")
        with ExitStack() as held:
            if alone:
                held.callback(claim(folder))
            store = SqliteStore(SqliteDatabase(files.open_reader(folder / FILE_NAME, SCHEMA)))
            store._held = held.pop_all()
        return store

    async def close(self) -> None:
        with self._held:
            await self.database.close()

    def kind(self, folder: Path) -> Kind:
        kind: Kind | None = self.database.read("SELECT kind FROM clock")[0][0]
        return kind or _kind_by_place(folder)

    async def add(
        self,
        row: MatchRow,
        listing: Listing,
        tags: Collection[bytes],
        log: Sequence[EventRow],
        now: float,
    ) -> int | None:
        return await self.database.transact(partial(writes.add, row, listing, tags, log, now))

    async def append(self, appends: Sequence[Append], now: float) -> set[int]:
        behind = await self.database.transact(partial(writes.append, appends, now, self._left))
        for append in appends:
            if append.edit is not None:
                self._has_removed_data = True
        return behind

    async def delete(self, key: int) -> None:
        try:
            await self._delete(key)
        except StoreError:
            if self._spare_room is None:
                raise
            with self._spare_room.lent():  # even a deletion needs room on the disk
                await self._delete(key)
                await self.forget_removed_data()

    async def forget_removed_data(self) -> None:
        """It does nothing while another program reads the database. Call it again later."""
        if self._has_removed_data:
            self._has_removed_data = emptied = False
            with suppress(StoreError):
                emptied = await self.database.empty_log(patience=0.05)
            self._has_removed_data |= not emptied

    async def scrub(self) -> None:
        await self.database.scrub()

    async def load(self, match_id: str) -> StoredMatch | None:
        read = self.database.read
        read("BEGIN")  # the two reads must see one moment
        try:
            found = read(f"SELECT key, revision, {ROW_COLUMNS} FROM matches WHERE id = ?", match_id)
            if not found:
                return None
            key, revision, *columns = found[0]
            row = MatchRow(*columns)
            row = row._replace(private=bool(row.private))  # SQLite has no booleans
            return StoredMatch(key, revision, row, self._events(Span(key, 0, _LAST)))
        finally:
            self.database.reader.rollback()

    async def catch_up(self, versions: Sequence[Version]) -> dict[int, list[EventRow] | None]:
        lacking: dict[int, list[EventRow] | None] = {}
        for key, last, revision in versions:
            stored = self.database.read(writes.VERSION, key)
            if stored != [(last, revision)]:
                has_grown = any(its_revision == revision for _, its_revision in stored)
                lacking[key] = self._events(Span(key, last, _LAST)) if has_grown else None
        return lacking

    async def events(self, spans: Sequence[Span]) -> list[EventRow]:
        return [event for span in spans for event in self._events(span)]

    async def connected(self, key: int) -> Collection[int]:
        return ()

    async def next_in_feed(self, after: int, last: int) -> int | None:
        found = await self.database.rows(_NEXT_IN_FEED, after, last)
        return found[0][0] if found else None

    async def back_up(self, folder: Path) -> None:
        make_private(folder)
        await self.database.back_up(folder / FILE_NAME)

    def driven(self) -> list[str]:
        """The running matches that have a clock or a hosted bot."""
        sql = "SELECT id FROM matches WHERE private IN (false, true) AND status = 2 AND driven"
        return [match_id for (match_id,) in self.database.read(sql)]

    def play_time(self) -> float:
        """The last play time that was kept."""
        return float(self.database.read("SELECT play FROM clock")[0][0])

    async def keep_play_time(self, seconds: float) -> None:
        await self._change("UPDATE clock SET play = $1", seconds)

    async def _delete(self, key: int) -> None:
        await self.database.transact(partial(writes.delete, key, self._left))
        self._has_removed_data = True

    def _events(self, span: Span) -> list[EventRow]:
        return list(map(EventRow._make, self.database.read(_EVENTS, *span)))

    async def _rows(self, sql: str, *values: object) -> list[Any]:
        return self.database.read(sql, *values)

    async def _heads_of(self, query: str, keys: Collection[int]) -> list[Any]:
        sql = query.format(keys="SELECT value AS key FROM json_each(?)")
        return self.database.read(sql, json.dumps(list(keys)))

    async def _change(self, sql: str, *values: object) -> None:
        await self.database.transact(lambda db: db.execute(sql.replace("$", "?"), values).close())

    async def _touch(self, times: Mapping[int, float]) -> None:
        sql = "UPDATE matches SET touched = ?2 WHERE key = ?1"
        await self.database.transact(lambda db: db.executemany(sql, times.items()).close())


def _admit(folder: Path, kind: Kind, database: sqlite3.Connection, version: int) -> None:
    for table in ("matches", "events"):  # a large file gets no other check
        database.execute(f"SELECT * FROM {table} LIMIT 1").fetchall()
    marked = database.execute("SELECT kind FROM clock").fetchone()[0] if version >= 3 else None
    require_kind(kind, [marked or _kind_by_place(folder)])


def _kind_by_place(folder: Path) -> Kind:
    """For a database from before kinds were kept. A league's lies beside its own tables."""
    folder = folder.resolve()
    is_leagues = folder.name == "matches" and folder.with_name("league.sqlite3").exists()
    return "league" if is_leagues else "app"
