"""The subcommands of `azul league` that give orders to its running server."""

import secrets
import sys
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from azul.cli.shared.league_client import POLL_SECONDS, LeagueClient, explained
from azul.cli.shared.options import json_option, notice, print_json, user_errors
from azul.league.errors import LeagueError
from azul.league.folder import LeagueFolder
from azul.v1 import league_pb2 as pb
from azul_client import AzulError

COMMANDS: list[click.Command] = []

folder_argument = click.argument(
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    callback=lambda _context, _parameter, path: LeagueFolder(path),
)


def _order(function: Callable[..., None]) -> click.Command:
    """Makes a subcommand, whose function takes the folder and a client of its server."""

    @click.option("--server", metavar="HOST:PORT", help="The server, by its certificate's name.")
    @click.option("--tls-ca", metavar="FILE", help="With TLS, trust this certificate.")
    @wraps(function)
    def connected(
        folder: LeagueFolder, server: str | None, tls_ca: str | None, **rest: Any
    ) -> None:
        with user_errors(LeagueError):
            token, serving = folder.organizer_token, folder.addresses()
            if not (server or serving):
                raise LeagueError("the league is not running: start it with `azul league serve`")
            tls = tls_ca or serving.get("tls", False)
            try:
                with LeagueClient(server or serving["grpc"], api_key=token, tls=tls) as client:
                    function(folder, client, **rest)
            except AzulError as error:
                raise explained(error) from None

    COMMANDS.append(click.command()(connected))
    return COMMANDS[-1]


@_order
@folder_argument
def pause(_: LeagueFolder, client: LeagueClient) -> None:
    """Start no more games. Versions are still taken and checked."""
    client.ask(pb.UpdateLeagueRequest(paused=True))


@_order
@folder_argument
def resume(_: LeagueFolder, client: LeagueClient) -> None:
    """Go on with the games after a pause."""
    client.ask(pb.UpdateLeagueRequest(paused=False))


@_order
@click.option("--undo", is_flag=True, help="Open them again.")
@folder_argument
def close(_: LeagueFolder, client: LeagueClient, undo: bool) -> None:
    """Close submissions now, ahead of any deadline."""
    client.ask(pb.UpdateLeagueRequest(closed=not undo))


@_order
@folder_argument
@click.argument("entrant")
@click.option("--reason", default="", help="For the entrant to read.")
@click.option("--undo", is_flag=True, help="Put the entrant back.")
def disqualify(
    _: LeagueFolder, client: LeagueClient, entrant: str, reason: str, undo: bool
) -> None:
    """Take an entrant off the ladder."""
    client.ask(pb.DisqualifyRequest(entrant=entrant, reason=reason, undo=undo))


@_order
@folder_argument
@click.argument("person")
@click.option("--revoke", is_flag=True, help="Give the person no new link.")
def renew(folder: LeagueFolder, client: LeagueClient, person: str, revoke: bool) -> None:
    """Give a person, by name or email, a new link. The old one stops working."""
    entries, wanted = client.ask(pb.GetOverviewRequest()).entries, person.strip().casefold()
    members = [member for entry in entries for member in entry.members]
    found = [m for m in members if wanted in (m.name.casefold(), m.email.casefold())]
    if len(found) != 1:
        raise LeagueError(f"{len(found)} people have the name or email {person}")
    reply = client.ask(pb.ReplaceTokenRequest(member_id=found[0].id, revoke=revoke))
    if not revoke:
        click.echo(folder.link(reply.member.token))


@_order
@folder_argument
@click.option("--best", type=click.IntRange(2, 1000), metavar="N", help="Only the top N entrants.")
@click.option("--games", type=click.IntRange(1, 10**8), metavar="N", help="The total (100 each).")
@json_option
def final(
    folder: LeagueFolder, client: LeagueClient, best: int | None, games: int | None, as_json: bool
) -> None:
    """Play the final, once submissions are closed, and print its standings.

    The final is a round robin of the active versions, in DIR/final. The server plays on if this
    command is interrupted, and the same command follows it again.
    """
    client.ask(pb.StartFinalRequest(best=best or 0, games=games or 0))
    result = client.ask(pb.GetFinalRequest())
    while not result.secret_hash:
        time.sleep(POLL_SECONDS)
        result = client.ask(pb.GetFinalRequest())
    notice(f"the hash of the deals' secret, to announce: {result.secret_hash}")
    result = _follow(lambda: client.ask(pb.GetFinalRequest()), lambda reply: reply.rows)
    for row in result.rows:
        if as_json:
            keys = ("rank", "name", "version", "rating", "margin", "games")
            print_json({key: getattr(row, key) for key in keys})
        else:
            click.echo(f"{row.rank:4}  {row.rating:6.0f} ± {row.margin:<4.0f} {row.name}")
    notice(f"for a copy to hand out, run: azul tournament {folder.final} --publish OUT")


@_order
@folder_argument
@click.option("--boss", "bosses", multiple=True, metavar="NAME", help="A boss to play (all).")
@click.option("--games", type=click.IntRange(1, 1000), metavar="N", help="Against each boss (20).")
@click.option("--last", is_flag=True, help="Start nothing, and give the latest grading's results.")
def grades(
    _: LeagueFolder, client: LeagueClient, bosses: tuple[str, ...], games: int | None, last: bool
) -> None:
    """Let every entrant play bosses on the same secret deals, and print the results as CSV."""
    if not last:
        request_id = secrets.token_hex(16)
        client.ask(pb.StartGradingRequest(bosses=bosses, games=games or 0, request_id=request_id))
    elif not client.ask(pb.GetGradesRequest()).games:
        raise LeagueError("there has been no grading yet")
    result = _follow(lambda: client.ask(pb.GetGradesRequest()), lambda reply: reply.csv)
    sys.stdout.buffer.write(result.csv.encode())


def _follow(ask: Callable[[], Any], is_over: Callable[[Any], object]) -> Any:
    """Shows the progress of some games, and returns the reply that has their result."""
    reply = ask()
    hidden = not sys.stderr.isatty()
    with click.progressbar(
        length=reply.games, show_pos=True, file=sys.stderr, hidden=hidden
    ) as bar:
        while not is_over(reply):
            bar.update(reply.played - bar.pos)
            time.sleep(POLL_SECONDS)
            reply = ask()
    return reply
