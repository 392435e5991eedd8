"""Statements that all of the league's parts use. Their SQL suits SQLite and PostgreSQL alike."""

from azul.store.database import Database as LeagueDatabase
from azul.store.database import Statement

__all__ = ["LeagueDatabase", "Statement", "insert", "read_fact", "write_fact"]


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
