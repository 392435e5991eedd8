"""What `azul tournament` and `azul duel` share: the options of play, and running the games."""

import math
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import click

from azul.arena.results.folder import TournamentFolder, TournamentManifest
from azul.arena.results.logs import GameLogs
from azul.arena.results.tally import Tally
from azul.arena.runners.run import Runner, run
from azul.arena.runners.tournament import Tournament, TournamentRequest, open_tournament
from azul.arena.setup.plan import MAX_LOG_KB, Plan, TournamentError
from azul.cli.rendering.progress import Status, progress
from azul.cli.shared.entrants import notice_if_trusted
from azul.cli.shared.options import (
    RULES,
    SECONDS,
    notice,
    notice_if_interpreted,
    seed_option,
    user_errors,
)
from azul.games.cluster import require_dask
from azul.games.local import cores
from azul.games.thoughts import LOG_BYTES
from azul.match import Clock
from azul.players.entrants.entrant import MANIFEST, Entrant
from azul.players.plugins.spec import PluginSpec
from azul.players.sandbox.bubblewrap import MEMORY_MB, PROCESSES
from azul.rules import Rules

if TYPE_CHECKING:
    from azul.arena.runners.remote import Venue

_Command = TypeVar("_Command", bound=Callable[..., Any])

# None stands for "not given", so that a flag overrides a tournament file only when it is.
_PLAY_OPTIONS = (
    click.option("--rules", type=RULES, help="official (the default) or house, then any options."),
    click.option("--seconds", type=SECONDS, help="The limit for a move (1, without a reserve)."),
    click.option("--reserve-seconds", type=SECONDS, help="Each bot's time for a whole game."),
    click.option("--increment-seconds", type=SECONDS, help="Added to the reserve after a move."),
    click.option("--startup-seconds", type=SECONDS, help="The time that a bot has to start (5)."),
    seed_option,
    click.option("--sandbox", is_flag=True, default=None, help="Sandbox each bot and build."),
    click.option(
        "--memory-mb",
        type=click.IntRange(64, 2**24),
        metavar="N",
        help=f"A sandboxed bot's memory ({MEMORY_MB}).",
    ),
    click.option(
        "--processes",
        type=click.IntRange(4, 4096),
        metavar="N",
        help=f"A sandboxed bot's processes and threads ({PROCESSES}).",
    ),
    click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Games at once (one for each core).",
    ),
    click.option("--logs", is_flag=True, default=None, help="Keep each bot's notes and stderr."),
    click.option(
        "--log-kb",
        type=click.IntRange(1, MAX_LOG_KB),
        metavar="N",
        help=f"Keep so much for each bot and game ({LOG_BYTES // 1024}).",
    ),
    click.option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler's workers."),
)


def play_options(command: _Command) -> _Command:
    for option in reversed(_PLAY_OPTIONS):
        command = option(command)
    return command


def arena_errors() -> AbstractContextManager[None]:
    return user_errors(TournamentError)


def plan_from(given: Mapping[str, Any]) -> Plan:
    """`given` holds flags and a file's keys, without those that were left out."""
    reserve, increment = given.get("reserve_seconds", 0.0), given.get("increment_seconds", 0.0)
    if increment and not reserve:
        raise TournamentError("an increment needs a reserve: add --reserve-seconds")
    limits = {"memory_mb": MEMORY_MB, "processes": PROCESSES}
    if not given.get("sandbox") and limits.keys() & given.keys():
        raise TournamentError("limits on memory and processes need --sandbox")
    return Plan(
        given.get("format", "round-robin"),
        given.get("seats", 2),
        given.get("rules", Rules()),
        Clock(given.get("seconds", 0.0 if reserve else 1.0), reserve, increment),
        given.get("startup_seconds", 5.0),
        {key: given.get(key, limits[key]) for key in limits} if given.get("sandbox") else None,
    )


def log_bytes_from(given: Mapping[str, Any]) -> int:
    """A size alone is enough to ask for logs."""
    if not given.get("logs", "log_kb" in given):
        return 0
    return 1024 * int(given["log_kb"]) if "log_kb" in given else LOG_BYTES


def notice_entrants(request: TournamentRequest) -> None:
    """Says who is not who they seem: namesakes, and entries that are only an installed bot."""
    first: dict[str, Entrant] = {}
    for asked, entrant in zip(request.entries.entrants, request.entrants, strict=True):
        if first.setdefault(asked.name, asked) != asked:
            notice(f"the name {asked.name} is taken, so {asked.argument} plays as {entrant.name}")
        if entrant.names_a_plugin or (entrant.archive and isinstance(entrant.spec, PluginSpec)):
            manifest = entrant.archive or entrant.workplace / MANIFEST
            notice(f"{entrant.name} is the installed bot {entrant.spec}, as {manifest} says")


def play(
    folder: TournamentFolder,
    request: TournamentRequest,
    given: Mapping[str, Any],
    status: Status,
    venue: "Venue | None" = None,
    opened: Callable[[TournamentManifest], None] = lambda _: None,
) -> tuple[TournamentManifest, Tally]:
    """Starts or resumes the tournament, and plays it to its end. The caller holds the lock."""
    notice_if_interpreted()
    if not request.plan.sandbox:
        notice_if_trusted(request.entrants, None)
    tournament = open_tournament(folder, request, notice)
    opened(tournament.manifest)
    if request.log_bytes:
        plan = tournament.manifest.plan
        most = math.ceil(plan.games * plan.seats * request.log_bytes / 2**20)
        notice(f"the bots' logs go to {GameLogs(folder).root}: at most {most:,} MB of text")
    try:
        with progress(tournament.manifest, status) as watch:
            tally = run(tournament, _runner(tournament, request, given, venue), watch)
    except KeyboardInterrupt:
        notice("interrupted: the same command resumes" if "out" in given else "interrupted")
        sys.exit(130)
    return tournament.manifest, tally


def _runner(
    tournament: Tournament,
    request: TournamentRequest,
    given: Mapping[str, Any],
    venue: "Venue | None",
) -> Callable[[], AbstractContextManager[Runner]]:
    if "cluster" in given:
        from azul.arena.runners.on_cluster import cluster_runner

        return partial(cluster_runner, tournament, given["cluster"], request.entries.base, notice)
    # A game between remote entrants takes no core of ours.
    spare = 0 if tournament.sandbox else len(tournament.remote) // tournament.manifest.plan.seats
    workers = given.get("workers", max(cores(), spare))
    if workers > max(cores(), spare):
        if tournament.sandbox:
            workers = cores()
            notice(f"a sandboxed game has a core of its own, so there will be {workers} workers")
        else:
            notice(f"{workers} workers share {cores()} cores, so bots may lose on time")
    if venue is None:
        return partial(tournament.local_runner, workers)
    from azul.arena.runners.remote import remote_runner

    return partial(remote_runner, tournament, workers, venue, notice)


def check_cluster(given: Mapping[str, Any]) -> None:
    if "cluster" in given:
        if "workers" in given:
            raise TournamentError("a cluster has its own workers: leave out --workers")
        require_dask()
