"""A server's place among those that share a database: its heartbeat, and the matches it drives."""

import json
from collections.abc import Callable, Collection
from typing import NamedTuple

from azul.store.postgres.database import Connection
from azul.store.postgres.own_connection import OwnConnection
from azul.store.postgres.store import PostgresStore
from azul.store.rows import Span

_BEAT = """
    SELECT extract(epoch FROM now())::float8 AS unix_time, confirmed, was_gone,
        s.id, s.beat, s.play, s.hold, s.gone, s.away_from, s.away_until, connected
    FROM beat($1, $2, $3, $4, $5, $6, $7, $8), LATERAL (SELECT (server).*) AS s
"""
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
_NOTE_PRESENCE = """
    WITH departed AS (
        DELETE FROM presence p USING unnest($4::bigint[], $5::integer[]) AS d (match, seated_at)
        WHERE (p.match, p.seated_at, p.server) = (d.match, d.seated_at, $1)
    )
    INSERT INTO presence SELECT *, $1 FROM unnest($2::bigint[], $3::integer[])
    ON CONFLICT DO NOTHING
"""
_TIDY = f"""
    WITH old_servers AS (
        DELETE FROM servers s WHERE gone AND beat < extract(epoch FROM now()) - 24 * 3600
            AND NOT EXISTS (SELECT FROM matches WHERE {_DRIVEN} AND driver = s.id)
    ), old_presence AS (
        DELETE FROM presence p WHERE NOT EXISTS (SELECT FROM servers WHERE id = p.server)
    )
    DELETE FROM seats WHERE (match, seated_at) IN (
        SELECT match, seated_at FROM seats s
        WHERE NOT EXISTS (SELECT FROM matches WHERE key = s.match AND status < 3)
        FOR UPDATE SKIP LOCKED
    )
"""


class Heartbeat(NamedTuple):
    """What a server says of itself. The table `servers` explains these, and those of `Peer`."""

    play: float
    hold: float
    heard: float
    gone: bool


class Peer(NamedTuple):
    id: int
    beat: float
    play: float
    hold: float
    gone: bool
    away_from: float
    away_until: float
    is_connected: bool


class Pulse(NamedTuple):
    """The answer to a heartbeat."""

    unix_time: float
    confirmed: float  # every server has stored the moves that came before this play time
    was_gone: bool  # others may have taken this server's matches
    peers: list[Peer]  # with this server itself


class ClusterMembership:
    """The heartbeat has a connection of its own, which also hears of other servers' commits."""

    def __init__(self, store: PostgresStore, hear: Callable[[list[Span]], None]) -> None:
        """`hear` is given the spans of such a commit, or none if they were too many to send."""
        self._store, self._hear, self.server_id = store, hear, store.server_id
        self._connection = OwnConnection(self._connect)

    async def beat(
        self, heartbeat: Heartbeat, silent: list[int], longest_absence: float, ahead: float
    ) -> Pulse:
        values = self.server_id, *heartbeat, silent, longest_absence, ahead
        rows = await self._connection.fetch(_BEAT, *values)
        peers = [Peer._make(row[3:]) for row in rows]
        return Pulse(rows[0]["unix_time"], rows[0]["confirmed"], rows[0]["was_gone"], peers)

    async def claim(self, count: int) -> dict[int, str]:
        """Takes matches that need a driver and have none. Returns their ids by key."""
        return dict(await self._store.database.fetch(_CLAIM, self.server_id, count))

    async def claimed(self) -> dict[int, str]:
        sql = f"SELECT key, id FROM matches WHERE {_DRIVEN} AND driver = $1"
        return dict(await self._store.database.fetch(sql, self.server_id))

    async def note_seats(self, seats: Collection[tuple[int, int]]) -> None:
        """Says that these play through this server. The table `seats` explains each pair."""
        await self._store.database.fetch(_NOTE_SEATS, *_columns(seats), self.server_id)

    async def note_presence(
        self, arrived: Collection[tuple[int, int]], departed: Collection[tuple[int, int]]
    ) -> None:
        """Says which seats have opened their first stream to this server, or closed their last."""
        values = self.server_id, *_columns(arrived), *_columns(departed)
        await self._store.database.fetch(_NOTE_PRESENCE, *values)

    async def seats_of(self, server: int) -> list[tuple[int, int]]:
        sql = "SELECT match, seated_at FROM seats WHERE server = $1"
        return [(key, number) for key, number in await self._store.database.fetch(sql, server)]

    async def tidy(self) -> None:
        """Forgets the seats of finished matches, and servers that left over a day ago."""
        await self._store.database.fetch(_TIDY)

    def close(self) -> None:
        self._connection.close()

    async def _connect(self) -> Connection:
        connection = await self._store.database.connect()
        try:
            await connection.add_listener("azul", self._notified)
        except BaseException:
            connection.terminate()
            raise
        return connection

    def _notified(self, connection: object, pid: int, channel: str, payload: object) -> None:
        writer, _, spans = str(payload).partition(" ")
        if writer != str(self.server_id):
            self._hear(json.loads(spans or "[]"))


def _columns(seats: Collection[tuple[int, int]]) -> tuple[list[int], list[int]]:
    return [key for key, _ in seats], [number for _, number in seats]
