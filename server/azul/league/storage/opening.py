"""Opens a league's tables, and makes sure that they are this folder's."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from azul.league.errors import LeagueError
from azul.league.folder import LeagueFolder
from azul.league.storage.database import LeagueDatabase, insert, read_fact, write_fact
from azul.league.storage.schema import SCHEMA
from azul.store.database import open_database
from azul.store.opening import open_store

ENTRANTS_VERSIONS = """
    SELECT 1 FROM league_versions v JOIN league_entrants e ON e.id = v.entrant
    WHERE NOT e.boss LIMIT 1"""
# What a league can hold before it is first served, beside its entrants.
_PEOPLE = ("members", "memberships", "assistants", "actions", "announcements")


@asynccontextmanager
async def open_tables(folder: LeagueFolder, url: str | None) -> AsyncIterator[LeagueDatabase]:
    """With a `url`, the tables are in PostgreSQL."""
    identity = folder.identity
    async with AsyncExitStack() as stack:
        database = local = await open_database(folder.database, SCHEMA)
        stack.push_async_callback(local.close)
        if url:
            await (await open_store(url, "league")).close()  # refuses an app's or a test's database
            database = await open_database(url, SCHEMA)
            stack.push_async_callback(database.close)
        elif await read_fact(local, "moved"):
            raise LeagueError("this league keeps its data in PostgreSQL: give --database")

        owner = await read_fact(database, "identity")
        if owner and owner != identity:
            raise LeagueError(
                f"the database holds another league than {folder.path}, or private/secret was"
                " replaced: each league needs its own database"
            )
        if url and await local.rows(ENTRANTS_VERSIONS):
            raise LeagueError("this league has versions in SQLite already: leave out --database")
        if not owner and url:
            await _move(local, database, identity)
        elif not owner:
            await local.write(write_fact("identity", identity))
        if url:
            await _leave(local)
        yield database


async def _move(local: LeagueDatabase, database: LeagueDatabase, identity: str) -> None:
    """People may be invited before the league is first served, and their links must hold."""
    if await read_fact(local, "moved"):
        raise LeagueError("this league keeps its data in another database than this empty one")
    columns = "id, name, folded_name, disqualified_for, alias, extended_until, forgotten"
    entrants = await local.rows(f"SELECT {columns} FROM league_entrants WHERE NOT boss")
    rows = [
        insert("league_entrants", id_, name, folded, False, why, alias, until, bool(forgotten))
        for id_, name, folded, why, alias, until, forgotten in entrants
    ]
    for table in (f"league_{name}" for name in _PEOPLE):
        rows += [insert(table, *row) for row in await local.rows(f"SELECT * FROM {table}")]
    rows += [write_fact(name, await read_fact(local, name)) for name in ("paused", "closed")]
    await database.write(*rows, write_fact("identity", identity))


async def _leave(local: LeagueDatabase) -> None:
    """No name may stay behind in the file, where forgetting a person would not reach it."""
    if await local.rows("SELECT 1 FROM league_entrants") or not await read_fact(local, "moved"):
        emptied = [(f"DELETE FROM league_{name}",) for name in ("entrants", *_PEOPLE)]
        await local.write(*emptied, write_fact("moved", "yes"))
        await local.scrub()
