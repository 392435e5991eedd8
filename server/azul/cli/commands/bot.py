"""`azul bot`: seats a bot at a server, or runs it as a process."""

import os
import sys
from contextlib import closing

import click

from azul.cli.shared.entrants import ENTRANT, prepare, sandbox_options, startup_option
from azul.cli.shared.options import json_option, user_errors
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import FileSpec, PluginSpec
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.stdio import serve
from azul.wire.json_lines import ProtocolError


@click.command("bot", epilog="Example: azul bot ./my_bot.py --server 127.0.0.1:50051 --match ID")
@click.argument("bot", type=ENTRANT)
@click.option("--stdio", is_flag=True, help="Speak JSON lines on stdin and stdout instead.")
@click.option("--server", metavar="ADDRESS", help="By default $AZUL_SERVER, or 127.0.0.1:50051.")
@click.option("--match", "match_id", metavar="ID", help="Join this match.")
@click.option("--against", metavar="BOT", multiple=True, help="Or face these bots of the server's.")
@click.option("--tournament", is_flag=True, help="Or play a tournament, with an entrant's --token.")
@click.option("--name", help="The name at the table; by default the bot's.")
@click.option("--seat", type=click.IntRange(1, 4), metavar="N", help="The seat to take, from 1.")
@click.option("--invitation", default="", help="The seat's invitation to a private match.")
@click.option("--token", envvar="AZUL_TOKEN", help="An entrant's or a seat's token ($AZUL_TOKEN).")
@click.option("--api-key", help="The server's key; by default $AZUL_API_KEY.")
@click.option("--tls", is_flag=True, help="Connect with TLS.")
@click.option("--tls-ca", metavar="FILE", help="Connect with TLS, and trust this certificate.")
@startup_option
@sandbox_options
@json_option
def command(
    bot: Entrant,
    stdio: bool,
    server: str | None,
    match_id: str | None,
    against: tuple[str, ...],
    tournament: bool,
    name: str | None,
    seat: int | None,
    invitation: str,
    token: str | None,
    api_key: str | None,
    tls: bool,
    tls_ca: str | None,
    startup_seconds: float,
    sandbox: Sandbox | None,
    as_json: bool,
) -> None:
    """Seat any bot at a server, or with --stdio run a Python bot as a process.

    With --match and a seat's --token, it takes up that seat again.
    """
    if stdio + bool(match_id) + bool(against) + tournament != 1:
        raise click.UsageError("Give one of --match, --against, --tournament and --stdio.")
    if tournament and not token:
        raise click.UsageError("--tournament needs the entrant's --token.")
    spec = bot.anchored
    if stdio:
        if not isinstance(spec, PluginSpec | FileSpec):
            raise click.UsageError("--stdio is for a Python bot; this one is a process already.")
        if sandbox:
            raise click.UsageError("--stdio runs the bot in this process: add --no-sandbox.")
        prepare([bot], None)
        with user_errors(ProtocolError):
            os.chdir(bot.directory)
            serve(spec)
        return

    from azul.cli.shared import remote as _remote  # gRPC is slow to import
    from azul.players.loader import seat_for
    from azul.players.seats.guest import Guest
    from azul_client import AzulError, Client

    prepare([bot], sandbox)
    sys.stdout, results = sys.stderr, sys.stdout  # a bot's prints must not mix with the results
    with user_errors(AzulError):
        guest = Guest(seat_for(bot, sandbox), startup_seconds)
        with closing(guest), Client(server, api_key=api_key, tls=tls_ca or tls) as client:
            visit = _remote.Visit(client, guest, results, as_json)
            if tournament and token:
                visit.play_tournament(token)
            elif match_id and token:
                visit.play(client.seat(match_id, token))
            else:
                index = None if seat is None else seat - 1
                match_id = match_id or visit.create(against, index or 0)
                visit.play(
                    client.join(match_id, name or bot.name, seat=index, invitation=invitation)
                )
