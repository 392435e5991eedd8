"""`azul submit`: hands a bot in to a league, and waits for its check."""

import secrets
import sys
import time
from pathlib import Path
from typing import NoReturn

import click
from google.protobuf.json_format import MessageToDict

from azul.cli.shared.league_client import POLL_SECONDS
from azul.cli.shared.league_link import Connection, connection_options
from azul.cli.shared.options import json_option, notice, print_json
from azul.players.entrants.archive import ArchiveError, ArchiveLimits, write_zip
from azul.players.entrants.private import read_for_handing_in
from azul.text import legible
from azul.v1 import league_pb2 as pb
from azul_client import AzulError

_PART_BYTES = 512 * 1024
_OUTPUT_LINES = 30
_LEFT_OUT_NAMED = 20
_LARGEST = ArchiveLimits(packed_mb=256, unpacked_mb=512)  # a league may allow less
_REFUSALS = ("INVALID_ENTRY", "DAILY_LIMIT", "SUBMISSIONS_CLOSED", "DISQUALIFIED")


@click.command("submit", epilog="Example: azul submit ./my-bot --league YOUR_LINK")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@connection_options
@click.option(
    "--include",
    multiple=True,
    metavar="PATH",
    help="Hand this in, although git ignores it or it looks like a secret.",
)
@click.option(
    "--for", "entrant", default="", metavar="ENTRANT", help="As the organizer, for this entry."
)
@json_option
def command(
    path: Path,
    league: Connection,
    token: str,
    include: tuple[str, ...],
    entrant: str,
    as_json: bool,
) -> None:
    """Hand a bot in to a league: a folder, a zip or a lone Python file.

    It waits while the league builds and checks the bot, and exits with 1 if the bot is refused. A
    version that is refused never replaces one that works.
    """
    left_out: dict[str, str] = {}
    try:
        files, left_out = read_for_handing_in(path, _LARGEST, token, include)
        _tell_left_out(left_out)
        sent = _send(league, write_zip(files), entrant)
    except ArchiveError as error:
        _refused(str(error), left_out, as_json)
    except AzulError as error:
        if error.reason in _REFUSALS:
            _refused(error.message, left_out, as_json)
        raise
    checked = _wait(league, sent.version.number, entrant)

    accepted, number = checked.version.status != pb.VERSION_STATUS_REFUSED, checked.version.number
    if as_json:
        failures = [
            MessageToDict(failure, always_print_fields_with_no_presence=True)
            for failure in checked.failures
        ]
        about = {"accepted": accepted, "version": number, "failures": failures}
        print_json(about | {"unchanged": sent.unchanged, "left_out": sorted(left_out)})
    elif accepted:
        verdict = "has these files already" if sent.unchanged else "is accepted"
        plays = f", and now plays for {entrant or 'you'}" if checked.version.active else ""
        click.echo(legible(f"Version {number} {verdict}{plays}."))
    else:
        for failure in checked.failures:
            click.echo("\n".join(map(legible, _lines(failure))))
        click.echo(f"Version {number} is refused. If you had one that works, that plays on.")
    sys.exit(0 if accepted else 1)


def _tell_left_out(left_out: dict[str, str]) -> None:
    for why in sorted(set(left_out.values())):
        paths = sorted(path for path in left_out if left_out[path] == why)
        more = f" and {len(paths) - _LEFT_OUT_NAMED} more" if len(paths) > _LEFT_OUT_NAMED else ""
        notice(f"left out, since {why}: {', '.join(paths[:_LEFT_OUT_NAMED])}{more}")
    if left_out:
        notice("if the bot needs any of that, add --include PATH")


def _send(league: Connection, archive: bytes, entrant: str) -> pb.SubmitResponse:
    part = pb.SubmitRequest(size=len(archive), request_id=secrets.token_hex(16), entrant=entrant)
    for offset in range(0, len(archive), _PART_BYTES):
        part.offset, part.data = offset, archive[offset : offset + _PART_BYTES]
        reply: pb.SubmitResponse = league.ask(part)
    return reply


def _wait(league: Connection, number: int, entrant: str) -> pb.GetVersionResponse:
    told, request = "", pb.GetVersionRequest(version=number, entrant=entrant)
    while True:
        reply: pb.GetVersionResponse = league.ask(request)
        ahead = f", behind {reply.waiting_behind} more" if reply.waiting_behind else ""
        progress = {
            pb.VERSION_STATUS_WAITING: f"waits for its check{ahead}",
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


def _refused(why: str, left_out: dict[str, str], as_json: bool) -> NoReturn:
    """The entry did not get as far as a check, so it has no version."""
    if as_json:
        failure = dict.fromkeys(("during", "problem", "advice", "output", "command"), "")
        failure |= {"during": "the upload", "problem": why}
        about = {"accepted": False, "version": None, "failures": [failure]}
        print_json(about | {"unchanged": False, "left_out": sorted(left_out)})
    raise click.ClickException(legible(why))
