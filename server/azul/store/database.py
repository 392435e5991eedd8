"""The one way to open and migrate a database: an SQLite file, or a schema in PostgreSQL.

The matches and a league's tables each describe themselves with a `Schema`.
"""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from azul.extras import missing_extra
from azul.store.protocol import StoreError

Row = tuple[Any, ...]
# Its text, whose parameters are written $1, $2 and so on, followed by their values.
Statement = tuple[Any, ...]


class Schema(NamedTuple):
    """A stored format. Its version is how many of the migrations it has had.

    Never edit a migration that was released: add the next.
    """

    name: str  # of the schema in PostgreSQL
    migrations: Sequence[str]
    read_version: str  # a query that fails or finds nothing among another program's tables
    write_version: str  # with {} for the number
    patience: float = 60.0  # the seconds that a statement may run, or wait for a lock
    settings: str = ""  # statements for each new connection to PostgreSQL

    def checked_version(self, found: object) -> int:
        """Takes what `read_version` gave for a database that has tables."""
        if not str(found).isdigit():
            raise StoreError("it holds another program's tables")
        version = int(str(found))
        if version > len(self.migrations):
            raise StoreError(
                f"it was written by a newer Azul Arena: its schema has version {version},"
                f" and this one knows {len(self.migrations)}"
            )
        return version

    def scripts_after(self, version: int) -> list[str]:
        due = self.migrations[version:]
        return [*due, self.write_version.format(len(self.migrations))] if due else []


class Database(Protocol):
    """Every method can raise `StoreError`. None holds up the event loop."""

    async def rows(self, sql: str, *values: object) -> list[Row]: ...

    async def write(self, *statements: Statement) -> None:
        """Runs all the statements and flushes them to the disk. If it raises, it has run none."""

    async def back_up(self, path: Path) -> None:
        """Writes the tables as they are at one moment to a new SQLite file. Writers go on."""

    async def scrub(self) -> None:
        """Rewrites the tables' files, so that they no longer hold what was deleted."""

    async def close(self) -> None: ...


async def open_database(place: Path | str, schema: Schema) -> Database:
    """Opens an SQLite file or a PostgreSQL URL, and creates or migrates the tables.

    Several processes may do so at once. A newer, damaged or foreign database is left as it is.
    """
    if isinstance(place, Path):
        from azul.store.sqlite.database import SqliteDatabase

        return await asyncio.to_thread(SqliteDatabase.open, place, schema)
    require_asyncpg()
    from azul.store.postgres.database import PostgresDatabase

    return await PostgresDatabase.open(place, schema)


def require_asyncpg() -> None:
    if problem := missing_extra("postgres", "asyncpg"):
        raise StoreError(f"--database: {problem}")
