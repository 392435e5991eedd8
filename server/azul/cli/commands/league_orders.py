"""What the subcommands of `azul league` share: a folder, a database and a way to the server."""

import asyncio
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click
from google.protobuf.message import Message

from azul.cli.shared.league_client import POLL_SECONDS, LeagueClient, explained
from azul.cli.shared.options import user_errors
from azul.league.errors import LeagueError
from azul.league.folder import AlreadyServed, LeagueFolder
from azul_client import AzulError
from azul_client._link import Call

COMMANDS: list[click.Command] = []

_START_SECONDS = _RETRY_SECONDS = 60
_LONGEST_CALL_SECONDS = 3600

folder_argument = click.argument(
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    callback=lambda _context, _parameter, path: LeagueFolder(path),
)

server_option = click.option(
    "--server", metavar="HOST:PORT", help="The server, by its certificate's name."
)
tls_ca_option = click.option("--tls-ca", metavar="FILE", help="With TLS, trust this certificate.")

# Not AZUL_DATABASE, which names an app's database.
database_option = click.option(
    "--database",
    envvar="AZUL_LEAGUE_DATABASE",
    metavar="URL",
    help="The league's data is in this PostgreSQL database.",
)


class Organizer(LeagueClient):
    """`playing` is False if the league's server is not running, so that no game is played."""

    playing = True

    def ask_at_length(self, request: Message) -> Any:
        """`ask`, for a call whose work grows with the league."""
        return self._perform(Call(request, lambda reply: reply, waits=_LONGEST_CALL_SECONDS))

    def require_playing(self) -> None:
        if not self.playing:
            raise LeagueError("the league is not running: start it with `azul league serve`")


def order(function: Callable[..., None]) -> click.Command:
    """Makes a subcommand, whose function takes the folder and an `Organizer`."""

    @server_option
    @tls_ca_option
    @database_option
    @wraps(function)
    def connected(
        folder: LeagueFolder,
        server: str | None,
        tls_ca: str | None,
        database: str | None,
        **rest: Any,
    ) -> None:
        as_organizer(
            folder, lambda client: function(folder, client, **rest), server, tls_ca, database
        )

    COMMANDS.append(click.command()(connected))
    return COMMANDS[-1]


def as_organizer(
    folder: LeagueFolder,
    work: Callable[[Organizer], None],
    server: str | None,
    tls_ca: str | None,
    database: str | None,
) -> None:
    """Does the work through the league's server. If none runs, it serves the league meanwhile."""
    from azul.service.config import ServingError

    def through(address: str, tls: bool | str, playing: bool) -> None:
        try:
            # A server of this command's own will not get better by waiting.
            token, patience = folder.organizer_token, _RETRY_SECONDS * playing
            with Organizer(address, api_key=token, tls=tls, retry_seconds=patience) as client:
                client.playing = playing
                work(client)
        except AzulError as error:
            raise explained(error) from None

    give_up_at = time.monotonic() + _START_SECONDS
    with user_errors(LeagueError, ServingError):
        while not server:
            try:
                with folder.served():
                    return _serve_meanwhile(
                        folder, database, partial(through, tls=False, playing=False)
                    )
            except AlreadyServed:
                server = folder.addresses().get("grpc")
                if not server and time.monotonic() > give_up_at:
                    raise LeagueError("the league's server is still starting: try again") from None
                time.sleep(0 if server else POLL_SECONDS)
        through(server, tls_ca or folder.addresses().get("tls", False), playing=True)


def _serve_meanwhile(
    folder: LeagueFolder, database: str | None, work: Callable[[str], None]
) -> None:
    """The work stays on this thread, where Ctrl-C and a question to the user belong."""
    from concurrent.futures import ThreadPoolExecutor

    from azul.league.serving import LeagueServer
    from azul.service.runtime.server import Server

    league, loop = LeagueServer(folder, database, None, port=0), asyncio.new_event_loop()
    server = Server(league.config, [league.extension])
    with ThreadPoolExecutor(1) as thread:
        thread.submit(loop.run_forever)
        try:
            asyncio.run_coroutine_threadsafe(server.__aenter__(), loop).result()
            try:
                work(server.grpc_address)
            finally:
                asyncio.run_coroutine_threadsafe(server.__aexit__(), loop).result()
        finally:
            loop.call_soon_threadsafe(loop.stop)


def database_of(folder: LeagueFolder, given: str | None) -> str | None:
    """For a command that opens the tables itself, beside any server that runs."""
    try:
        with folder.served():
            return given
    except AlreadyServed:
        serving = folder.addresses()
    if serving and "database" not in serving:
        raise LeagueError("an earlier release is serving this league: restart it with this one")
    return given or serving.get("database")


def shown_time(stamp: Any) -> str:
    """A message's timestamp, in this machine's time."""
    return f"{datetime.fromtimestamp(stamp.seconds).astimezone():%Y-%m-%d %H:%M %Z}"
