"""`azul submit`: hands a bot in to a league, and waits for its check."""

import secrets
import sys
import time
from pathlib import Path
from typing import NoReturn

import click
from google.protobuf.json_format import MessageToDict

from azul.cli.shared.league_client import POLL_SECONDS, LeagueClient, explained
from azul.cli.shared.options import json_option, notice, print_json, user_errors
from azul.players.entrants.archive import ArchiveError, ArchiveLimits, read_path, write_zip
from azul.text import legible
from azul.v1 import league_pb2 as pb
from azul_client import AzulError

_PART_BYTES = 512 * 1024
_OUTPUT_LINES = 30
_LARGEST = ArchiveLimits(packed_mb=256, unpacked_mb=512)  # a league may allow less
_REFUSALS = ("INVALID_ENTRY", "DAILY_LIMIT", "SUBMISSIONS_CLOSED", "DISQUALIFIED")


@click.command("submit", epilog="Example: azul submit ./my-bot --server league.example.org:50051")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--server", envvar="AZUL_SERVER", metavar="HOST:PORT", help="The league (127.0.0.1:50051)."
)
@click.option(
    "--token",
    envvar="AZUL_TOKEN",
    required=True,
    metavar="TOKEN",
    help="Your token, or your whole link. AZUL_TOKEN can stand for it.",
)
@click.option("--tls", is_flag=True, help="Connect with TLS.")
@click.option("--tls-ca", metavar="FILE", help="Connect with TLS, and trust this certificate.")
@json_option
def command(
    path: Path, server: str | None, token: str, tls: bool, tls_ca: str | None, as_json: bool
) -> None:
    """Hand a bot in to a league: a folder, a zip or a lone Python file.

    It waits while the league builds and checks the bot, and exits with 1 if the bot is refused. A
    version that is refused never replaces one that works.
    """
    token = token.rpartition("/#/join/")[2]
    try:
        with user_errors(), LeagueClient(server, api_key=token, tls=tls_ca or tls) as client:
            try:
                archive = write_zip(read_path(path, _LARGEST))
            except ArchiveError as error:
                _refused(str(error), as_json)
            checked = _wait(client, _send(client, archive))
    except AzulError as error:
        if error.reason in _REFUSALS:
            _refused(error.message, as_json)
        raise explained(error) from None

    accepted, number = checked.version.status != pb.VERSION_STATUS_REFUSED, checked.version.number
    if as_json:
        failures = [
            MessageToDict(failure, always_print_fields_with_no_presence=True)
            for failure in checked.failures
        ]
        print_json({"accepted": accepted, "version": number, "failures": failures})
    elif accepted:
        click.echo(f"Version {number} is accepted, and now plays for you.")
    else:
        for failure in checked.failures:
            click.echo("\n".join(map(legible, _lines(failure))))
        click.echo(f"Version {number} is refused. If you had one that works, that plays on.")
    sys.exit(0 if accepted else 1)


def _send(client: LeagueClient, archive: bytes) -> int:
    request_id = secrets.token_hex(16)
    for offset in range(0, len(archive), _PART_BYTES):
        part = archive[offset : offset + _PART_BYTES]
        reply: pb.SubmitResponse = client.ask(
            pb.SubmitRequest(data=part, offset=offset, size=len(archive), request_id=request_id)
        )
    return reply.version.number


def _wait(client: LeagueClient, number: int) -> pb.GetVersionResponse:
    told = ""
    while True:
        reply: pb.GetVersionResponse = client.ask(pb.GetVersionRequest(version=number))
        ahead = f", behind {reply.waiting_behind} more" if reply.waiting_behind else ""
        progress = {
            pb.VERSION_STATUS_WAITING: f"waits for a free core{ahead}",
            pb.VERSION_STATUS_BUILDING: "is being built",
            pb.VERSION_STATUS_CHECKING: f"is being taken through {reply.positions} positions",
        }.get(reply.version.status)
        if progress is None:
            return reply
        if progress != told:
            notice(f"version {number} {progress}")
        told = progress
        time.sleep(POLL_SECONDS)


def _lines(failure: pb.BotFailure) -> list[str]:
    output = failure.output.expandtabs().splitlines()[-_OUTPUT_LINES:]
    lines = [f"FAIL  {failure.during}: {failure.problem}"]
    lines += [f"      | {line[-300:]}" for line in output]
    lines += [f"      fix: {failure.advice}"] if failure.advice else []
    return lines + ([f"      repeat it: {failure.command}"] if failure.command else [])


def _refused(why: str, as_json: bool) -> NoReturn:
    """The entry did not get as far as a check, so it has no version."""
    if as_json:
        failure = dict.fromkeys(("during", "problem", "advice", "output", "command"), "")
        failure |= {"during": "the upload", "problem": why}
        print_json({"accepted": False, "version": None, "failures": [failure]})
    raise click.ClickException(legible(why))
