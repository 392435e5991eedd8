"""The league's tables in an SQLite file."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from azul.league.errors import StorageError
from azul.league.storage import schema
from azul.league.storage.database import Row, Statement

_Result = TypeVar("_Result")
_BUSY_SECONDS = 10  # `azul league invite` may write while the server runs


class _Connection:
    """A connection with a thread of its own, so that the event loop never waits for the disk."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "league-sqlite")
        self._open: sqlite3.Connection | None = None

    async def run(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        try:
            return await asyncio.wrap_future(self._thread.submit(lambda: work(self._connected())))
        except sqlite3.Error as error:
            raise StorageError(f"{self._path}: {error}") from None

    async def close(self) -> None:
        if self._open is not None:
            await self.run(sqlite3.Connection.close)
        self._thread.shutdown()

    def _connected(self) -> sqlite3.Connection:
        if self._open is None:
            connection = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)
            connection.execute("PRAGMA journal_mode = WAL")
            self._open = connection
        return self._open


class SqliteTables:
    """Reads have their own connection, so that they don't wait behind a large archive."""

    def __init__(self, path: Path) -> None:
        self._reader, self._writer = _Connection(path), _Connection(path)

    async def rows(self, query: str, *values: object) -> list[Row]:
        return await self._reader.run(lambda db: db.execute(_spelled(query), values).fetchall())

    async def write(self, *statements: Statement) -> None:
        def work(db: sqlite3.Connection) -> None:
            with db:
                db.execute("BEGIN IMMEDIATE")
                for statement, *values in statements:
                    db.execute(_spelled(statement), values)

        await self._writer.run(work)

    async def migrate(self) -> None:
        def work(db: sqlite3.Connection) -> None:
            with db:
                db.execute("BEGIN IMMEDIATE")
                db.execute(schema.FACTS)
                found = db.execute(schema.READ_FORMAT).fetchone()
                for statement in schema.migrations_after(int(found[0]) if found else 0):
                    db.execute(statement)

        await self._writer.run(work)

    async def close(self) -> None:
        await self._reader.close()
        await self._writer.close()


def _spelled(statement: str) -> str:
    """SQLite numbers its parameters as ?1, ?2 and so on."""
    return statement.replace("$", "?")
