"""Creates and migrates the schema `azul`. Its version is how many of the files 1.sql, 2.sql and so
on it has had. Never edit one that was released: add the next.

Servers of the release before go on running during an upgrade, so a migration may only add.
"""

from importlib.resources import files
from typing import Any

import asyncpg

from azul.store.protocol import StoreError

MIGRATIONS = [files(__package__).joinpath(f"{n}.sql").read_text("utf-8") for n in (1,)]

_MIGRATION_LOCK = 0x417A756C_0001  # "Azul", and a number for each of our advisory locks
_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'azul'"


async def migrate(connection: "asyncpg.Connection[Any]") -> None:
    """All the way or not at all. Of several servers that start at once, one does the work."""
    async with connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK)
        due = MIGRATIONS[await version_of(connection) :]
        if not due:
            return
        # IF NOT EXISTS would ask for the right to create a schema even when an admin has made it.
        if not await connection.fetch("SELECT FROM pg_namespace WHERE nspname = 'azul'"):
            await connection.execute("CREATE SCHEMA azul")
        for migration in due:
            await connection.execute(migration)
        await connection.execute("UPDATE schema_version SET version = $1", len(MIGRATIONS))


async def version_of(connection: "asyncpg.Connection[Any]") -> int:
    """0 if there is no schema yet. Raises `StoreError` for one that we must not touch."""
    tables = [name for (name,) in await connection.fetch(_TABLES)]
    if not tables:
        return 0
    if "schema_version" not in tables:
        raise StoreError("its schema `azul` holds another program's tables")
    version: int = await connection.fetchval("SELECT version FROM azul.schema_version")
    if version > len(MIGRATIONS):
        raise StoreError(
            f"it was written by a newer Azul Arena: its schema has version {version},"
            f" and this one knows {len(MIGRATIONS)}"
        )
    return version
