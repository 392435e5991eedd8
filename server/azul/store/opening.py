"""Opens the matches, wherever they are kept."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from azul.store.database import require_asyncpg
from azul.store.kinds import Kind
from azul.store.protocol import Store
from azul.store.sqlite.store import SqliteStore

if TYPE_CHECKING:
    from azul.store.postgres.store import PostgresStore


async def open_store(place: Path | str, kind: Kind | None) -> Store:
    """Opens a data folder or a PostgreSQL URL for one kind of server, and refuses another kind's.

    With no kind it is only for reading, changes nothing, and may be in use by a server.
    """
    if isinstance(place, str):
        return await open_postgres(place, kind)
    if kind is None:
        return await asyncio.to_thread(SqliteStore.read, place)
    return await asyncio.to_thread(SqliteStore.serve, place, kind)


async def open_postgres(url: str, kind: Kind | None = "app", sync: str = "full") -> "PostgresStore":
    require_asyncpg()
    from azul.store.postgres.store import PostgresStore

    return await PostgresStore.open(url, kind, sync)
