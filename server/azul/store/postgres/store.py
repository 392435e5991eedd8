"""The store on PostgreSQL. Each write is one call of a function in the schema."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from azul.store.kinds import Kind, marking, require_kind
from azul.store.postgres.database import Connection, PostgresDatabase
from azul.store.postgres.own_connection import OwnConnection
from azul.store.postgres.schema import SCHEMA
from azul.store.protocol import StoreError
from azul.store.queries import ROW_COLUMNS, Queries
from azul.store.rows import Append, EventRow, Listing, MatchRow, Span, StoredMatch, Version
from azul.store.sqlite import schema as sqlite_schema
from azul.store.sqlite.folder import FILE_NAME, make_private

_EVENTS_OF = """ARRAY(
    SELECT (e.match, e.number, e.event, e.request, e.token, e.turn)::event_row FROM events e
    WHERE e.match = m.key AND e.number > {after} ORDER BY e.number
)"""
_LOAD = f"""
    SELECT key, revision, {_EVENTS_OF.format(after=0)}, {ROW_COLUMNS} FROM matches m WHERE id = $1
"""
_CATCH_UP = f"""
    SELECT v.key, CASE WHEN m.revision = v.revision AND m.last_event > v.after
        THEN {_EVENTS_OF.format(after="v.after")} END
    FROM unnest($1::append_row[]) v LEFT JOIN matches m ON m.key = v.key
    WHERE (m.last_event, m.revision) IS DISTINCT FROM (v.after, v.revision)
"""
_EVENTS = """
    SELECT e.match, e.number, e.event, e.request, e.token, e.turn
    FROM unnest($1::append_row[]) WITH ORDINALITY AS s
    JOIN events e ON e.match = s.key AND e.number > s.after AND e.number <= s.last
    ORDER BY s.ordinality, e.number
"""
_CONNECTED = """
    SELECT seated_at FROM presence p JOIN servers s ON s.id = p.server
    WHERE p.match = $1 AND s.id <> $2 AND NOT s.gone
"""
_NEXT_IN_FEED = """
    SELECT position FROM feed WHERE position > $1 AND position <= $2 AND (
        deleted IS NOT NULL OR EXISTS (
            SELECT FROM json_array_elements(spans::json) AS span
            JOIN matches ON key = (span ->> 0)::bigint
        )
    ) ORDER BY position LIMIT 1
"""
_OLDER_SERVERS = """
    SELECT FROM servers WHERE NOT gone AND EXISTS (SELECT FROM pg_stat_get_activity(backend))
        AND beat > extract(epoch FROM now()) - 60
"""
_TOUCH = """
    UPDATE matches m SET touched = new.touched FROM (
        SELECT key, t.touched FROM unnest($1::bigint[], $2::float8[]) AS t (key, touched)
        JOIN matches USING (key) FOR NO KEY UPDATE OF matches SKIP LOCKED
    ) AS new WHERE m.key = new.key
"""


class PostgresStore(Queries):
    shared = True
    database: PostgresDatabase

    def __init__(self, database: PostgresDatabase, identity: str) -> None:
        self.database, self.identity = database, identity
        self.server_id = 1 + secrets.randbits(62)  # never 0, which stands for no server
        # These two are on the path of every move.
        self._appending = OwnConnection(database.connect)
        self._catching_up = OwnConnection(database.connect)

    @staticmethod
    async def open(url: str, kind: Kind | None, sync: str) -> "PostgresStore":
        """With no kind it writes nothing, and the schema must be up to date."""
        if kind is None:
            database = await PostgresDatabase.open(url, SCHEMA, migrate=False)
        else:
            database = await PostgresDatabase.open(
                url, marking(SCHEMA, kind), sync, partial(_admit, kind)
            )
        return PostgresStore(database, (await database.rows("SELECT identity FROM clock"))[0][0])

    async def close(self) -> None:
        self._appending.close()
        self._catching_up.close()
        await self.database.close()

    async def add(
        self,
        row: MatchRow,
        listing: Listing,
        tags: Collection[bytes],
        log: Sequence[EventRow],
        now: float,
    ) -> int | None:
        sql = "SELECT add_match($1, $2, $3, $4, $5, $6)"
        rows = await self._rows(sql, self.server_id, row, (0, *listing), list(tags), log, now)
        key: int | None = rows[0][0]
        return key

    async def append(self, appends: Sequence[Append], now: float) -> set[int]:
        versions, listings, edits = [], [], []
        events: list[EventRow] = []
        edited: list[EventRow] = []
        tags: list[tuple[int, bytes, bool]] = []
        for key, after, revision, new, listing, new_tags, old_tags, edit in appends:
            versions.append((key, after, revision, after + len(new)))
            events += new
            if listing is not None:
                listings.append((key, *listing))
            if new_tags or old_tags:
                tags += [(key, tag, tag in new_tags) for tag in (*new_tags, *old_tags)]
            if edit is not None:
                edits.append((key, edit.header, edit.invitations))
                edited += [
                    EventRow(key, number, event, None, None, b"") for number, event in edit.events
                ]
        sql = "SELECT append($1, $2, $3, $4, $5, $6, $7, $8)"
        rows = await self._free(self._appending).fetch(
            sql, self.server_id, versions, events, listings, tags, edits, edited, now
        )
        return {append.key for append in appends}.difference(rows[0][0])

    async def delete(self, key: int) -> None:
        await self._rows("SELECT delete_match($1, $2)", self.server_id, key)

    async def forget_removed_data(self) -> None:
        """PostgreSQL does so in its own time, as it vacuums tables and reuses its log."""

    async def scrub(self) -> None:
        await self.database.scrub()

    async def load(self, match_id: str) -> StoredMatch | None:
        if "\0" in match_id:  # PostgreSQL refuses such a text, and no id holds one
            return None
        for key, revision, log, *row in await self._rows(_LOAD, match_id):
            return StoredMatch(key, revision, MatchRow(*row), _event_rows(log))
        return None

    async def catch_up(self, versions: Sequence[Version]) -> dict[int, list[EventRow] | None]:
        rows = await self._free(self._catching_up).fetch(
            _CATCH_UP, [(*version, 0) for version in versions]
        )
        return {key: None if log is None else _event_rows(log) for key, log in rows}

    async def events(self, spans: Sequence[Span]) -> list[EventRow]:
        asked = [(key, after, 0, last) for key, after, last in spans]
        return _event_rows(await self._rows(_EVENTS, asked))

    async def connected(self, key: int) -> Collection[int]:
        return {number for (number,) in await self._rows(_CONNECTED, key, self.server_id)}

    async def next_in_feed(self, after: int, last: int) -> int | None:
        found = await self._rows(_NEXT_IN_FEED, after, last)
        return found[0][0] if found else None

    async def back_up(self, folder: Path) -> None:
        make_private(folder)
        await self.database.back_up(folder / FILE_NAME, sqlite_schema.SCHEMA)

    async def play_time(self) -> float:
        return float((await self._rows("SELECT play FROM clock"))[0][0])

    def _free(self, own: OwnConnection) -> OwnConnection | PostgresDatabase:
        return self.database if own.is_busy else own

    async def _rows(self, sql: str, *values: object) -> list[Any]:
        return await self.database.fetch(sql, *values)

    async def _change(self, sql: str, *values: object) -> None:
        await self._rows(sql, *values)

    async def _touch(self, times: Mapping[int, float]) -> None:
        await self._rows(_TOUCH, list(times), list(times.values()))

    async def _heads_of(self, query: str, keys: Collection[int]) -> list[Any]:
        return await self._rows(query.format(keys="SELECT unnest($1::bigint[]) AS key"), list(keys))


def _event_rows(records: list[Any]) -> list[EventRow]:
    return list(map(EventRow._make, records))


async def _admit(kind: Kind, db: Connection, version: int) -> None:
    if version >= 2:
        require_kind(kind, [await db.fetchval("SELECT kind FROM clock")])
        return
    # From before kinds were kept. If a league and an app both used it, the first to come keeps it.
    owners: list[Kind] = []
    if await db.fetch("SELECT FROM pg_tables WHERE schemaname = 'azul_league'"):
        owners.append("league")
    not_a_leagues = "SELECT FROM matches WHERE length(id) <> 16 LIMIT 1"
    if version and (not owners or await db.fetch(not_a_leagues)):
        owners.append("app")
    require_kind(kind, owners or [kind])
    if version and await db.fetch(_OLDER_SERVERS):
        raise StoreError("servers of an older release are using it: stop them all first")
