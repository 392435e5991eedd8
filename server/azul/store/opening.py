"""Opens PostgreSQL, whose driver is an extra that may not be installed."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from azul.store.protocol import StoreError

if TYPE_CHECKING:
    from azul.store.postgres.database import PostgresStore


async def open_postgres(url: str, *, migrate: bool = True) -> "PostgresStore":
    if find_spec("asyncpg") is None:
        raise StoreError('--database needs asyncpg: in a clone, run pip install ".[postgres]"')
    from azul.store.postgres.database import PostgresStore

    return await PostgresStore.open(url, migrate=migrate)
