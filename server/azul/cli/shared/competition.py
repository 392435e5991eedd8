"""What `azul tournament` and `azul duel` share: the options of play, and running the games."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from azul.arena.results.folder import TournamentFolder, TournamentManifest
from azul.arena.results.logs import GameLogs
from azul.arena.results.tally import Tally
from azul.arena.runners.run import Runner, run
from azul.arena.runners.tournament import Tournament, TournamentRequest, open_tournament
from azul.arena.runners.waiting import waiting_runner
from azul.arena.setup.entry_list import EntryList
from azul.arena.setup.naming import named_fairly
from azul.arena.setup.plan import MAX_LOG_KB, AskedSize, Plan, TournamentError
from azul.cli.rendering.progress import Status, progress
from azul.cli.shared.entrants import require_sandbox, sandbox_flags, trusted_among
from azul.cli.shared.options import (
    RULES,
    SECONDS,
    async_seconds_from,
    async_seconds_option,
    notice,
    notice_if_interpreted,
    patience_option,
    seed_option,
    user_errors,
    warnings_option,
)
from azul.games.cluster import ClusterLost, require_dask
from azul.games.names import discreet
from azul.games.setup import STARTUP_SECONDS
from azul.games.thoughts import LOG_BYTES
from azul.games.waiting import waiting_among
from azul.match import Clock
from azul.players.entrants.entrant import MANIFEST, Entrant
from azul.players.plugins.bot import Unavailable
from azul.players.plugins.spec import PluginSpec
from azul.players.processes.blame import MachineTrouble
from azul.players.processes.cores import cores
from azul.players.sandbox.bubblewrap import MEMORY_MB, PROCESSES, Sandbox
from azul.players.seats.patience import PATIENCE_SECONDS, Patience
from azul.rules import Rules

if TYPE_CHECKING:
    from azul.arena.runners.remote import Venue

_Command = TypeVar("_Command", bound=Callable[..., Any])

_WAITING = 16
_NOTICE_SECONDS = 30.0

# None stands for "not given", so that a flag overrides a tournament file only when it is.
_PLAY_OPTIONS = (
    click.option("--rules", type=RULES, help="official (the default) or house, then any options."),
    click.option("--seconds", type=SECONDS, help="The limit for a move (1, without a reserve)."),
    click.option("--reserve-seconds", type=SECONDS, help="Each bot's time for a whole game."),
    click.option("--increment-seconds", type=SECONDS, help="Added to the reserve after a move."),
    click.option("--startup-seconds", type=SECONDS, help="The time that a bot has to start (5)."),
    async_seconds_option,
    warnings_option,
    seed_option,
    sandbox_flags,
    click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Games at once (one for each core).",
    ),
    click.option(
        "--waiting",
        type=click.IntRange(1, 1024),
        metavar="N",
        help=f"Games of async bots at once ({_WAITING}).",
    ),
    patience_option,
    click.option(
        "--max-tokens",
        type=click.IntRange(1),
        metavar="N",
        help="Stop once the bots have counted this many tokens in all.",
    ),
    click.option(
        "--logs/--no-logs",
        default=None,
        help="Keep each bot's notes and stderr (only if an async bot plays).",
    ),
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


def request_from(
    entries: EntryList,
    given: Mapping[str, Any],
    size: AskedSize,
    name: str,
    file: Path | None = None,
) -> TournamentRequest:
    """`given` holds flags and a file's keys, without those that were left out."""
    reserve, increment = given.get("reserve_seconds", 0.0), given.get("increment_seconds", 0.0)
    if increment and not reserve:
        raise TournamentError("an increment needs a reserve: add --reserve-seconds")
    named = named_fairly(entries)
    strangers = [named[index] for index in entries.strangers]
    trusted = trusted_among(named, strangers, given.get("sandbox"))
    limits = {"memory_mb": MEMORY_MB, "processes": PROCESSES}
    if trusted is None and limits.keys() & given.keys():
        raise TournamentError("limits on memory and processes need --sandbox")
    sandbox = None if trusted is None else Sandbox(trusted=frozenset(trusted))
    waiting = bool(waiting_among(named, sandbox))
    plan = Plan(
        given.get("format", "round-robin"),
        given.get("seats", 2),
        given.get("rules", Rules()),
        Clock(given.get("seconds", 0.0 if reserve else 1.0), reserve, increment),
        given.get("startup_seconds", STARTUP_SECONDS),
        {key: given.get(key, limits[key]) for key in limits} if sandbox else None,
        warnings=given.get("warnings", 0),
        trusted=trusted or (),
        async_seconds=async_seconds_from(given) if waiting else 0.0,
    )
    log_kb = given.get("log_kb", MAX_LOG_KB if waiting else LOG_BYTES // 1024)
    logs = given.get("logs", "log_kb" in given or waiting)  # a size alone asks for them
    patience = given.get("patience_seconds", PATIENCE_SECONDS)
    implied = sandbox is not None and "sandbox" not in given
    return TournamentRequest(
        entries, plan, size, name, given.get("seed"), file, 1024 * log_kb * logs, patience, implied
    )


def notice_entrants(request: TournamentRequest) -> None:
    """Says who is not who they seem: namesakes, and entries that are only an installed bot."""
    first: dict[str, Entrant] = {}
    for asked, entrant in zip(request.entries.entrants, request.entrants, strict=True):
        name = discreet(asked).name
        if name != entrant.name and (first.get(name) != asked or not entrant.name.startswith(name)):
            notice(f"the name {name} is taken, so {asked.argument} plays as {entrant.name}")
        first.setdefault(name, asked)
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
    if request.sandbox_is_implied and not folder.started:
        require_sandbox(Sandbox(), implied=True)
    tournament = open_tournament(folder, request, notice)
    tournament = replace(tournament, notify=_now_and_then(notice))
    opened(tournament.manifest)
    if request.log_bytes:
        plan = tournament.manifest.plan
        most = math.ceil(plan.games * plan.seats * request.log_bytes / 2**20)
        notice(f"the bots' logs go to {GameLogs(folder).root}: at most {most:,} MB of text")
    resumes = "the same command resumes" if "out" in given else "with --out, a run can be resumed"
    try:
        with progress(tournament.manifest, status) as watch:
            tally = _run(tournament, _runner(tournament, request, given, venue), watch, given)
    except KeyboardInterrupt:
        notice(f"interrupted: {resumes}" if "out" in given else "interrupted")
        sys.exit(130)
    except (MachineTrouble, Unavailable) as error:
        raise TournamentError(f"{error}. No bot has lost by it, and {resumes}") from None
    if not folder.published_secret():
        notice(
            f"the bots have used the {given['max_tokens']:,} tokens: raise --max-tokens to go on"
        )
    return tournament.manifest, tally


def _run(
    tournament: Tournament,
    open_runner: Callable[[], AbstractContextManager[Runner]],
    watch: Callable[[Tally], None],
    given: Mapping[str, Any],
) -> Tally:
    """Goes on by itself when a cluster's scheduler has come back."""
    patience, reached = Patience(tournament.patience_seconds, notice), 0

    @contextmanager
    def reaching() -> Iterator[Runner]:
        nonlocal reached
        with open_runner() as runner:
            reached += 1
            yield runner

    while True:
        try:
            return run(tournament, reaching, watch, given.get("max_tokens"))
        except ClusterLost as lost:
            if not reached:  # the address may be wrong
                raise
            patience.wait("the cluster", reached, Unavailable(str(lost)))


def _now_and_then(notify: Callable[[str], None]) -> Callable[[str], None]:
    """For an outage, which every game that waits would tell of."""
    due = 0.0

    def tell(text: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _NOTICE_SECONDS
            notify(text)

    return tell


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
    if venue is not None:
        from azul.arena.runners.remote import remote_runner

        return partial(remote_runner, tournament, workers, venue, notice)
    if tournament.waiting:
        at_once = given.get("waiting", _WAITING)
        return partial(waiting_runner, tournament, workers, at_once, given.get("max_tokens"))
    return partial(tournament.local_runner, workers)


def check_cluster(given: Mapping[str, Any]) -> None:
    if "cluster" in given:
        if "workers" in given:
            raise TournamentError("a cluster has its own workers: leave out --workers")
        require_dask()
