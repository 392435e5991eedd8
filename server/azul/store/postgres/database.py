"""The store on PostgreSQL. Each write is one call of a function in the schema."""

import secrets
from collections.abc import Collection, Sequence
from typing import Any

from azul.store.postgres import address, schema
from azul.store.postgres.connections import ConnectionPool, connect, store_errors
from azul.store.protocol import StoreError
from azul.store.queries import ROW_COLUMNS, Queries
from azul.store.rows import Append, EventRow, Listing, MatchRow, Span, StoredMatch, Version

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


class PostgresStore(Queries):
    shared = True

    def __init__(self, url: str, pool: ConnectionPool, identity: str) -> None:
        self.url, self.pool, self.identity = url, pool, identity
        self.server_id = 1 + secrets.randbits(62)  # never 0, which stands for no server

    @staticmethod
    async def open(url: str, *, migrate: bool = True) -> "PostgresStore":
        """Without `migrate` it writes nothing, and the schema must be up to date."""
        name = address.shown(url)
        try:
            connection = await connect(url)
            try:
                with store_errors():
                    if migrate:
                        await schema.migrate(connection)
                    elif await schema.version_of(connection) < len(schema.MIGRATIONS):
                        raise StoreError(
                            "it holds no matches, or has not been migrated: serve it once"
                        )
                    identity = await connection.fetchval("SELECT identity FROM clock")
            finally:
                connection.terminate()
        except StoreError as error:
            raise StoreError(f"cannot use the database at {name}: {error}") from None
        return PostgresStore(url, ConnectionPool(url), identity)

    async def close(self) -> None:
        self.pool.close()

    async def add(
        self, row: MatchRow, listing: Listing, tags: Collection[bytes], log: Sequence[EventRow]
    ) -> int | None:
        sql = "SELECT add_match($1, $2, $3, $4, $5)"
        rows = await self._rows(sql, self.server_id, row, (0, *listing), list(tags), log)
        key: int | None = rows[0][0]
        return key

    async def append(self, appends: Sequence[Append]) -> set[int]:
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
                edited += [(key, number, event, None, None, None) for number, event in edit.events]
        sql = "SELECT append($1, $2, $3, $4, $5, $6, $7)"
        rows = await self._rows(
            sql, self.server_id, versions, events, listings, tags, edits, edited
        )
        return {append.key for append in appends}.difference(rows[0][0])

    async def delete(self, key: int) -> None:
        await self._rows("SELECT delete_match($1, $2)", self.server_id, key)

    def forget_removed_data(self) -> None:
        """PostgreSQL does so in its own time, as it vacuums tables and reuses its log."""

    async def touch(self, key: int, when: float) -> None:
        await self._rows("UPDATE matches SET touched = $1 WHERE key = $2", when, key)

    async def load(self, match_id: str) -> StoredMatch | None:
        if "\0" in match_id:  # PostgreSQL refuses such a text, and no id holds one
            return None
        for key, revision, log, *row in await self._rows(_LOAD, match_id):
            return StoredMatch(key, revision, MatchRow(*row), _event_rows(log))
        return None

    async def catch_up(self, versions: Sequence[Version]) -> dict[int, list[EventRow] | None]:
        rows = await self._rows(_CATCH_UP, [(*version, 0) for version in versions])
        return {key: None if log is None else _event_rows(log) for key, log in rows}

    async def events(self, spans: Sequence[Span]) -> list[EventRow]:
        asked = [(key, after, 0, last) for key, after, last in spans]
        return _event_rows(await self._rows(_EVENTS, asked))

    async def play_time(self) -> float:
        return float((await self._rows("SELECT confirmed FROM clock"))[0][0])

    async def _rows(self, sql: str, *values: object) -> list[Any]:
        return await self.pool.fetch(sql, *values)

    async def _heads_of(self, query: str, keys: Collection[int]) -> list[Any]:
        return await self._rows(query.format(keys="SELECT unnest($1::bigint[]) AS key"), list(keys))


def _event_rows(records: list[Any]) -> list[EventRow]:
    return list(map(tuple, records))
