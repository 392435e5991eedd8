"""`azul export`."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click

from azul.cli.shared.options import json_option, notice, user_errors
from azul.match import Match, record_text
from azul.store import Store, StoreError, stored_match


@click.command(epilog="Example: azul export --data ./matches --out games.txt")
@click.argument("match_ids", nargs=-1, metavar="[MATCH_ID]...")
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    default="azul-data",
    envvar="AZUL_DATA",
    metavar="DIR",
    show_default=True,
    help="The server's data folder.",
)
@click.option(
    "--out", type=click.Path(allow_dash=True), default="-", metavar="FILE", help="Write here."
)
@click.option("--finished", is_flag=True, help="Leave out matches that are not over.")
@json_option
def command(
    match_ids: tuple[str, ...], data: Path, out: str, finished: bool, as_json: bool
) -> None:
    """Write stored matches as records: those named, or all that have begun, oldest first.

    Private matches are included. The server may be running. A record holds its secret only if the
    match is over.
    """
    failed = False
    with user_errors(StoreError), closing(Store.read(data)) as store:
        if Path(out).resolve().parent == data.resolve() and Path(out).name.startswith("azul.sql"):
            raise click.UsageError("--out names the database itself")
        for match_id in match_ids:
            if store.match(match_id) is None:
                raise StoreError(f"{data} holds no match {match_id}")
        with click.open_file(out, "w", encoding="utf-8") as file:
            for match_id in match_ids or _all_ids(store):
                try:
                    match = _read(store, match_id)
                except StoreError as error:
                    notice(f"left out {match_id}: {error}")
                    failed = True
                    continue
                if match and (match.result if finished else match.started or match_ids):
                    click.echo(_text(match_id, match, as_json), file)
    if failed:
        raise SystemExit(1)


def _all_ids(store: Store) -> Iterator[str]:
    key = 0
    while page := store.ids(key, 1000):  # in short reads, which let the server checkpoint
        key = page[-1][0]
        yield from (match_id for _, match_id in page)


def _read(store: Store, match_id: str) -> Match | None:
    store.begin()
    try:
        found = store.match(match_id)
        return stored_match(found[1], store.log(found[0])) if found else None
    finally:
        store.rollback()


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
