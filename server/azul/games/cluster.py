"""Runs games on a Dask cluster. Dask plays a batch again if its worker is lost."""

import os
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from azul import __version__
from azul.extras import missing_extra
from azul.games.outcome import Outcome, Pairing
from azul.games.setup import STARTUP_SECONDS, Setup
from azul.games.supervised import GameSupervisor
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.bot import Unavailable
from azul.players.plugins.digest import arena_digest
from azul.players.plugins.spec import PluginSpec
from azul.players.processes.blame import MachineTrouble
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.patience import PATIENCE_SECONDS

Fetch = Callable[[str], bytes]
Place = Callable[[Entrant, Fetch], Entrant]

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 5
# Dask sets these for its workers. A bot gets this machine's values, as it would in a local game.
_SET_BY_DASK = (
    "PYTHONHASHSEED",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MALLOC_TRIM_THRESHOLD_",
)

# On a worker: where each entrant of each run lies. The lock keeps two threads from unpacking one.
_placed: dict[tuple[str, Entrant], Entrant] = {}
_placing = threading.Lock()


class ClusterError(MachineTrouble):
    """The cluster could not play some games. No entrant is to blame."""


class ClusterLost(ClusterError):
    """The scheduler can't be reached. A new runner may find it back."""


def require_dask() -> None:
    if missing := missing_extra("cluster", "distributed"):
        raise ClusterError(f"--cluster: {missing}")


@dataclass(frozen=True)
class _Briefing:
    """What a worker must know of a run."""

    run: str
    code: str
    setup: Setup
    env: dict[str, str | None]
    place: Place


class _Shipment:
    """Games for a worker, with the archives that it asked for. Dask does not search a class."""

    def __init__(self, pairings: list[Pairing], archives: dict[str, bytes]) -> None:
        self.pairings = pairings
        self.archives = archives


@dataclass
class _Wanted(Exception):
    """A worker's answer when it needs an archive before it can play."""

    key: str
    worker: str

    def __reduce__(self) -> tuple[object, ...]:
        return _Wanted, (self.key, self.worker)


class ClusterRunner:
    """Plays lists of games on the workers of the scheduler at `address`.

    `place(entrant, fetch)` runs on each worker, once for each entrant. It returns the entrant as it
    lies on that worker, or raises `ClusterError`. It may call `fetch(key)` for the bytes that
    `archive(key)` gives on this machine. If they have not come yet, `place` is stopped there, and
    is started again when they have.
    """

    # Each batch starts a process of its own, so that none stays behind on a worker.
    batch_seconds = 3.0
    min_batch = 2  # the first game pays for the start, so only the others tell the pace

    def __init__(
        self,
        address: str,
        *,
        startup_seconds: float = STARTUP_SECONDS,
        sandbox: Sandbox | None = None,
        log_bytes: int = 0,
        patience_seconds: float = PATIENCE_SECONDS,
        place: Place,
        archive: Fetch | None = None,
    ) -> None:
        require_dask()
        from distributed import Client

        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise ClusterLost(f"cannot reach a Dask scheduler at {address}: {error}") from None
        env = {name: os.environ.get(name) for name in _SET_BY_DASK}
        run = uuid.uuid4().hex
        setup = Setup(startup_seconds, sandbox, log_bytes, patience_seconds)
        briefing = _Briefing(run, arena_digest(), setup, env, place)
        # A task, since scattered data would be lost with its worker.
        self._briefing = self._client.submit(_unchanged, briefing, pure=False)
        self._archive = archive
        self._submitted = 0
        self._threads, self._counted = 0, -float("inf")

    @property
    def threads(self) -> int:
        """How many games the cluster can play at once. Workers come and go."""
        if time.monotonic() > self._counted + _RECOUNT_SECONDS:
            try:
                self._threads = sum(self._client.nthreads().values())
            except Exception as error:
                raise ClusterLost(f"the scheduler is lost ({type(error).__name__})") from None
            self._counted = time.monotonic()
        return self._threads

    @property
    def backlog(self) -> int:
        return 4 * max(self.threads, 2)

    def submit(self, pairings: list[Pairing]) -> Future[tuple[list[Outcome], float]]:
        """The outcomes in order, and the seconds that the games took, or a `ClusterError`."""
        self._submitted += 1
        anchored = [replace(p, entrants=tuple(map(_anchored, p.entrants))) for p in pairings]
        result: Future[tuple[list[Outcome], float]] = Future()
        result.set_running_or_notify_cancel()
        self._send(_Shipment(anchored, {}), result, -self._submitted, None)
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def _send(
        self, shipment: _Shipment, result: Future[Any], priority: int, worker: str | None
    ) -> None:
        where = {"workers": [worker], "allow_other_workers": True} if worker else {}
        try:
            task = self._client.submit(
                _play, self._briefing, shipment, pure=False, priority=priority, **where
            )
            task.add_done_callback(
                partial(_in_own_thread, self._receive, shipment, result, priority)
            )
        except Exception as error:
            result.set_exception(self._failure(error))

    def _receive(self, shipment: _Shipment, result: Future[Any], priority: int, task: Any) -> None:
        try:
            answer = task.result()
            if isinstance(answer, _Wanted):
                assert self._archive is not None
                archives = shipment.archives | {answer.key: self._archive(answer.key)}
                self._send(_Shipment(shipment.pairings, archives), result, priority, answer.worker)
            else:
                result.set_result(answer)
        except Exception as error:  # a lost scheduler, or anything at all from a worker
            result.set_exception(self._failure(error))

    def _failure(self, error: Exception) -> Exception:
        if isinstance(error, ClusterError | Unavailable):
            return error
        why = f"{type(error).__name__}: {error}".splitlines()[0]
        if isinstance(error, CancelledError) or self._client.status != "running":
            return ClusterLost(f"the scheduler is lost ({why})")
        return ClusterError(f"the cluster failed ({why})")


def _in_own_thread(function: Callable[..., None], *arguments: object) -> None:
    """Dask runs the callbacks of all its clients in one thread. One that waits for a result as its
    client closes waits for ever, and must not hold up the next client's."""
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _anchored(entrant: Entrant) -> Entrant:
    """Names the entrant's folder, since a worker has another current folder."""
    if isinstance(entrant.spec, PluginSpec):
        return replace(entrant, folder=None)
    return entrant if entrant.folder else replace(entrant, folder=Path.cwd())


# The rest runs on a worker.


def _unchanged(briefing: _Briefing) -> _Briefing:
    return briefing


def _play(briefing: _Briefing, shipment: _Shipment) -> tuple[list[Outcome], float] | _Wanted:
    try:
        pairings = [
            replace(p, entrants=tuple(_place(briefing, e, shipment) for e in p.entrants))
            for p in shipment.pairings
        ]
    except _Wanted as wanted:
        return wanted
    outcomes, ends = [], []
    with GameSupervisor(**vars(briefing.setup), env=briefing.env) as supervisor:
        for outcome in supervisor.play(pairings):
            outcomes.append(outcome)
            ends.append(time.monotonic())
    pace = (ends[-1] - ends[0]) / (len(ends) - 1) if len(ends) > 1 else ClusterRunner.batch_seconds
    return outcomes, pace * len(outcomes)


def _place(briefing: _Briefing, entrant: Entrant, shipment: _Shipment) -> Entrant:
    from distributed import get_worker

    def fetch(key: str) -> bytes:
        if key not in shipment.archives:
            raise _Wanted(key, get_worker().address)
        return shipment.archives[key]

    if placed := _placed.get((briefing.run, entrant)):
        return placed
    with _placing:
        if (briefing.run, entrant) not in _placed:
            if arena_digest() != briefing.code:
                raise ClusterError(
                    f"the worker {get_worker().address} has other code or weights in its"
                    f" azul-arena {__version__}: install the same build on every machine"
                )
            if sandbox := briefing.setup.sandbox:
                sandbox.require()
            _placed[briefing.run, entrant] = briefing.place(entrant, fetch)
    return _placed[briefing.run, entrant]
