"""What the league asks of a database. Its SQL is the part that SQLite and PostgreSQL share."""

from typing import Any, Protocol

Row = tuple[Any, ...]
# A statement whose parameters are $1, $2 and so on, followed by their values.
Statement = tuple[Any, ...]


class LeagueDatabase(Protocol):
    """Each method raises `StorageError` if the database can't be used."""

    async def rows(self, query: str, *values: object) -> list[Row]: ...

    async def write(self, *statements: Statement) -> None:
        """Runs all the statements or none of them. If it raises, it has run none."""

    async def migrate(self) -> None:
        """Brings the tables to this release's format, also when two processes try at once."""

    async def close(self) -> None: ...


async def read_fact(database: LeagueDatabase, name: str) -> str:
    """A fact is a named text. One that was never written is empty."""
    found = await database.rows("SELECT value FROM league_facts WHERE name = $1", name)
    return str(found[0][0]) if found else ""


def write_fact(name: str, value: object) -> Statement:
    upsert = "ON CONFLICT (name) DO UPDATE SET value = excluded.value"
    return f"INSERT INTO league_facts VALUES ($1, $2) {upsert}", name, str(value)


def insert(table: str, *values: object) -> Statement:
    places = ", ".join(f"${number + 1}" for number in range(len(values)))
    return f"INSERT INTO {table} VALUES ({places})", *values
