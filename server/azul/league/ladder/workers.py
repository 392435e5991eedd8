"""Where a league's games and checks run: on this machine's cores, or the games on Dask."""

import asyncio
import re
import shlex
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from azul.games.cluster import ClusterLost, ClusterRunner
from azul.games.commands import repeat_command
from azul.games.local import LocalRunner
from azul.games.outcome import ForfeitReport, Outcome, Pairing
from azul.games.thoughts import LOG_BYTES
from azul.league.accounts.registry import Accounts
from azul.league.folder import LeagueFolder
from azul.league.ladder.games import PlayedSet
from azul.league.submissions.inspection import as_text
from azul.league.submissions.shelf import Shelf
from azul.league.submissions.versions import BotVersion, Versions
from azul.league.terms import TermsBook
from azul.league.threads import in_background
from azul.players.entrants.build import BuildError
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.plugins.spec import SpecError, parse_spec
from azul.players.sandbox.bubblewrap import Sandbox
from azul.v1 import league_pb2 as pb

# It needs quotes for its space, and has nothing that a shell expands within double ones.
_SAFE_IN_QUOTES = r"""[^"$`\\!%]* [^"$`\\!%]*"""

Runner = LocalRunner | ClusterRunner


@dataclass(frozen=True)
class Capacity:
    """`cores` is how many things run on this machine at once. With a `cluster`, games run there.

    `worker_cache` is the same path on each of its workers, since a sandbox is told its paths in
    advance.
    """

    cores: int = 1
    cluster: str | None = None
    worker_cache: Path = Path()


class NoLongerBuilds(Exception):
    """It built when it was checked, so it is this machine that has changed."""

    def __init__(self, version: BotVersion, name: str, cause: Exception) -> None:
        self.version = version
        super().__init__(
            f"version {version.number} of {name} passed its check, but no longer builds ({cause})."
            " Its games wait until the server is repaired. To go on without it, disqualify it"
        )


def shelf_of(folder: LeagueFolder) -> Shelf:
    settings = folder.settings
    limits = Sandbox(settings.memory_mb, settings.processes, hidden=(folder.path,))
    packages = tuple(settings.packages)
    return Shelf(folder.cache, limits, packages, settings.build_seconds, settings.package_index)


class LeagueWorkers:
    def __init__(
        self,
        folder: LeagueFolder,
        accounts: Accounts,
        versions: Versions,
        terms: TermsBook,
        capacity: Capacity,
    ) -> None:
        self.cores, self.cluster = capacity.cores, capacity.cluster
        self.shelf = shelf_of(folder)
        on_a_worker = capacity.worker_cache / f"azul-league-{folder.identity}"
        self._playing_shelf = replace(self.shelf, root=on_a_worker) if self.cluster else self.shelf
        self._accounts = accounts
        self._versions = versions
        self._terms = terms
        self._loop = asyncio.get_running_loop()
        self._runners: dict[int, Runner] = {}  # by the id of the terms that it plays under
        self._opening = asyncio.Lock()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            await self._open(self._terms.current)
            yield
        finally:
            for runner in self._runners.values():
                runner.__exit__()

    async def cluster_threads(self) -> int:
        async with self._runner(self._terms.current) as runner:
            assert isinstance(runner, ClusterRunner)
            return await in_background(lambda: runner.threads)

    def fetch(self, digest: str) -> bytes:
        """A version's archive, for any thread but the event loop's."""
        return asyncio.run_coroutine_threadsafe(self._versions.archive(digest), self._loop).result()

    def reference(self, version: BotVersion) -> Entrant:
        name = self._accounts.public_name(version.entrant)
        if version.hash:
            return self.shelf.reference(name, version.hash)
        return Entrant(name, parse_spec(name))

    async def place_here(self, version: BotVersion) -> Entrant:
        """A version that passed its check, ready to play."""
        reference, entrant = self.reference(version), self._accounts[version.entrant]
        try:
            return await in_background(lambda: self.shelf.place(reference, self.fetch))
        except (BuildError, SpecError) as error:
            raise NoLongerBuilds(version, entrant.name, error) from error

    async def play(
        self, table: list[BotVersion], secret: bytes, terms: int, games: int
    ) -> PlayedSet:
        """All the games have the same deals. In game `n`, version `n` sits first."""
        entrants = with_distinct_names(
            [self.reference(v) if self.cluster else await self.place_here(v) for v in table]
        )
        settings = self._terms[terms].match_settings(secret)
        pairings = [Pairing((*entrants[n:], *entrants[:n]), settings) for n in range(games)]
        async with self._runner(terms) as runner:
            outcomes, _ = await asyncio.wrap_future(runner.submit(pairings))
        logs = [self._logs(it, table[n:] + table[:n], terms) for n, it in enumerate(outcomes)]
        return PlayedSet(table, [outcome.match() for outcome in outcomes], logs, terms, time.time())

    @asynccontextmanager
    async def _runner(self, terms_id: int) -> AsyncIterator[Runner]:
        """One that has lost its scheduler is closed, so that the next job connects anew."""
        runner = await self._open(terms_id)
        try:
            yield runner
        except ClusterLost:
            if self._runners.get(terms_id) is runner:
                del self._runners[terms_id]
                await in_background(runner.__exit__)
            raise

    async def _open(self, terms_id: int) -> Runner:
        """A grading or a final keeps its limits, also after the league's have changed."""
        async with self._opening:
            if terms_id not in self._runners:
                self._runners[terms_id] = await in_background(lambda: self._new_runner(terms_id))
            return self._runners[terms_id]

    def _new_runner(self, terms_id: int) -> Runner:
        terms, shelf = self._terms[terms_id], self._playing_shelf
        startup = terms.startup_seconds
        sandbox = replace(shelf.sandbox, memory_mb=terms.memory_mb, processes=terms.processes)
        if not self.cluster:
            return LocalRunner(
                self.cores, startup_seconds=startup, sandbox=sandbox, log_bytes=LOG_BYTES
            )
        return ClusterRunner(
            self.cluster,
            startup_seconds=startup,
            sandbox=sandbox,
            log_bytes=LOG_BYTES,
            place=shelf.place,
            archive=self.fetch,
        )

    def _logs(self, outcome: Outcome, seated: list[BotVersion], terms: int) -> list[pb.SeatLog]:
        """What each seat's owner may read, with paths as they are at the owner's home."""

        def own(text: str, seat: int) -> str:
            return as_text(self._playing_shelf.scrubbed(text, seated[seat].hash))

        def failure(report: ForfeitReport) -> pb.BotFailure:
            version = seated[report.seat]
            bot = self.shelf.at_home(version.hash) if version.hash else report.name
            startup = self._terms[terms].startup_seconds
            return pb.BotFailure(
                during=f"move {report.turn + 1}",
                problem=own(f"{report.reason}: {report.detail}", report.seat),
                output=own(report.stderr, report.seat),
                command=_for_any_shell(repeat_command(bot, outcome.match(), report.turn, startup)),
            )

        logs = [pb.SeatLog(seat=seat) for seat in range(len(seated))]
        for thought in outcome.thoughts:
            stderr, note = own(thought.stderr, thought.seat), as_text(thought.note)
            moves = logs[thought.seat].moves
            moves.add(turn=thought.turn, stderr=stderr, note=note, value=thought.value)
        for report in outcome.warnings:
            logs[report.seat].warnings.append(failure(report))
        for report in outcome.forfeits:
            logs[report.seat].forfeit.CopyFrom(failure(report))
        return logs


def _for_any_shell(command: str) -> str:
    """An entrant may be on Windows, whose shell knows only double quotes."""
    words = shlex.split(command)
    return " ".join(
        f'"{it}"' if re.fullmatch(_SAFE_IN_QUOTES, it) else shlex.quote(it) for it in words
    )
