"""Opening, writing and backing up any tables, in SQLite and in PostgreSQL."""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing

import pytest

from azul.store import StoreError
from azul.store.database import Schema, open_database

FIRST = """
    CREATE TABLE facts (version TEXT);  -- a comment; with a semicolon
    INSERT INTO facts VALUES ('0');
    CREATE TABLE notes (id BIGINT PRIMARY KEY, data BYTEA)
"""
SECOND = "ALTER TABLE notes ADD COLUMN good BOOLEAN"


def schema(*migrations):
    return Schema(
        "ours", migrations, "SELECT version FROM facts", "UPDATE facts SET version = '{}'"
    )


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def place(request, tmp_path):
    is_sqlite = request.param == "sqlite"
    return tmp_path / "ours.sqlite3" if is_sqlite else request.getfixturevalue("database_url")


@asynccontextmanager
async def opened(place, *migrations):
    database = await open_database(place, schema(*migrations or [FIRST]))
    try:
        yield database
    finally:
        await database.close()


def note(number, data=b""):
    return "INSERT INTO notes (id, data) VALUES ($1, $2)", number, data


def test_a_write_is_made_whole_or_not_at_all(place):
    async def test():
        async with opened(place) as database:
            await database.write(note(1, b"a"), note(2, b"b"))
            with pytest.raises(StoreError):
                await database.write(note(3), note(1))
            await database.write(note(4))
            return await database.rows("SELECT * FROM notes WHERE id > $1 ORDER BY id", 1)

    assert asyncio.run(test()) == [(2, b"b"), (4, b"")]


def test_several_may_migrate_at_once_and_an_older_release_then_refuses(place):
    async def migrate():
        async with opened(place, FIRST, SECOND) as database:
            return await database.rows("SELECT id, good FROM notes")

    async def test():
        async with opened(place) as database:
            await database.write(note(1))
        with pytest.raises(StoreError, match="no_such_table"):
            await open_database(place, schema(FIRST, SECOND, "DROP TABLE no_such_table"))
        assert await asyncio.gather(*(migrate() for _ in range(3))) == [[(1, None)]] * 3
        with pytest.raises(StoreError, match="newer Azul Arena"):
            await open_database(place, schema(FIRST))

    asyncio.run(test())


def test_a_backup_shows_one_moment_while_writes_go_on(place, tmp_path):
    async def test():
        async with opened(place) as database:
            await database.write(*(note(n, bytes(100_000)) for n in range(100)))
            backing_up = asyncio.create_task(database.back_up(tmp_path / "copy"))
            for number in range(100, 10_000, 2):
                await database.write(note(number), note(number + 1))
                if backing_up.done():
                    break
            await backing_up
        async with opened(tmp_path / "copy") as copy:
            return await copy.rows("SELECT id FROM notes ORDER BY id")

    ids = [number for (number,) in asyncio.run(test())]
    assert ids == list(range(len(ids))) and len(ids) >= 100 and len(ids) % 2 == 0


def test_scrubbing_takes_deleted_data_out_of_the_files(tmp_path):
    async def test():
        async with opened(tmp_path / "db") as database:
            with closing(sqlite3.connect(tmp_path / "db", isolation_level=None)) as careless:
                careless.execute("PRAGMA secure_delete = off")
                careless.execute("INSERT INTO notes VALUES (1, ?)", [b"Ada Lovelace" * 1000])
                careless.execute("DELETE FROM notes")
            await database.scrub()
            assert not any(b"Lovelace" in file.read_bytes() for file in tmp_path.iterdir())

    asyncio.run(test())
