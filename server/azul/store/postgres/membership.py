"""A server's place among those that share a database: its heartbeat, and the matches it drives."""

import asyncio
import json
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import asyncpg

from azul.store.postgres.database import store_errors
from azul.store.postgres.store import PostgresStore
from azul.store.rows import Span

_DRIVEN = "status = 2 AND driven"
_CLAIM = f"""
    UPDATE matches SET driver = $1 WHERE key = ANY (ARRAY(
        SELECT key FROM matches
        WHERE {_DRIVEN} AND driver = ANY (ARRAY(SELECT id FROM servers WHERE gone) || 0::bigint)
        LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED
    )) RETURNING key, id
"""
_NOTE_SEATS = """
    INSERT INTO seats SELECT *, $3::bigint FROM unnest($1::bigint[], $2::integer[]) ORDER BY 1, 2
    ON CONFLICT (match, seated_at) DO UPDATE SET server = excluded.server
    WHERE seats.server <> excluded.server
"""
_TIDY = f"""
    WITH old_servers AS (
        DELETE FROM servers s WHERE gone AND beat < extract(epoch FROM now()) - 24 * 3600
            AND NOT EXISTS (SELECT FROM matches WHERE {_DRIVEN} AND driver = s.id)
    )
    DELETE FROM seats WHERE (match, seated_at) IN (
        SELECT match, seated_at FROM seats s
        WHERE NOT EXISTS (SELECT FROM matches WHERE key = s.match AND status < 3)
        FOR UPDATE SKIP LOCKED
    )
"""


class Heartbeat(NamedTuple):
    """The arguments of the function `beat` in the schema, which explains them."""

    heard: float
    stalled: float
    hold: float
    long_hold: float
    short_hold: float
    leaving: bool


class Pulse(NamedTuple):
    """The answer to a heartbeat. The table `clock` and the function `beat` explain it."""

    unix_time: float
    forgiven: float
    held_until: float
    confirmed: float
    was_gone: bool  # others may have taken this server's matches
    absences: dict[int, tuple[float, float]]  # by server: from and until when, in play time


class ClusterMembership:
    """The heartbeat has a connection of its own, which also hears of other servers' commits."""

    def __init__(self, store: PostgresStore, hear: Callable[[list[Span]], None]) -> None:
        """`hear` is given the spans of such a commit, or none if they were too many to send."""
        self._store, self._hear = store, hear
        self._connection: asyncpg.Connection[Any] | None = None

    async def beat(self, heartbeat: Heartbeat) -> Pulse:
        sql = "SELECT * FROM beat($1, $2, $3, $4, $5, $6, $7)"
        try:
            with store_errors():
                async with asyncio.timeout(self._store.database.seconds):
                    connection = self._connection or await self._connect()
                    row = (await connection.fetch(sql, self._store.server_id, *heartbeat))[0]
        except BaseException:
            self.close()
            raise
        spans = zip(row["absent"] or (), row["absences"] or (), strict=True)
        absences = {server: (start, end) for server, (start, end) in spans}
        return Pulse(row[0], row[1], row[2], row[3], row[4], absences)

    async def claim(self, count: int) -> dict[int, str]:
        """Takes matches that need a driver and have none. Returns their ids by key."""
        return dict(await self._store.database.fetch(_CLAIM, self._store.server_id, count))

    async def claimed(self) -> dict[int, str]:
        sql = f"SELECT key, id FROM matches WHERE {_DRIVEN} AND driver = $1"
        return dict(await self._store.database.fetch(sql, self._store.server_id))

    async def note_seats(self, seats: Collection[tuple[int, int]]) -> None:
        """Says that these play through this server. The table `seats` explains each pair."""
        keys, numbers = zip(*seats, strict=True)
        await self._store.database.fetch(_NOTE_SEATS, keys, numbers, self._store.server_id)

    async def seats_of(self, server: int) -> list[tuple[int, int]]:
        sql = "SELECT match, seated_at FROM seats WHERE server = $1"
        return [(key, number) for key, number in await self._store.database.fetch(sql, server)]

    async def tidy(self) -> None:
        """Forgets the seats of finished matches, and servers that left over a day ago."""
        await self._store.database.fetch(_TIDY)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.terminate()
            self._connection = None

    async def _connect(self) -> "asyncpg.Connection[Any]":
        connection = self._connection = await self._store.database.connect()
        # A heartbeat that a crash loses is a little more outage, so none waits for the disk.
        await connection.execute("SET synchronous_commit = off")
        await connection.add_listener("azul", self._notified)
        return connection

    def _notified(self, connection: object, pid: int, channel: str, payload: object) -> None:
        writer, _, spans = str(payload).partition(" ")
        if writer != str(self._store.server_id):
            self._hear(json.loads(spans or "[]"))
