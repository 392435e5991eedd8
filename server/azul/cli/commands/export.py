"""`azul export`."""

import asyncio
import json
from pathlib import Path
from typing import IO

import click

from azul.cli.shared.options import json_option, notice, user_errors
from azul.cli.shared.records import whole_or_not_at_all
from azul.cli.shared.storage import chosen_storage, data_option, database_option
from azul.match import Match, record_text
from azul.store import Store, StoreError, StoreUnavailable, stored_match
from azul.store.matches import all_ids
from azul.store.opening import open_store


@click.command(epilog="Example: azul export --data ./matches --out games.txt")
@click.argument("match_ids", nargs=-1, metavar="[MATCH_ID]...")
@data_option
@database_option("Read this PostgreSQL database, in place of a folder.")
@click.option(
    "--out", type=click.Path(allow_dash=True), default="-", metavar="FILE", help="Write here."
)
@click.option("--finished", is_flag=True, help="Leave out matches that are not over.")
@json_option
def command(
    match_ids: tuple[str, ...], data: Path, database: str, out: str, finished: bool, as_json: bool
) -> None:
    """Write stored matches as records: those named, or all that have begun, oldest first.

    Private matches are included. The server may be running. A record holds its secret only if the
    match is over.
    """
    from_database = chosen_storage("data", "database") == "database"
    if Path(out).resolve().parent == data.resolve() and Path(out).name.startswith("azul.sql"):
        raise click.UsageError("--out names the database itself")

    async def export() -> bool:
        store = await open_store(database if from_database else data, None)
        try:
            for match_id in match_ids:
                if await store.load(match_id) is None:
                    place = "the database" if from_database else data
                    raise StoreError(f"{place} holds no match {match_id}")
            with whole_or_not_at_all(out) as file:
                return await _write(store, match_ids, file, finished, as_json)
        finally:
            await store.close()

    with user_errors(StoreError):
        if not asyncio.run(export()):
            raise SystemExit(1)


async def _write(
    store: Store, named: tuple[str, ...], file: IO[bytes], finished: bool, as_json: bool
) -> bool:
    """Returns whether every match could be read."""
    complete = True
    for match_id in named or [match_id async for match_id in all_ids(store)]:
        try:
            stored = await store.load(match_id)
            match = stored_match(stored.row, stored.log) if stored else None
        except StoreUnavailable:
            raise
        except StoreError as error:
            notice(f"left out {match_id}: {error}")
            complete = False
            continue
        if match and (match.result if finished else match.started or named):
            file.write(f"{_text(match_id, match, as_json)}\n".encode())
    return complete


def _text(match_id: str, match: Match, as_json: bool) -> str:
    result = match.result
    record = record_text(match, with_secret=result is not None)
    if not as_json:
        return f"# match {match_id}: {result.ending if result else 'unfinished'}\n{record}"
    return json.dumps(
        {
            "id": match_id,
            "players": match.names,
            "scores": match.game.scores,
            "winners": result.winners if result else [],
            "ending": result.ending if result else None,
            "record": record,
        }
    )
