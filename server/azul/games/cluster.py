"""Runs games on a Dask cluster. Dask plays a batch again if its worker is lost."""

import time
import uuid
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from azul.arena.setup.field import fingerprint, first_change
from azul.arena.setup.plan import TournamentError
from azul.arena.setup.tournament import Notify, Tournament
from azul.games.outcome import Outcome, Pairing
from azul.games.supervised import GameSupervisor
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import PluginSpec, SpecError
from azul.players.sandbox.bubblewrap import Sandbox

_CONNECT_SECONDS = 10
_checked: set[tuple[str, str]] = set()  # on a worker: each run's entrants whose files were right


def require_dask() -> None:
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise TournamentError(
            "--cluster needs the cluster extra: in the azul-arena checkout,"
            " run pip install '.[cluster]'"
        ) from None


@dataclass(frozen=True)
class _Brief:
    """What a worker must know of a run."""

    run: str
    version: str
    startup_seconds: float
    sandbox: Sandbox | None
    files: dict[str, dict[str, str]]
    base: Path
    out: Path


class ClusterRunner:
    # Each batch starts a table of its own, so that no process stays behind on a worker.
    batch_seconds = 3.0
    min_batch = 2  # the first game pays for the start, so only the others tell the pace

    def __init__(
        self, tournament: Tournament, address: str, base: Path | None, notify: Notify
    ) -> None:
        from distributed import Client

        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise TournamentError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        brief = _Brief(
            uuid.uuid4().hex,
            version("azul-arena"),
            tournament.manifest.plan.startup_seconds,
            tournament.sandbox,
            tournament.folder.kept("files"),
            base or Path.cwd(),
            tournament.folder.path.resolve(),
        )
        # A task, since scattered data would be lost with its worker.
        self._brief = self._client.submit(_same, brief, pure=False)
        self._submitted = 0
        self._threads, self._counted = 0, -float("inf")
        if not self._count_threads():
            notify("waiting for the cluster's first worker")

    @property
    def backlog(self) -> int:
        if time.monotonic() > self._counted + 5:  # workers come and go
            self._threads, self._counted = self._count_threads(), time.monotonic()
        return 4 * max(self._threads, 2)

    def submit(self, pairings: list[Pairing]) -> "_Batch":
        self._submitted += 1
        placed = [Pairing(tuple(map(_placed, p.entrants)), p.settings) for p in pairings]
        return _Batch(
            self._client.submit(
                _play, self._brief, _Parcel(placed), pure=False, priority=-self._submitted
            )
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def _count_threads(self) -> int:
        return sum(self._client.nthreads().values())


class _Parcel:
    """Keeps Dask from searching a batch for futures."""

    def __init__(self, pairings: list[Pairing]) -> None:
        self.pairings = pairings


class _Batch:
    def __init__(self, future: Any) -> None:
        self._future = future

    def result(self) -> tuple[list[Outcome], float]:
        try:
            result: tuple[list[Outcome], float] = self._future.result()
        except TournamentError:
            raise
        except Exception as error:  # a lost scheduler, or anything at all from a worker
            why = f"{type(error).__name__}: {error}".splitlines()[0]
            raise TournamentError(f"the cluster failed ({why}). The same command resumes") from None
        return result


def _placed(entrant: Entrant) -> Entrant:
    """A worker has another current folder."""
    if isinstance(entrant.spec, PluginSpec):
        return replace(entrant, folder=None)
    return entrant if entrant.folder else replace(entrant, folder=Path.cwd())


def _same(brief: _Brief) -> _Brief:
    return brief


def _play(brief: _Brief, parcel: _Parcel) -> tuple[list[Outcome], float]:
    for entrant in {entrant for pairing in parcel.pairings for entrant in pairing.entrants}:
        if (brief.run, entrant.name) not in _checked:
            _check(brief, entrant)
            _checked.add((brief.run, entrant.name))
    with GameSupervisor(startup_seconds=brief.startup_seconds, sandbox=brief.sandbox) as table:
        outcomes, ends = [], []
        for outcome in table.play(parcel.pairings):
            outcomes.append(outcome)
            ends.append(time.monotonic())
    pace = (ends[-1] - ends[0]) / (len(ends) - 1) if len(ends) > 1 else ClusterRunner.batch_seconds
    return outcomes, pace * len(outcomes)


def _check(brief: _Brief, entrant: Entrant) -> None:
    """An entrant must not forfeit because a worker lacks its files."""
    if version("azul-arena") != brief.version:
        raise TournamentError(
            f"a worker has azul-arena {version('azul-arena')}, not {brief.version}"
        )
    if brief.sandbox:
        brief.sandbox.require()
    try:
        found = fingerprint(entrant, brief.base, brief.out, sandboxed=bool(brief.sandbox))
        problem = first_change(brief.files[entrant.name], found, strict=False)
    except SpecError as error:
        problem = str(error)
    if problem:
        raise TournamentError(
            f"a worker lacks {entrant.name} as it is here ({problem}): see docs/cluster.md"
        )
