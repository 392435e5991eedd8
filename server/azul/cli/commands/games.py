"""`azul games`: downloads an entrant's games from a league, with what its bot printed in them."""

import csv
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from azul.arena.results.standings import inert
from azul.cli.shared.league_link import Connection, connection_options
from azul.cli.shared.options import json_option, notice, print_json
from azul.games.thoughts import Thought, log_lines
from azul.rules import Record
from azul.text import legible
from azul.v1 import league_pb2 as pb

_RECORDS, _INDEX, _LOGS = "games.azul", "league-games.csv", "logs"
_COLUMNS = "game time kind version result score rivals rivals_scores forfeit voided_for match_id"
_RESULTS = ("win", "draw", "loss", "forfeit")
_PAGE = 1000


@click.command("games", epilog="Example: azul games --league YOUR_LINK --result loss --out losses")
@connection_options
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="A new folder, or one that this command wrote before.",
)
@click.option("--rival", default="", metavar="NAME", help="Only the games against this rival.")
@click.option("--result", type=click.Choice(_RESULTS), help="Only those; a forfeit is a loss too.")
@click.option("--version", type=click.IntRange(1, 2**30), metavar="N", help="Only this version's.")
@click.option("--last", type=click.IntRange(1, 2**30), metavar="N", help="Only the newest N.")
@click.option("--for", "entrant", default="", metavar="ENTRANT", help="For staff: whose games.")
@json_option
def command(
    league: Connection,
    token: str,
    out: Path,
    rival: str,
    result: str | None,
    version: int | None,
    last: int | None,
    entrant: str,
    as_json: bool,
) -> None:
    """Download your games from a league, with what your bot printed and noted in them.

    It writes the records to games.azul, oldest first, a row for each to league-games.csv, and the
    log of game N to logs/N.jsonl.
    """
    if not (out / _INDEX).exists() and any((out / name).exists() for name in (_RECORDS, _LOGS)):
        raise click.UsageError(legible(f"{out} holds other games or logs: choose another folder."))
    if not entrant and not league.ask(pb.GetLeagueRequest()).entrant:
        raise click.UsageError("This is no entrant's link: say whose games with --for.")
    entrant = league.ask(pb.GetEntrantRequest(entrant=entrant)).name
    wanted = pb.GameResult.Value(f"GAME_RESULT_{(result or 'unspecified').upper()}")
    request = pb.ListGamesRequest(entrant=entrant, rival=rival, result=wanted, version=version or 0)
    games = list(islice(_newest_first(league, request), last))[::-1]
    notice(f"downloading {len(games):,} games")

    # What the folder held stays until all has come.
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out) as draft:
        _download(league, games, entrant, Path(draft))
        if (out / _LOGS).exists():
            shutil.rmtree(out / _LOGS)
        for name in (_INDEX, _RECORDS, _LOGS):
            Path(draft, name).replace(out / name)
    if as_json:
        paths = {"records": _RECORDS, "index": _INDEX, "logs": _LOGS}
        print_json({"games": len(games)} | {key: str(out / name) for key, name in paths.items()})
    else:
        click.echo(legible(f"{out / _RECORDS} has {len(games):,} games, which {_INDEX} lists."))


def _newest_first(league: Connection, request: pb.ListGamesRequest) -> Iterator[pb.LeagueGame]:
    request.page_size = _PAGE
    while True:
        page: pb.ListGamesResponse = league.ask(request)
        yield from page.games
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token


def _download(league: Connection, games: list[pb.LeagueGame], entrant: str, folder: Path) -> None:
    (folder / _LOGS).mkdir()
    with (
        (folder / _RECORDS).open("w", encoding="utf-8", newline="") as records,
        (folder / _INDEX).open("w", encoding="utf-8-sig", newline="") as index,
    ):
        rows = csv.writer(index)
        rows.writerow(_COLUMNS.split())
        for number, game in enumerate(games, 1):
            record = league.ask(pb.GetGameRequest(match_id=game.match_id, record_only=True)).record
            records.write(f"{record.strip()}\n\n")
            logs = league.ask(pb.GetGameLogRequest(match_id=game.match_id)).logs
            logs = [log for log in logs if game.seats[log.seat].name == entrant]
            lines = "".join(log_lines(_thoughts(logs), Record.parse(record)))
            (folder / _LOGS / f"{number}.jsonl").write_bytes(lines.encode())
            rows.writerow([number, *_row(game, entrant, logs)])


def _thoughts(logs: list[pb.SeatLog]) -> list[Thought]:
    thoughts = [
        Thought(log.seat, m.turn, m.value if m.HasField("value") else None, m.note, m.stderr)
        for log in logs
        for m in log.moves
    ]
    return sorted(thoughts, key=lambda thought: thought.turn)


def _row(game: pb.LeagueGame, entrant: str, logs: list[pb.SeatLog]) -> list[object]:
    own = next(seat for seat in game.seats if seat.name == entrant)
    rivals = [seat for seat in game.seats if seat is not own]
    return [
        game.time.ToDatetime().isoformat(timespec="seconds") + "Z",
        pb.GameKind.Name(game.kind).removeprefix("GAME_KIND_").lower(),
        own.version,
        pb.GameResult.Name(own.result).removeprefix("GAME_RESULT_").lower(),
        own.score,
        inert("; ".join(seat.name for seat in rivals)),
        "; ".join(str(seat.score) for seat in rivals),
        inert("; ".join(log.forfeit.problem for log in logs if log.HasField("forfeit"))),
        inert(game.voided_for),
        game.match_id,
    ]
