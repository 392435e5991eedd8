"""The flags that settle how a roster is read, and the account of what was understood."""

import sys
from collections.abc import Callable, Iterator
from functools import wraps
from typing import IO, TYPE_CHECKING, Any, TypeVar, cast

import click

from azul.cli.shared.options import notice
from azul.league.errors import LeagueError
from azul.text import legible
from azul.v1 import roster_pb2 as pb

if TYPE_CHECKING:
    from azul.league.accounts.roster import Person

_Command = TypeVar("_Command", bound=Callable[..., Any])

_ROW = click.IntRange(0, 2**30)
_NAMES_SHOWN = 10
_ROLES = {
    pb.ROSTER_ROLE_NAME: "name",
    pb.ROSTER_ROLE_EMAIL: "email",
    pb.ROSTER_ROLE_ID: "id",
    pb.ROSTER_ROLE_TEAM: "team",
}
_REASONS = {
    pb.SKIP_REASON_TITLE: "above the headings",
    pb.SKIP_REASON_REPEAT: "a repeat",
    pb.SKIP_REASON_NO_PERSON: "no person",
    pb.SKIP_REASON_CHOSEN: "by --skip-row",
}


def roster_options(command: _Command) -> _Command:
    """Adds a flag for each field of `RosterChoices`, and passes one argument: `choices`."""

    @click.option(
        "--name-column",
        "name_columns",
        multiple=True,
        metavar="COLUMN",
        help="The names' heading or number. Give it twice for first and last names.",
    )
    @click.option("--email-column", metavar="COLUMN", help="The emails' column, or none.")
    @click.option("--id-column", metavar="COLUMN", help="The student ids' column, or none.")
    @click.option("--team-column", metavar="COLUMN", help="The teams' column, or none.")
    @click.option("--largest-team", type=_ROW, metavar="N", help="The most people in a team (6).")
    @click.option("--heading-row", type=_ROW, metavar="N", help="The headings' row; 0 for none.")
    @click.option(
        "--skip-row", "skip_rows", type=_ROW, multiple=True, metavar="N", help="Leave a row out."
    )
    @click.option("--encoding", metavar="NAME", help="The file's, such as windows-1255.")
    @wraps(command)
    def wrapper(**arguments: Any) -> Any:
        given = {name: arguments.pop(name) for name in pb.RosterChoices.DESCRIPTOR.fields_by_name}
        for column in ("email_column", "id_column", "team_column"):
            if given[column] == "none":
                given[column] = ""
        return command(choices=pb.RosterChoices(**given), **arguments)

    return cast(_Command, wrapper)


def understood_people(file: IO[bytes], choices: pb.RosterChoices) -> list["Person"]:
    """Reads the roster, and tells on stderr what was understood. Raises `LeagueError`."""
    from azul.league.accounts.roster import MAX_BYTES, read_roster

    try:
        roster = read_roster(file.read(MAX_BYTES + 1), choices)
        for line in _account(roster.reading):
            notice(line)
        people = roster.settled_people()
    except LeagueError as error:
        raise LeagueError(f"{file.name}: {error}") from None
    encoding = roster.reading.encoding
    if not choices.encoding and not encoding.startswith(("ascii", "utf")):
        texts = (text for person in people for text in (person.name, person.team))
        names = list(dict.fromkeys(text for text in texts if not text.isascii()))[:_NAMES_SHOWN]
        notice(f"the encoding seems to be {encoding}; if it is another, give --encoding")
        if names and sys.stdin.isatty() and sys.stderr.isatty():
            click.confirm(legible(f"Is this right: {'; '.join(names)}?"), err=True, abort=True)
    return people


def _account(reading: pb.RosterReading) -> Iterator[str]:
    columns: dict[int, list[str]] = {}
    for number, column in enumerate(reading.columns, 1):
        if column.heading or column.example:
            columns.setdefault(column.role, []).append(column.heading or f"column {number}")
    roles = (f"{word}: {' + '.join(columns.get(role, ['none']))}" for role, word in _ROLES.items())
    yield f"columns for {'; '.join(roles)}"
    if skipped := columns.get(pb.ROSTER_ROLE_UNSPECIFIED):
        yield f"skipped columns: {', '.join(skipped)}"
    for row in reading.skipped:
        yield f"skipped row {row.row} ({_REASONS[row.reason]}): {row.text}"
    if people := len(reading.people):
        alone = sum(not person.team for person in reading.people)
        teams = f"{reading.teams} team{'s' * (reading.teams != 1)}"
        count = "1 person" if people == 1 else f"{people} people"
        in_teams = f"{people - alone} in {teams}, and {alone} alone"
        yield f"{count}: {in_teams if reading.teams else 'no teams'}"
