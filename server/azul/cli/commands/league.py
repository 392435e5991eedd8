"""`azul league`: sets a league up and serves it."""

import asyncio
import csv
import io
import os
import re
import socket
import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from azul.cli.commands import league_control
from azul.cli.shared.options import (
    json_option,
    notice,
    notice_if_interpreted,
    print_json,
    user_errors,
)
from azul.cli.shared.roster import roster_options, understood_people
from azul.cli.shared.serving import LOG_LEVEL, PATH, PORT, announce, setting, tls_settings
from azul.league.errors import LeagueError
from azul.league.folder import HTTP_PORT, SETTINGS, LeagueFolder
from azul.text import legible
from azul.v1.roster_pb2 import RosterChoices

if TYPE_CHECKING:
    from azul.league.accounts.registry import Membership

_database_option = setting("--database", str, "URL", "Keep the data in this PostgreSQL database.")


@click.group(
    "league",
    commands=league_control.COMMANDS,
    epilog="Example: azul league init cup && azul league invite cup roster.csv &&"
    " azul league serve cup",
)
def command() -> None:
    """Run a standing league: entrants hand in bots, and a ladder rates them as they come."""


@command.command()
@league_control.folder_argument
@json_option
def init(folder: LeagueFolder, as_json: bool) -> None:
    """Make a league's folder, with a league.toml that works as it is."""
    with user_errors(LeagueError):
        folder.create()
        token = folder.organizer_token
    if as_json:
        print_json({"folder": str(folder.path), "token": token, "link": folder.link(token)})
        return
    click.echo(legible(f"The league's terms are in {folder.path / SETTINGS}"))
    click.echo(f"Your link as its organizer, to keep to yourself: {folder.link(token)}")


@command.command()
@league_control.folder_argument
@json_option
def link(folder: LeagueFolder, as_json: bool) -> None:
    """Print the organizer's link."""
    with user_errors(LeagueError):
        token = folder.organizer_token
    if as_json:
        print_json({"token": token, "link": folder.link(token)})
    else:
        click.echo(folder.link(token))


@command.command()
@league_control.folder_argument
@click.argument("roster", metavar="ROSTER.csv", type=click.File("rb"))
@roster_options
@_database_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a mail merge.")
@json_option
def invite(
    folder: LeagueFolder,
    roster: IO[bytes],
    choices: RosterChoices,
    database: str | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Add the people of a roster, and print a personal link for each.

    The roster is a CSV file as a gradebook exports it. People with the same Team share one entry.
    Run it again with a longer roster: those who were invited before keep their links.
    """
    from azul.league.accounts.registry import Accounts
    from azul.league.storage.opening import open_tables

    async def store() -> list["Membership"]:
        async with open_tables(folder, database, "a command") as tables:
            return await Accounts(tables, folder).invite(people)

    with user_errors(LeagueError):
        people = understood_people(roster, choices)
        members = asyncio.run(store())
    if as_csv:
        _write_links(folder, members)
    else:
        _show_links(folder, members, as_json)
    if not folder.settings.url:
        notice(f"if entrants reach the league by another address, set url in {SETTINGS} first")


def _write_links(folder: LeagueFolder, members: list["Membership"]) -> None:
    from azul.arena.results.standings import inert

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["name", "email", "entrant", "link"])
    for member in members:
        texts = member.person.name, member.person.email, member.entrant.name
        writer.writerow([*map(inert, texts), member.token and folder.link(member.token)])
    sys.stdout.buffer.write(text.getvalue().encode("utf-8-sig"))  # Excel needs the mark


def _show_links(folder: LeagueFolder, members: list["Membership"], as_json: bool) -> None:
    width = max(len(member.person.name) for member in members)
    for member in members:
        person, name, token = member.person, member.entrant.name, member.token or None
        link = folder.link(token) if token else None
        if as_json:
            about = {"member": person.name, "email": person.email, "id": person.student_id}
            print_json({"name": name, "token": token, "link": link} | about)
        else:
            team = f"  {name}" if name != person.name else ""
            click.echo(f"{person.name:{width}}  {link or 'revoked'}{team}")


@command.command()
@league_control.folder_argument
@setting("--host", str, "HOST", "The address to listen on.")
@setting("--port", PORT, "PORT", "The gRPC port, for `azul submit`; 0 picks a free one.")
@setting("--http-port", PORT, "PORT", "The port of the pages.", default=HTTP_PORT)
@setting("--metrics-port", PORT, "PORT", "Serve Prometheus metrics.")
@_database_option
@click.option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
@click.option(
    "--worker-cache",
    type=PATH,
    default="/var/tmp",
    metavar="DIR",
    help="Where each of the cluster's workers keeps the versions (/var/tmp).",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Games and checks at once on this machine (one for each core).",
)
@tls_settings
@setting("--exit-with-parent", bool, None, "Stop when the process that started this one ends.")
@setting("--log-level", LOG_LEVEL, None, "The least that is logged.", default="info")
@json_option
def serve(
    folder: LeagueFolder,
    cluster: str | None,
    worker_cache: Path,
    workers: int | None,
    database: str | None,
    exit_with_parent: bool,
    log_level: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Serve the pages, check what is handed in, and play the ladder, until SIGTERM or Ctrl-C.

    Every build and every bot runs in the sandbox. If that does not work here, it does not start.
    """
    parent = os.getppid() if exit_with_parent else None

    from azul.games.cluster import ClusterError
    from azul.games.local import cores
    from azul.league.ladder.workers import Capacity
    from azul.league.serving import LeagueServer
    from azul.players.sandbox.bubblewrap import SandboxError
    from azul.service.config import Config, ServingError
    from azul.service.runtime.logs import json_logs
    from azul.service.runtime.process import run
    from azul.service.runtime.server import Server

    def ready(server: Server) -> None:
        league.listens_on(server.grpc_address)
        # A link needs a name for this machine, and 0.0.0.0 is none.
        site = re.sub(r"^(0\.0\.0\.0|\[::\])", socket.gethostname(), server.http_address or "")
        url = f"{'https' if config.tls else 'http'}://{site}"
        folder.note_addresses({"url": url, "grpc": server.grpc_address, "tls": bool(config.tls)})
        announce(config, server.addresses, as_json)

    with user_errors(LeagueError, SandboxError, ServingError, ClusterError), folder.served():
        site = urlsplit(folder.settings.url or "")
        config = Config(
            data=None if database else folder.matches,
            database=database or "",
            sync="full",
            open=True,  # the league has tokens of its own
            admin_key=folder.organizer_token,
            allowed_origins=(f"{site.scheme}://{site.netloc}",) if site.netloc else (),
            front_page="league.html",
            league=True,
            **settings,
        )
        config.check()
        if workers and workers > cores():
            notice(f"a sandboxed game has a core of its own, so there will be {cores()} workers")
        notice_if_interpreted()
        _prepare(folder)
        capacity = Capacity(min(workers or cores(), cores()), cluster, worker_cache.absolute())
        league = LeagueServer(folder, database, capacity)
        with json_logs(log_level):
            run(config, ready, parent, [league.extension])


def _prepare(folder: LeagueFolder) -> None:
    """Makes sure of the sandbox, the bosses and the packages before anyone can hand in a bot."""
    from azul.league.ladder.workers import shelf_of
    from azul.players.entrants.entrant import Entrant
    from azul.players.plugins.spec import parse_spec
    from azul.players.sandbox.bubblewrap import SandboxError

    shelf = shelf_of(folder)
    try:
        shelf.limits.require()
    except SandboxError as error:
        raise LeagueError(f"a league runs strangers' code, but {error}") from None
    for boss in folder.settings.boss_names:
        Entrant.of(parse_spec(boss)).verify()
    if shelf.packages and not shelf.packages.exists():
        notice(f"installing {', '.join(shelf.requirements)}")
    shelf.stock()
