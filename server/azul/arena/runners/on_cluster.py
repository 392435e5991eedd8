"""Plays a tournament on Dask. Each worker must have the entrants' files at the same paths."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from azul.arena.runners.admission import Notify
from azul.arena.runners.tournament import Tournament
from azul.arena.setup.fingerprints import (
    Fingerprint,
    fingerprint,
    first_change,
    possible_output,
)
from azul.games.cluster import ClusterError, ClusterRunner, Fetch
from azul.games.lineup import confinement, is_built_in
from azul.players.entrants import requirements
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import CommandSpec, SpecError
from azul.players.sandbox.bubblewrap import Sandbox


@contextmanager
def cluster_runner(
    tournament: Tournament, address: str, base: Path | None, notify: Notify
) -> Iterator[ClusterRunner]:
    folder, sandbox = tournament.folder, tournament.sandbox
    lacking = {entrant.name: _lacks(entrant) for entrant in tournament.entrants}
    here = base or Path.cwd(), folder.path.resolve()
    check = _SameFiles(folder.kept("files"), lacking, *here, sandbox, time.time())
    startup = tournament.manifest.plan.startup_seconds
    with ClusterRunner(
        address,
        startup_seconds=startup,
        sandbox=sandbox,
        log_bytes=tournament.log_bytes,
        patience_seconds=tournament.patience_seconds,
        place=check,
    ) as runner:
        if not runner.threads:
            notify("waiting for the cluster's first worker")
        yield runner


@dataclass(frozen=True)
class _SameFiles:
    """Runs on a worker, so that no entrant forfeits because the worker lacks what it needs."""

    files: dict[str, Fingerprint]
    lacking: dict[str, set[str]]  # what each entrant lacks here too, which is its own affair
    base: Path
    out: Path
    sandbox: Sandbox | None
    began: float

    def __call__(self, entrant: Entrant, fetch: Fetch) -> Entrant:
        if is_built_in(entrant):
            return entrant  # the runner has compared the worker's code and weights with ours
        expected = dict(self.files[entrant.name])
        sandboxed = confinement(entrant, self.sandbox) is not None
        try:
            found = fingerprint(entrant, self.base, self.out, sandboxed=sandboxed)
            if not sandboxed:
                # In a shared folder, the bot may have written these on another worker.
                for name, path in possible_output(entrant, expected).items():
                    if path.exists() and path.stat().st_mtime >= self.began:
                        del expected[name]
            problem = first_change(expected, found, sandboxed=False)
        except SpecError as error:
            problem = str(error)
        if missing := _lacks(entrant) - self.lacking[entrant.name]:
            problem = problem or f"{min(missing)} is not installed"
        if problem:
            raise ClusterError(
                f"a worker lacks {entrant.name} as it is here ({problem}):"
                " see docs/competitions/tournaments.md"
            )
        return entrant


def _lacks(entrant: Entrant) -> set[str]:
    """Those of its Python packages and of the program that it starts that are not here."""
    lacking = (
        set(requirements.unmet(entrant.directory)) if entrant.folder or entrant.file else set()
    )
    program = entrant.spec.argv[0] if isinstance(entrant.spec, CommandSpec) else "/"
    return lacking if "/" in program or shutil.which(program) else lacking | {program}
