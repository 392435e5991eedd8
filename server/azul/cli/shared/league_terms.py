"""`--league LINK`: a league's terms, so that what passes at home passes there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import click

from azul import __version__
from azul.cli.shared.options import notice, user_errors
from azul.match import Clock
from azul.players.entrants.archive import ArchiveError, ArchiveLimits, write_zip
from azul.players.entrants.entrant import Entrant
from azul.rules import Rules
from azul.text import legible

_Command = TypeVar("_Command", bound=Callable[..., Any])


@dataclass(frozen=True)
class LeagueTerms:
    """`packages` are lines such as `numpy==2.1.0`."""

    name: str
    seats: int
    rules: Rules
    clock: Clock
    startup_seconds: float
    memory_mb: int
    processes: int
    warnings: int
    packages: tuple[str, ...]
    archive_limits: ArchiveLimits

    def check_entrant(self, entrant: Entrant) -> None:
        """Ends the command if the league would refuse the entrant's files as soon as they came."""
        from azul.league.submissions.packages import AllowedPackages
        from azul.players.entrants.private import read_for_handing_in

        path = entrant.archive or (entrant.workplace if entrant.manifest else entrant.file)
        if path is None:
            return
        try:
            files, left_out = read_for_handing_in(path, self.archive_limits)
            self.archive_limits.check_packed(len(write_zip(files)))
            AllowedPackages.from_pinned(self.packages).check(files)
        except ArchiveError as error:
            message = f"{self.name} would refuse {entrant.name}: {error}"
            raise click.ClickException(legible(message)) from None
        if left_out:
            notice(f"`azul submit` would leave out {', '.join(sorted(left_out)[:10])}")


def league_option(command: _Command) -> _Command:
    """Adds `--league`, and passes `league`: its terms, or None."""
    return click.option(
        "--league",
        metavar="LINK",
        callback=lambda _context, _option, link: None if link is None else terms_at(link),
        help="Take the rules, the clock and the packages from this league.",
    )(command)


def terms_at(link: str) -> LeagueTerms:
    from azul.cli.shared.league_link import calling_a_league, client_at
    from azul.v1 import league_pb2 as pb
    from azul.wire.settings import clock_from_proto

    with calling_a_league():
        league: pb.GetLeagueResponse = client_at(link).ask(pb.GetLeagueRequest())
    if not league.HasField("terms"):
        raise click.ClickException("this league's server is too old to tell its terms")
    if league.version != __version__:
        notice(f"the league runs Azul Arena {league.version}, and this is {__version__}")
    for line in league.packages:
        name, _, wanted = line.partition("==")
        if name != "azul-arena" and _version_here(name) not in (None, wanted):
            notice(f"the league has {name} {wanted}, and here is {_version_here(name)}")
    terms = league.terms
    with user_errors(ValueError):
        rules = Rules.parse(terms.rules)
        clock = replace(clock_from_proto(terms.clock), startup_seconds=0.0)
    return LeagueTerms(
        league.name,
        terms.seats,
        rules,
        clock,
        terms.startup_seconds,
        terms.memory_mb,
        terms.processes,
        terms.warnings,
        tuple(league.packages),
        ArchiveLimits(league.archive_mb, league.unpacked_mb),
    )


def _version_here(package: str) -> str | None:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version(package)
    except (PackageNotFoundError, ValueError):
        return None
