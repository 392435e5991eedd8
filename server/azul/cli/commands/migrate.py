"""`azul migrate`."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

import click

from azul.cli.shared.options import json_option, notice, print_json, user_errors
from azul.cli.shared.storage import data_option, database_option
from azul.service.upkeep.moving import move
from azul.store import StoreError, StoreUnavailable
from azul.store.matches import all_ids
from azul.store.opening import open_postgres
from azul.store.sqlite.store import SqliteStore


@click.command(
    epilog="Example: azul migrate --data ./matches --database postgresql://localhost/azul"
)
@data_option
@database_option("The PostgreSQL database to move the matches to.", required=True)
@json_option
def command(data: Path, database: str, as_json: bool) -> None:
    """Copy every match of a data folder into PostgreSQL, with its tokens and its clock.

    Stop the folder's server first. The folder is left as it is. If this is interrupted, run it
    again: it goes on with the matches that are still missing.
    """
    with user_errors(StoreError):
        counts = asyncio.run(_migrate(data, database))
    kinds = ("moved", "there already", "left out")
    if as_json:
        print_json({kind.replace(" ", "_"): counts[kind] for kind in kinds})
    else:
        click.echo(", ".join(f"{counts[kind]} {kind}" for kind in kinds))
    if counts["left out"]:
        raise SystemExit(1)


async def _migrate(data: Path, database: str) -> Counter[str]:
    counts = Counter[str]()
    async with AsyncExitStack() as stack:
        source = SqliteStore.read(data, alone=True)
        stack.push_async_callback(source.close)
        target = await open_postgres(database, source.kind(data))
        stack.push_async_callback(target.close)
        deleted = await target.deleted_ids()  # a second run must not bring these back
        for match_id in await source.deleted_ids() - deleted:  # it was served after a first run
            if copy := await target.load(match_id):
                await target.delete(copy.key)
        async for match_id in all_ids(source):
            try:
                stored = None if match_id in deleted else await source.load(match_id)
                if stored is not None:
                    counts[await move(stored, source.play_time(), target)] += 1
            except StoreUnavailable as error:
                raise StoreError(f"lost the database ({error}): run this again") from None
            except StoreError as error:
                notice(f"left out {match_id}: {error}")
                counts["left out"] += 1
    return counts
