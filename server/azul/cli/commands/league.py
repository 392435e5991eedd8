"""`azul league`: sets a league up and serves it."""

import asyncio
import os
import re
import socket
from pathlib import Path
from typing import Any

import click

from azul.cli.commands import league_control, league_people, league_results  # noqa: F401 (they add to COMMANDS)
from azul.cli.commands.league_orders import COMMANDS, database_of, database_option, folder_argument
from azul.cli.shared.options import (
    json_option,
    notice,
    notice_if_interpreted,
    print_json,
    user_errors,
)
from azul.cli.shared.serving import LOG_LEVEL, PATH, PORT, announce, setting, tls_settings
from azul.league.errors import LeagueError
from azul.league.folder import HTTP_PORT, SETTINGS, LeagueFolder
from azul.text import legible

_WAIT_SECONDS = 5  # another command may hold the league for a moment


@click.group(
    "league",
    commands=COMMANDS,
    epilog="Example: azul league init cup && azul league invite cup roster.csv &&"
    " azul league serve cup",
)
def command() -> None:
    """Run a standing league: entrants hand in bots, and a ladder rates them as they come."""


@command.command()
@folder_argument
@click.option(
    "--from",
    "earlier",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Start from this league's settings, bosses and wheels.",
)
@json_option
def init(folder: LeagueFolder, earlier: Path | None, as_json: bool) -> None:
    """Make a league's folder, with a league.toml that works as it is."""
    with user_errors(LeagueError):
        if earlier:
            from azul.league.copies import start_from

            start_from(LeagueFolder(earlier), folder)
        else:
            folder.create()
        token = folder.organizer_token
    if as_json:
        print_json({"folder": str(folder.path), "token": token, "link": folder.link(token)})
        return
    click.echo(legible(f"The league's terms are in {folder.path / SETTINGS}"))
    click.echo(f"Your link as its organizer, to keep to yourself: {folder.link(token)}")


@command.command()
@folder_argument
@click.argument("out", type=PATH)
@database_option
def backup(folder: LeagueFolder, out: Path, database: str | None) -> None:
    """Copy the whole league to the new folder OUT, also while it is served.

    `azul league serve OUT` serves the copy, with the same links. It needs no --database.
    """
    from azul.league.copies import back_up
    from azul.store import StoreError

    with user_errors(LeagueError, StoreError):
        asyncio.run(back_up(folder, database_of(folder, database), out))


@command.command()
@folder_argument
@setting("--host", str, "HOST", "The address to listen on.")
@setting("--port", PORT, "PORT", "The gRPC port; 0 picks a free one.")
@setting("--http-port", PORT, "PORT", "The port of the pages.", default=HTTP_PORT)
@setting("--metrics-port", PORT, "PORT", "Serve Prometheus metrics.")
@database_option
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
    from azul.league.ladder.workers import Capacity
    from azul.league.serving import LeagueServer
    from azul.players.processes.cores import cores
    from azul.players.sandbox.bubblewrap import SandboxError
    from azul.service.config import ServingError
    from azul.service.runtime.logs import json_logs
    from azul.service.runtime.process import run
    from azul.service.runtime.server import Server

    def ready(server: Server) -> None:
        league.listens_on(server.grpc_address)
        # A link needs a name for this machine, and 0.0.0.0 is none.
        site = re.sub(r"^(0\.0\.0\.0|\[::\])", socket.gethostname(), server.http_address or "")
        tls = bool(server.config.tls)
        url = f"{'https' if tls else 'http'}://{site}"
        folder.note_addresses(
            {"url": url, "grpc": server.grpc_address, "tls": tls, "database": database}
        )
        announce(server.config, server.addresses, as_json)

    errors = LeagueError, SandboxError, ServingError, ClusterError
    with user_errors(*errors), folder.served(_WAIT_SECONDS):
        capacity = Capacity(min(workers or cores(), cores()), cluster, worker_cache.absolute())
        league = LeagueServer(folder, database, capacity, **settings)
        league.config.check()
        if workers and workers > cores():
            notice(f"a sandboxed game has a core of its own, so there will be {cores()} workers")
        notice_if_interpreted()
        _prepare(folder)
        with json_logs(log_level):
            run(league.config, ready, parent, [league.extension])


def _prepare(folder: LeagueFolder) -> None:
    """Makes sure of the sandbox and the packages before anyone can hand in a bot."""
    from azul.league.ladder.workers import shelf_of
    from azul.players.sandbox.bubblewrap import SandboxError

    shelf = shelf_of(folder)
    try:
        shelf.limits.require()
    except SandboxError as error:
        raise LeagueError(f"a league runs strangers' code, but {error}") from None
    if shelf.packages and not shelf.packages.exists():
        notice(f"installing {', '.join(shelf.requirements)}")
    shelf.stock()
