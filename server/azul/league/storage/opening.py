"""Opens a league's tables, and makes sure that they are this folder's."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.util import find_spec

from azul.league.errors import LeagueError
from azul.league.folder import LeagueFolder
from azul.league.storage.database import LeagueDatabase, insert, read_fact, write_fact
from azul.league.storage.sqlite import SqliteTables


@asynccontextmanager
async def open_tables(
    folder: LeagueFolder, url: str | None, writer: str
) -> AsyncIterator[LeagueDatabase]:
    """With a `url`, the tables are in PostgreSQL. `writer` names the kind of process."""
    identity = folder.identity
    async with AsyncExitStack() as stack:
        local: LeagueDatabase = SqliteTables(folder.database)
        stack.push_async_callback(local.close)
        await local.migrate()
        database = local
        if url:
            database = _postgres(url, writer)
            stack.push_async_callback(database.close)
            await database.migrate()
        elif await read_fact(local, "moved"):
            raise LeagueError("this league keeps its data in PostgreSQL: give --database")

        owner = await read_fact(database, "identity")
        if owner and owner != identity:
            raise LeagueError(
                f"the database holds another league than {folder.path}, or private/secret was"
                " replaced: each league needs its own database"
            )
        if not owner and url:
            await _move(local, database, identity)
        elif not owner:
            await local.write(write_fact("identity", identity))
        if url:
            await local.write(write_fact("moved", "yes"))
        yield database


def _postgres(url: str, writer: str) -> LeagueDatabase:
    if find_spec("asyncpg") is None:
        raise LeagueError(
            "--database needs the postgres extra: in the azul-arena checkout,"
            " run pip install '.[postgres]'"
        )
    from azul.league.storage.postgres import PostgresTables

    return PostgresTables(url, writer)


async def _move(local: LeagueDatabase, database: LeagueDatabase, identity: str) -> None:
    """People may be invited before the league is first served, and their links must hold."""
    if await read_fact(local, "moved"):
        raise LeagueError("this league keeps its data in another database than this empty one")
    if await local.rows("SELECT 1 FROM league_versions WHERE hash <> '' LIMIT 1"):
        raise LeagueError("this league has versions in SQLite already: leave out --database")
    entrants = await local.rows("SELECT * FROM league_entrants WHERE NOT boss")
    members = await local.rows("SELECT * FROM league_members")
    await database.write(
        *(insert("league_entrants", *row[:3], False, row[4]) for row in entrants),
        *(insert("league_members", *row) for row in members),
        write_fact("identity", identity),
    )
