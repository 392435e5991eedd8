"""Where a league's games and checks run: on this machine's cores, or the games on Dask."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from azul.games.cluster import ClusterRunner
from azul.games.local import LocalRunner
from azul.games.outcome import Outcome, Pairing
from azul.games.thoughts import LOG_BYTES
from azul.league.folder import LeagueFolder
from azul.league.submissions.shelf import Shelf
from azul.league.submissions.versions import BotVersion, Versions
from azul.league.threads import in_background
from azul.match import Settings
from azul.players.entrants.build import BuildError
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.plugins.spec import SpecError, parse_spec
from azul.players.sandbox.bubblewrap import Sandbox

_BUILD_AGAIN_SECONDS = 600

_log = logging.getLogger("azul.league")


@dataclass(frozen=True)
class Capacity:
    """`cores` is how many things run on this machine at once. With a `cluster`, games run there.

    `worker_cache` is the same path on each of its workers, since a sandbox is told its paths in
    advance.
    """

    cores: int
    cluster: str | None
    worker_cache: Path


def shelf_of(folder: LeagueFolder) -> Shelf:
    settings = folder.settings
    limits = Sandbox(settings.memory_mb, settings.processes, hidden=(folder.path,))
    return Shelf(folder.cache, limits, tuple(settings.packages), settings.build_seconds)


class LeagueWorkers:
    runner: LocalRunner | ClusterRunner

    def __init__(self, folder: LeagueFolder, versions: Versions, capacity: Capacity) -> None:
        self.cores, self.cluster = capacity.cores, capacity.cluster
        self.shelf = shelf_of(folder)
        on_a_worker = capacity.worker_cache / f"azul-league-{folder.identity}"
        self.playing_shelf = replace(self.shelf, root=on_a_worker) if self.cluster else self.shelf
        self._settings = folder.settings
        self._versions = versions
        self._loop = asyncio.get_running_loop()
        self._unbuildable_until: dict[Path | None, float] = {}  # by a version's folder

    @contextmanager
    def running(self) -> Iterator[None]:
        startup, sandbox = self._settings.startup_seconds, self.playing_shelf.sandbox
        with ExitStack() as stack:
            if self.cluster:
                self.runner = ClusterRunner(
                    self.cluster,
                    startup_seconds=startup,
                    sandbox=sandbox,
                    log_bytes=LOG_BYTES,
                    place=self.playing_shelf.place,
                    archive=self.fetch,
                )
            else:
                self.runner = LocalRunner(
                    self.cores, startup_seconds=startup, sandbox=sandbox, log_bytes=LOG_BYTES
                )
            stack.enter_context(self.runner)
            yield

    async def cluster_threads(self) -> int:
        runner = self.runner
        return (
            await in_background(lambda: runner.threads) if isinstance(runner, ClusterRunner) else 0
        )

    def fetch(self, digest: str) -> bytes:
        """A version's archive, for any thread but the event loop's."""
        return asyncio.run_coroutine_threadsafe(self._versions.archive(digest), self._loop).result()

    def reference(self, name: str, version: BotVersion) -> Entrant:
        if version.hash:
            return self.shelf.reference(name, version.hash)
        return Entrant(name, parse_spec(name))

    async def place_here(self, references: list[Entrant]) -> list[Entrant]:
        """Versions that passed their checks, ready to play. One that no longer builds forfeits."""
        return await in_background(lambda: list(map(self._place, references)))

    async def play_set(self, references: list[Entrant], secret: bytes) -> list[Outcome]:
        """A game for each seat, all with the same deals. In game `n`, entrant `n` sits first."""
        table = with_distinct_names(
            references if self.cluster else await self.place_here(references)
        )
        terms = Settings(len(table), secret, self._settings.rules, clock=self._settings.clock)
        pairings = [Pairing((*table[n:], *table[:n]), terms) for n in range(len(table))]
        outcomes, _ = await asyncio.wrap_future(self.runner.submit(pairings))
        return outcomes

    def _place(self, reference: Entrant) -> Entrant:
        if time.monotonic() >= self._unbuildable_until.get(reference.folder, 0.0):
            try:
                return self.shelf.place(reference, self.fetch)
            except (BuildError, SpecError) as error:
                about = {"entrant": reference.name, "cause": str(error)}
                _log.warning("a version no longer builds, and forfeits its games", extra=about)
                self._unbuildable_until[reference.folder] = time.monotonic() + _BUILD_AGAIN_SECONDS
        return self.shelf.place(self.shelf.stand_in(reference.name), self.fetch)
