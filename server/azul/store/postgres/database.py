"""A schema in PostgreSQL, on asyncpg's pool. Every wait has a limit, on both sides."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import asyncpg

from azul.store.database import Row, Schema, Statement
from azul.store.postgres import address
from azul.store.protocol import StoreError, StoreUnavailable
from azul.store.sqlite.database import SqliteDatabase

Connection = Any  # asyncpg's own, or its pool's stand-in for one
# Looks at a schema of this version before it is migrated, and may raise `StoreError`.
Admit = Callable[[Connection, int], Awaitable[None]]

_POOL_SIZE = 4
IDLE_SECONDS = 60  # a connection is closed before a firewall would drop it
_A_DAY = 24 * 3600  # a migration may take long
_COPIED_BYTES = 8 * 2**20  # in one transaction of a backup
_MIGRATION_LOCK = 0x417A756C_0001  # "Azul", and a number for each of our advisory locks
_PASSING = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,  # it is starting or stopping, or the statement took too long
    asyncpg.TooManyConnectionsError,
    asyncpg.ReadOnlySQLTransactionError,  # after a failover, this was the old primary
    asyncpg.TransactionRollbackError,
)
_SETTINGS = """
    SET search_path = {name};
    SET statement_timeout = '{patience:g}s';
    SET idle_in_transaction_session_timeout = '{patience:g}s';
    SET default_transaction_isolation = 'read committed';
"""
_ALWAYS_FLUSH = """
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';
"""
_NO_LIMITS = "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = '1min'"
# Each process's latest `write`. A row is changed unless it shows this very write already.
_RECEIPTS = "CREATE TABLE receipts (writer bigint PRIMARY KEY, number bigint, made timestamptz)"
_LEAVE_RECEIPT = """
    WITH old AS (DELETE FROM receipts WHERE writer <> $1 AND made < now() - interval '30 days')
    INSERT INTO receipts VALUES ($1, $2, now()) ON CONFLICT (writer)
    DO UPDATE SET number = $2, made = now() WHERE receipts.number <> $2 RETURNING true
"""


class PostgresDatabase:
    def __init__(self, url: str, schema: Schema, sync: str) -> None:
        self._arguments, self._schema = address.connect_arguments(url), schema
        self._settings = _SETTINGS.format(name=schema.name, patience=schema.patience)
        self._settings += (_ALWAYS_FLUSH if sync == "full" else "") + schema.settings
        # The database gives a statement up first, so that none is left waiting there.
        self.seconds = schema.patience + 0.5
        self._pool: Any = asyncpg.create_pool(
            min_size=0,
            max_size=_POOL_SIZE,
            max_inactive_connection_lifetime=IDLE_SECONDS,
            connect=lambda *_, **__: self.connect(),
            reset=_keep_settings,
        )
        self._writer, self._writes = secrets.randbits(63), 0
        self._writing = asyncio.Lock()

    @staticmethod
    async def open(
        url: str,
        schema: Schema,
        sync: str = "full",
        admit: Admit | None = None,
        *,
        migrate: bool = True,
    ) -> "PostgresDatabase":
        """Without `migrate` it writes nothing, and the schema must be up to date."""
        name = address.shown(url)
        try:
            with store_errors():
                database = PostgresDatabase(url, schema, sync)
                await database._refuse_shared_sessions()
                connection = await database.connect()
                try:
                    await _prepare(connection, schema, admit, migrate)
                finally:
                    connection.terminate()
                await database._pool
        except StoreError as error:
            raise StoreError(f"cannot use the database at {name}: {error}") from None
        return database

    async def connect(self) -> Connection:
        """A connection with our settings. Whoever calls this closes it."""
        connection = await self._connect_plainly()
        try:
            await connection.execute(self._settings)
        except BaseException:
            connection.terminate()
            raise
        return connection

    async def rows(self, sql: str, *values: object) -> list[Row]:
        return list(map(tuple, await self.fetch(sql, *values)))

    async def fetch(self, sql: str, *values: object) -> list[Any]:
        """One statement, which may write. It holds no lock while it waits for this process."""
        async with self._connection() as connection:
            records: list[Any] = await connection.fetch(sql, *values)
        return records

    async def write(self, *statements: Statement) -> None:
        """If the connection ends during a commit, nobody knows whether the change was made.

        So each write leaves a receipt, and one that is in doubt is repeated until the database
        either takes it or shows the receipt.
        """
        async with self._writing:
            self._writes += 1
            in_doubt = False
            while True:
                try:
                    async with self._connection() as db, db.transaction():
                        if await db.fetchval(_LEAVE_RECEIPT, self._writer, self._writes):
                            in_doubt = False
                            for statement in statements:
                                await db.execute(*statement)
                        in_doubt = True
                    return
                except StoreUnavailable:
                    if not in_doubt or self._pool.is_closing():
                        raise
                await asyncio.sleep(0.5)

    async def back_up(self, path: Path, schema: Schema | None = None) -> None:
        """`schema` is that of the copy, if SQLite needs another. Its columns must all be here."""
        copy = await asyncio.to_thread(SqliteDatabase.open, path, schema or self._schema)
        try:
            async with self._connection() as db, db.transaction(isolation="repeatable_read"):
                await db.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                listed = "SELECT name FROM sqlite_master WHERE type = 'table'"
                for (table,) in copy.read(f"{listed} AND name NOT LIKE 'sqlite%'"):
                    await _copy_table(db, copy, table)
        finally:
            await copy.close()

    async def scrub(self) -> None:
        listed = "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = $1"
        with store_errors():
            connection = await self.connect()
            try:
                await connection.execute("SET statement_timeout = 0; SET lock_timeout = '1min'")
                for (table,) in await connection.fetch(listed, self._schema.name):
                    await connection.execute(f"VACUUM FULL {table}", timeout=_A_DAY)
            finally:
                connection.terminate()

    async def close(self) -> None:
        self._pool.terminate()

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Connection]:
        with store_errors():
            connection = await self._pool.acquire(timeout=self.seconds)
            try:
                yield connection
            except TimeoutError:  # the database is silent, and would not answer a cancellation
                connection.terminate()
                await self._pool.expire_connections()  # the others are probably lost too
                raise
            finally:
                await self._pool.release(connection)

    async def _connect_plainly(self, **more: Any) -> Connection:
        try:
            return await asyncpg.connect(**self._arguments, command_timeout=self.seconds, **more)
        except asyncpg.ClientConfigurationError as error:
            raise StoreError(_one_line(error)) from None
        except OSError:  # a refused certificate is a ValueError too
            raise
        except ValueError:  # its text may quote a piece of the password
            raise address.malformed() from None

    async def _refuse_shared_sessions(self) -> None:
        """Behind a pooler that lends its sessions by the transaction, we would miss notifications
        and leave our settings to other programs. Such a pooler moves or shares a session."""
        connections, sessions = [], set()
        try:
            for _ in range(2):
                connections.append(await self._connect_plainly(statement_cache_size=0))
            for connection in connections * 3:
                async with connection.transaction():
                    sessions.add((connection, await connection.fetchval("SELECT pg_backend_pid()")))
        finally:
            for connection in connections:
                connection.terminate()
        if len(sessions) != 2 or len({session for _, session in sessions}) != 2:
            raise StoreError(
                "it is behind a pooler in transaction mode, such as PgBouncer's:"
                " connect directly, or through a pool in session mode"
            )


@contextmanager
def store_errors() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise StoreUnavailable("it did not answer in time") from error
    except _PASSING as error:
        raise StoreUnavailable(_one_line(error)) from error
    except asyncpg.PostgresError as error:
        raise StoreError(_one_line(error)) from error


async def _keep_settings(connection: Connection) -> None:
    """The pool would otherwise undo our settings after each statement."""


async def _prepare(db: Connection, schema: Schema, admit: Admit | None, migrate: bool) -> None:
    """Migrates all the way or not at all. Of several that start at once, one does the work."""
    async with db.transaction():
        await db.execute(_NO_LIMITS)
        await db.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK, timeout=_A_DAY)
        version = await _version_of(db, schema)
        if admit is not None:
            await admit(db, version)
        scripts = schema.scripts_after(version)
        if not migrate:
            if scripts:
                raise StoreError("it holds no matches, or has not been migrated: serve it once")
            return
        # IF NOT EXISTS would ask for the right to create a schema even when an admin has made it.
        if not await db.fetch("SELECT FROM pg_namespace WHERE nspname = $1", schema.name):
            await db.execute(f"CREATE SCHEMA {schema.name}")
        if not await db.fetchval("SELECT to_regclass('receipts')"):
            scripts.append(_RECEIPTS)
        for script in scripts:
            await db.execute(script, timeout=_A_DAY)


async def _version_of(db: Connection, schema: Schema) -> int:
    if not await db.fetch("SELECT FROM pg_tables WHERE schemaname = $1", schema.name):
        return 0
    try:
        found = await db.fetchval(schema.read_version)
    except (asyncpg.UndefinedTableError, asyncpg.UndefinedColumnError):
        found = None
    return schema.checked_version(found)


async def _copy_table(source: Connection, copy: SqliteDatabase, table: str) -> None:
    columns = [name for (name,) in copy.read("SELECT name FROM pragma_table_info(?)", table)]
    insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
    await copy.write((f"DELETE FROM {table}",))  # a migration may have put rows there
    cursor = await source.cursor(f"SELECT {', '.join(columns)} FROM {table}")
    batch: list[Statement] = []
    size = 0
    while records := await cursor.fetch(20):  # few, since a row may hold a whole archive
        batch += [(insert, *record) for record in records]
        size += sum(len(v) if isinstance(v, bytes) else 8 for record in records for v in record)
        if size > _COPIED_BYTES:
            await copy.write(*batch)
            batch, size = [], 0
    await copy.write(*batch)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__
