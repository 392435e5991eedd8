"""The league's tables in PostgreSQL."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import asyncpg

from azul.league.errors import StorageError
from azul.league.storage import schema
from azul.league.storage.database import Row, Statement

_FAULTS = (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError, OSError)
_MIGRATION_LOCK = 0x617A756C4C
# The default search path begins with the role's name, which may be that of the matches' schema.
_SCHEMA = "azul_league"
_CONNECT_SECONDS, _STATEMENT_SECONDS, _RETRY_SECONDS = 10, 60, 0.5
# It changes a row unless this very receipt is there already.
_LEAVE_RECEIPT = """
    INSERT INTO league_facts VALUES ($1, $2)
    ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE league_facts.value <> $2
    RETURNING 1"""


class PostgresTables:
    """`writer` names the kind of process, such as the server, whose receipts these are."""

    def __init__(self, url: str, writer: str) -> None:
        self._url = url
        self._receipt_name = f"last write of {writer}"
        self._pool: Any = None
        self._writing = asyncio.Lock()

    async def rows(self, query: str, *values: object) -> list[Row]:
        async with self._connection() as db:
            return [tuple(row) for row in await db.fetch(query, *values)]

    async def write(self, *statements: Statement) -> None:
        """If the connection dies during COMMIT, nobody knows whether the change was made.

        So each change leaves a receipt, and one that is in doubt is repeated until the database
        either takes it or shows the receipt.
        """
        receipt, in_doubt = secrets.token_hex(16), False
        async with self._writing:
            while True:
                try:
                    async with self._connection() as db, db.transaction():
                        if await db.fetchval(_LEAVE_RECEIPT, self._receipt_name, receipt):
                            in_doubt = False
                            for statement in statements:
                                await db.execute(*statement)
                        in_doubt = True
                    return
                except StorageError:
                    if not in_doubt:
                        raise
                await asyncio.sleep(_RETRY_SECONDS)

    async def migrate(self) -> None:
        async with self._connection() as db, db.transaction():
            await db.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK)
            # IF NOT EXISTS would ask for the right to create it even when an admin has made it.
            if not await db.fetch("SELECT FROM pg_namespace WHERE nspname = $1", _SCHEMA):
                await db.execute(f"CREATE SCHEMA {_SCHEMA}")
            await db.execute(schema.FACTS)
            found = await db.fetchval(schema.READ_FORMAT)
            for statement in schema.migrations_after(int(found or 0)):
                await db.execute(statement)

    async def close(self) -> None:
        if self._pool is not None:
            self._pool.terminate()

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Any]:
        try:
            if self._pool is None:
                self._pool = await asyncpg.create_pool(
                    self._url,
                    min_size=0,
                    max_size=4,
                    timeout=_CONNECT_SECONDS,
                    command_timeout=_STATEMENT_SECONDS,
                    setup=lambda db: db.execute(f"SET search_path = {_SCHEMA}"),
                )
            async with self._pool.acquire(timeout=_CONNECT_SECONDS) as connection:
                yield connection
        except (asyncpg.ClientConfigurationError, ValueError):
            # The library's own words may quote a part of the URL, and so of the password.
            raise StorageError("--database must be like postgresql://USER@HOST/NAME") from None
        except _FAULTS as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise StorageError(f"cannot use PostgreSQL: {cause}") from None
